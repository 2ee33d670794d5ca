/** Turns a job's timeline into what its charts draw. */

import type { Timeline } from "@/api/jobs";
import { rates, spaced } from "@/ui/chart/rates";
import type { Lines, Mark, Series } from "@/ui/chart/series";
import { colorAt, GRAY, PINK, RED } from "@/ui/colors";

const MOST_LISTED_WORKERS = 12;

function lookOf({ workers }: Timeline, worker: number) {
  return { color: colorAt(worker), inCrowd: workers.length > MOST_LISTED_WORKERS };
}

function median(values: (number | null | undefined)[]): number | null {
  const sorted = Float64Array.from(values.filter((value) => typeof value === "number")).sort();
  return sorted[Math.floor(sorted.length / 2)] ?? null;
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
    const values = kept.map((_, index) => median(series.map((each) => each.values[index])));
    series.push({ name: "Median worker", color: PINK, shape: "steps", values });
  }
  return { seconds: kept.map((index) => timeline.seconds[index] ?? 0), series };
}

/** The pages that workers share, counted once, under each worker's own; and the job's PSS. */
export function memory(timeline: Timeline, noun = "Worker"): Lines {
  const series: Series[] = [
    { name: "Shared, once", color: GRAY, shape: "stacked", values: timeline.shared_bytes },
    ...timeline.workers.map(({ worker, private_bytes }): Series => ({
      name: `${noun} ${worker} private`,
      shape: "stacked",
      values: private_bytes,
      ...lookOf(timeline, worker),
    })),
    { name: "Whole job (PSS)", color: PINK, shape: "dashed", values: timeline.pss_bytes },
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
