/** Finds an axis for a value, from a histogram of it that spans every likely size. */

import { scaleLinear } from "d3-scale";

const BINS = 50;
const MOST_UNIT_BINS = 100;
const TAIL = 0.005;

const SIZES = Array.from({ length: 97 }, (_, step) =>
  Number((10 ** (step / 8 - 4)).toPrecision(3)),
);

/** Eight bins a decade from 1e-4 to 1e8, on both sides of 0: few enough not to be merged. */
export const SURVEY_EDGES = [...SIZES.map((size) => -size).reverse(), 0, ...SIZES];

/** `[count, low, high]` around all but the far tails; null if the survey is empty. */
export function fittedAxis(counts: number[], isWhole: boolean): number[] | null {
  let total = 0;
  const sums = counts.map((count) => (total += count));
  if (total === 0) return null;
  const low = SURVEY_EDGES[sums.findIndex((sum) => sum > TAIL * total)] ?? 0;
  const high = SURVEY_EDGES[sums.findIndex((sum) => sum >= (1 - TAIL) * total) + 1] ?? 1;
  const [first, end] = [Math.ceil(low), Math.ceil(high)];
  if (isWhole && end > first && end - first <= MOST_UNIT_BINS) return [end - first, first, end];
  return [BINS, ...scaleLinear([low, high], []).nice().domain()];
}
