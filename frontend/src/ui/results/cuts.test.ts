import { expect, test } from "vitest";

import { cutsOf } from "./cuts";
import { resultsOf } from "./report";

test("each cut is reached by what passed the one before", () => {
  const cutflow = [
    { name: "a", passed: 40 },
    { name: "b", passed: 10 },
  ];
  expect(cutsOf(resultsOf({ events: { read: 100 }, cutflow }))).toEqual([
    { name: "Events read", passed: 100, reached: 100 },
    { name: "a", passed: 40, reached: 100 },
    { name: "b", passed: 10, reached: 40 },
  ]);
});

test("a report with no filters, or from a job that failed early, has no cut flow", () => {
  expect(cutsOf(resultsOf({ events: { read: 100 }, cutflow: [] }))).toEqual([]);
  expect(cutsOf(resultsOf({ status: "failed" }))).toEqual([]);
});
