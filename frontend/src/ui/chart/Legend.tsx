import { UnstyledButton } from "@mantine/core";

import { formatIn, type Unit } from "@/ui/format";

import classes from "./Legend.module.css";
import type { Series } from "./series";

interface Props {
  series: Series[];
  valueOf: (series: Series) => number | null;
  unitFor: (value: number) => Unit;
  /** The name of the series that is shown alone, if any. */
  isolated: string | null;
  onIsolate: (name: string | null) => void;
}

export function Legend({ series, valueOf, unitFor, isolated, onIsolate }: Props) {
  return (
    <div role="group" aria-label="Legend" className={classes.legend}>
      {series.map((entry) => {
        const { name, color, shape } = entry;
        const value = valueOf(entry);
        return (
          <UnstyledButton
            key={name}
            className={classes.entry}
            aria-pressed={name === isolated}
            onClick={() => {
              onIsolate(name === isolated ? null : name);
            }}
          >
            <span className={classes.key} data-shape={shape} style={{ color }} />
            {name} <b>{value === null ? "–" : formatIn(unitFor(value), value)}</b>
          </UnstyledButton>
        );
      })}
    </div>
  );
}
