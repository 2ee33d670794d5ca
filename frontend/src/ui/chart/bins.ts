export interface Bins {
  /** One more than the values. */
  edges: number[];
  /** Null where the sum is not finite. */
  values: (number | null)[];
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
