import { NativeSelect, UnstyledButton } from "@mantine/core";
import { useMemo } from "react";

import { formatDuration, formatIn, type Unit } from "@/ui/format";

import classes from "./Legend.module.css";
import { average, type Lines, type Mark, type Series } from "./series";

const MOST_TIMES = 3;

interface Props {
  lines: Lines;
  marks: Mark[];
  valueOf: (series: Series) => number | null;
  unitFor: (value: number) => Unit;
  /** The name of the series that is shown alone, if any. */
  isolated: string | null;
  onIsolate: (name: string | null) => void;
}

function timesOf({ seconds }: Mark): string {
  const rest = seconds.length - MOST_TIMES;
  const first = seconds.slice(0, MOST_TIMES).map(formatDuration).join(", ");
  return rest > 0 ? `${first} and ${rest} more` : first;
}

export function Legend({
  lines: { seconds, series },
  marks,
  valueOf,
  unitFor,
  isolated,
  onIsolate,
}: Props) {
  const crowd = useMemo(() => {
    // With their means, so that the odd one out can be found.
    const described = ({ name, values }: Series) => {
      const mean = average(seconds, values);
      return {
        value: name,
        label: mean === null ? name : `${name}: ${formatIn(unitFor(mean), mean)} on average`,
      };
    };
    return series.filter(({ inCrowd }) => inCrowd).map(described);
  }, [seconds, series, unitFor]);
  const listed = series.filter(({ name, inCrowd }) => !inCrowd || name === isolated);
  return (
    <div role="group" aria-label="Legend" className={classes.legend}>
      {crowd.length > 0 && (
        <NativeSelect
          aria-label="Worker"
          size="xs"
          mx={6}
          w={170}
          data={[{ value: "", label: `All ${crowd.length} workers` }, ...crowd]}
          value={crowd.find(({ value }) => value === isolated)?.value ?? ""}
          onChange={({ currentTarget }) => onIsolate(currentTarget.value || null)}
        />
      )}
      {listed.map((entry) => {
        const { name, color, shape } = entry;
        const value = valueOf(entry);
        return (
          <UnstyledButton
            key={name}
            className={classes.entry}
            aria-pressed={name === isolated}
            onClick={() => onIsolate(name === isolated ? null : name)}
          >
            <span className={classes.key} data-shape={shape} style={{ color }} />
            {name} <b>{value === null ? "–" : formatIn(unitFor(value), value)}</b>
          </UnstyledButton>
        );
      })}
      {marks.map((mark) => (
        <span key={mark.name} className={classes.entry}>
          <span className={classes.key} data-shape="mark" style={{ color: mark.color }} />
          {mark.name} at {timesOf(mark)}
        </span>
      ))}
    </div>
  );
}
