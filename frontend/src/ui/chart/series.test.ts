import { expect, test } from "vitest";

import { average, heights, peak, type Series } from "./series";

const series: Series[] = [
  { name: "a", color: "#000000", shape: "stacked", values: [1, 2] },
  { name: "b", color: "#000000", shape: "dashed", values: [5, null] },
  { name: "c", color: "#000000", shape: "stacked", values: [null, 10] },
];

test("areas stack on each other, across gaps, and never on lines", () => {
  expect(heights(series)).toEqual([
    [1, 2],
    [5, null],
    [1, 12],
  ]);
});

test("the peak is the top of the stack", () => {
  expect(peak(series)).toBe(12);
});

test("an average weighs values by time and leaves gaps out", () => {
  expect(average([1, 2, 5, 9], [99, 10, 2, null])).toBe(4);
  expect(average([1, 2], [null, null])).toBeNull();
});
