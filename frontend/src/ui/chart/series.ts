export interface Series {
  name: string;
  /** As `#rrggbb`. */
  color: string;
  /**
   * `steps`: each value holds for the interval that ends at its time. `stacked`: an area on top of
   * the stacked series before it. `dashed`: a line to compare the others with.
   */
  shape: "steps" | "stacked" | "dashed";
  /** One of so many that it is drawn only once it is picked from a list. */
  inCrowd?: boolean;
  /** One for each time; null leaves a gap. */
  values: (number | null)[];
}

/** Something that happened, at each of these times. */
export interface Mark {
  name: string;
  color: string;
  seconds: number[];
}

export interface Lines {
  seconds: number[];
  series: Series[];
}

/** The height at which each series is drawn: its own values, plus those it is stacked on. */
export function heights(series: Series[]): (number | null)[][] {
  let floor: number[] = [];
  return series.map(({ shape, values }) => {
    if (shape !== "stacked") return values;
    floor = values.map((value, index) => (value ?? 0) + (floor[index] ?? 0));
    return floor;
  });
}

export function peak(series: Series[]): number {
  let highest = 0;
  for (const values of heights(series)) {
    for (const value of values) highest = Math.max(highest, value ?? 0);
  }
  return highest;
}

/** The mean of `values`, each weighted by the interval that ends at its time. Gaps do not count. */
export function average(seconds: number[], values: Series["values"]): number | null {
  let sum = 0;
  let covered = 0;
  seconds.forEach((end, index) => {
    const value = values[index] ?? null;
    if (value === null) return;
    const duration = end - (seconds[index - 1] ?? end);
    sum += value * duration;
    covered += duration;
  });
  return covered > 0 ? sum / covered : null;
}
