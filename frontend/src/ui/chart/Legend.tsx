import { UnstyledButton } from "@mantine/core";

import { formatIn, type Unit } from "@/ui/format";

import classes from "./Legend.module.css";
import type { Series } from "./series";

interface Props {
  series: Series[];
  /** Which of each series' values to give. */
  index: number;
  unitFor: (value: number) => Unit;
  /** The name of the series that is shown alone, if any. */
  isolated: string | null;
  onIsolate: (name: string | null) => void;
}

export function Legend({ series, index, unitFor, isolated, onIsolate }: Props) {
  return (
    <div role="group" aria-label="Legend" className={classes.legend}>
      {series.map(({ name, color, shape, values }) => {
        const value = values[index] ?? null;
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
