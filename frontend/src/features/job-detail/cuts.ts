import { field } from "./report";

export interface Cut {
  name: string;
  passed: number;
  /** The events that got as far as this cut. */
  reached: number;
}

/** The cut flow in a report, led by all events read; empty when the report has none. */
export function cutsOf(report: unknown): Cut[] {
  const read = field(field(report, "events"), "read");
  const filters = field(report, "cutflow");
  if (typeof read !== "number" || !Array.isArray(filters) || filters.length === 0) return [];
  const cuts = [{ name: "Events read", passed: read, reached: read }];
  for (const filter of filters) {
    cuts.push({
      name: String(field(filter, "name")),
      passed: Number(field(filter, "passed")),
      reached: cuts.at(-1)?.passed ?? read,
    });
  }
  return cuts;
}
