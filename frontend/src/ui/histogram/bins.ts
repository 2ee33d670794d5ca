export interface Bins {
  /** One more than the values. */
  edges: number[];
  /** Null where the sum is not finite. */
  values: (number | null)[];
  /** Sums of squared weights, where the report has them. */
  variances?: (number | null)[];
}

/** Scaled so that the bins add up to 1; unchanged if they add up to nothing. */
export function normalised<Some extends Bins>(bins: Some): Some {
  const total = bins.values.reduce<number>((sum, value) => sum + (value ?? 0), 0);
  if (total === 0) return bins;
  return {
    ...bins,
    values: bins.values.map((value) => value && value / total),
    variances: bins.variances?.map((variance) => variance && variance / total ** 2),
  };
}

export function errorAt({ variances }: Bins, bin: number): number {
  return Math.sqrt(variances?.[bin] ?? 0);
}

/** The ends of a value axis that shows every bin; a logarithmic one leaves out those not above 0. */
export function valueRange(all: Bins[], log: boolean): [number, number] {
  const values = all.flatMap((bins) => bins.values.map((value) => value ?? 0));
  const tops = all.flatMap((bins) =>
    bins.values.map((value, bin) => (value ?? 0) + errorAt(bins, bin)),
  );
  const [lowest, highest] = [Math.min(0, ...values), Math.max(0, ...tops)];
  if (!log) return [lowest * 1.1, highest * 1.1 || (lowest < 0 ? 0 : 1)];
  const positive = values.filter((value) => value > 0);
  return positive.length > 0 ? [Math.min(...positive) / 2, highest * 2] : [0.5, 10];
}

/** The first of the highest bins. */
export function highestBin({ values }: Bins): number {
  const heights = values.map((value) => value ?? -Infinity);
  return heights.indexOf(Math.max(...heights));
}

/** A bin includes its lower edge. Beyond the axis, the nearest bin. */
export function binAt({ edges, values }: Bins, x: number): number {
  const lastEdgeBelow = edges.findLastIndex((edge) => edge <= x);
  return Math.min(Math.max(lastEdgeBelow, 0), values.length - 1);
}
