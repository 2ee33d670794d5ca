import { numberAt, type Results, textAt } from "./report";

export interface Cut {
  name: string;
  passed: number;
  /** The events that got as far as this cut. */
  reached: number;
}

/** The cut flow, led by all events read; empty when the job has no cuts. */
export function cutsOf({ eventsRead, cutflow }: Results): Cut[] {
  if (cutflow.length === 0) return [];
  const cuts = [{ name: "Events read", passed: eventsRead, reached: eventsRead }];
  for (const filter of cutflow) {
    cuts.push({
      name: textAt(filter, "name"),
      passed: numberAt(filter, "passed") ?? 0,
      reached: cuts.at(-1)?.passed ?? eventsRead,
    });
  }
  return cuts;
}
