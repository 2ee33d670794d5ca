import { expect, test } from "vitest";

import { binAt, caveatsOf, highestBin } from "./bins";

const bins = { edges: [0, 1, 10, 100], values: [null, -2, -5] };

test("the highest bin may be negative, and is never one without a value", () => {
  expect(highestBin(bins)).toBe(1);
});

test("a point belongs to the bin that it is in, not to the nearest edge", () => {
  expect([-1, 0, 1, 9.9, 10, 100].map((x) => binAt(bins, x))).toEqual([0, 0, 1, 1, 2, 2]);
});

test("merged bins, and those that cannot be drawn, are named", () => {
  const bins = { edges: [0, 1, 2, 3], values: [1, null, -1], merged: 6 };
  expect(caveatsOf([bins], true).join(" ")).toMatch(/is 6 of.*finite: 1 bin.*negative: 1 bin/);
  expect(caveatsOf([{ ...bins, values: [1, 0, -1], merged: 1 }], false)).toEqual([]);
});
