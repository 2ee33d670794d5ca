import { expect, test } from "vitest";

import { fittedAxis, SURVEY_EDGES } from "./axisFit";

function survey(values: number[]): number[] {
  return SURVEY_EDGES.slice(1).map(
    (high, bin) =>
      values.filter((value) => value >= (SURVEY_EDGES[bin] ?? 0) && value < high).length,
  );
}

const spread = (low: number, high: number) =>
  Array.from({ length: 1000 }, (_, index) => low + ((high - low) * index) / 1000);

test.each([
  ["momenta in MeV", spread(5000, 95_000), false, [50, 0, 100_000]],
  ["impact parameters", spread(-0.04, 0.04), false, [50, -0.05, 0.05]],
  ["one placeholder among many values", [-999, ...spread(0, 0.99)], false, [50, 0, 1]],
  ["counts", [0, 1, 2, 4], true, [5, 0, 5]],
  ["charges", [-1, 1], true, [3, -1, 2]],
  ["nothing", [], false, null],
])("the axis for %s", (_name, values, isWhole, axis) => {
  expect(fittedAxis(survey(values), isWhole)).toEqual(axis);
});
