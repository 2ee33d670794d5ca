/** Rates from counters. */

// Counters move a whole range at a time, so a rate over a shorter interval is mostly noise.
const SHORTEST_INTERVAL_SECONDS = 0.5;

/** The positions of the times to keep, so that no interval is too short. The ends always stay. */
export function spaced(seconds: number[]): number[] {
  const kept: number[] = [];
  seconds.forEach((time, index) => {
    if (time - (seconds[kept.at(-1) ?? -1] ?? -Infinity) >= SHORTEST_INTERVAL_SECONDS) {
      kept.push(index);
    } else if (index === seconds.length - 1) {
      kept[Math.max(kept.length - 1, 1)] = index;
    }
  });
  return kept;
}

/** At each of the `kept` positions, the rate over the interval that ends there. */
export function rates(seconds: number[], counter: (number | null)[], kept: number[]) {
  return kept.map((_, position) => {
    // The first time ends no interval: it takes the first interval's rate, to start its step.
    const [from = -1, to = -1] = [kept[Math.max(position, 1) - 1], kept[Math.max(position, 1)]];
    const count = (counter[to] ?? NaN) - (counter[from] ?? NaN);
    const duration = (seconds[to] ?? NaN) - (seconds[from] ?? NaN);
    return count >= 0 && duration > 0 ? count / duration : null;
  });
}
