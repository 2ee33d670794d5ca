/** Turns a job's timeline into what its charts draw. */

import type { Timeline } from "@/api/jobs";
import { rates, spaced } from "@/ui/chart/rates";
import type { Lines, Mark, Series } from "@/ui/chart/series";
import { colorAt, GRAY, PINK, RED } from "@/ui/colors";

const MOST_LISTED_WORKERS = 12;

function lookOf({ workers }: Timeline, worker: number) {
  return { color: colorAt(worker), inCrowd: workers.length > MOST_LISTED_WORKERS };
}

/** At each time, the values of those series that have one, in ascending order. */
function across(series: Series[], times: number): Float64Array[] {
  return Array.from({ length: times }, (_, index) => {
    const present = new Float64Array(series.length);
    let count = 0;
    for (const { values } of series) {
      const value = values[index];
      if (typeof value === "number") present[count++] = value;
    }
    return present.subarray(0, count).sort();
  });
}

/** Each worker's events per second, over the interval that ends at each time. */
export function throughput(timeline: Timeline): Lines {
  const kept = spaced(timeline.seconds);
  const series = timeline.workers.map(({ worker, events }): Series => ({
    name: `Worker ${worker}`,
    shape: "steps",
    values: rates(timeline.seconds, events, kept),
    ...lookOf(timeline, worker),
  }));
  if (series.length > MOST_LISTED_WORKERS) {
    const sorted = across(series, kept.length);
    Object.entries({ Fastest: 1, Median: 0.5, Slowest: 0 }).forEach(([name, rank], index) => {
      const values = sorted.map((all) => all[Math.round(rank * (all.length - 1))] ?? null);
      series.push({ name, color: colorAt(2 - index), shape: "steps", values });
    });
  }
  return { seconds: kept.map((index) => timeline.seconds[index] ?? 0), series };
}

/** The pages that workers share, counted once, under each worker's own; and the job's PSS. */
export function memory(timeline: Timeline, noun = "Worker"): Lines {
  const own = timeline.workers.map(({ worker, private_bytes }): Series => ({
    name: `${noun} ${worker} private`,
    shape: "stacked",
    values: private_bytes,
    ...lookOf(timeline, worker),
  }));
  if (own.length > MOST_LISTED_WORKERS) {
    const values = timeline.seconds.map((_, index) =>
      own.reduce((sum, each) => sum + (each.values[index] ?? 0), 0),
    );
    own.push({ name: "Private, summed", color: colorAt(0), shape: "stacked", values });
  }
  const series: Series[] = [
    { name: "Shared, once", color: GRAY, shape: "stacked", values: timeline.shared_bytes },
    ...own,
    { name: "In all (PSS)", color: PINK, shape: "dashed", values: timeline.pss_bytes },
  ];
  return { seconds: timeline.seconds, series };
}

export function backlog({ seconds, writer_backlog_bytes: values }: Timeline): Lines {
  return {
    seconds,
    series: [{ name: "Waiting to be written", color: colorAt(0), shape: "stacked", values }],
  };
}

/** Each is at the first sample after it. */
export function marksOf(timeline: Timeline, forks: boolean): Mark[] {
  const { seconds } = timeline;
  const rises = (counter: number[], first: number) =>
    seconds.filter((_, index) => (counter[index] ?? 0) > (counter[index - 1] ?? first));
  return [
    { name: "Fork", color: GRAY, seconds: forks ? seconds.slice(0, 1) : [] },
    { name: "Worker restarted", color: RED, seconds: rises(timeline.worker_restarts, 0) },
    { name: "Worker replaced", color: colorAt(4), seconds: rises(timeline.worker_replacements, 0) },
    // What the warm-up loaded is no change.
    {
      name: "Conditions loaded",
      color: colorAt(6),
      seconds: rises(timeline.payload_loads, Infinity),
    },
  ].filter((mark) => mark.seconds.length > 0);
}
