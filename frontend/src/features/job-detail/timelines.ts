/** Turns a job's samples into what its charts draw. */

import type { Sample } from "@/api/jobs";
import type { Series, Timeline } from "@/ui/chart/series";

type WorkerSample = Sample["workers"][number];

// Mid-tones, which show on both light and dark pages.
const WORKER_COLORS = ["#228be6", "#f76707", "#12b886", "#be4bdb", "#e0a800", "#15aabf", "#7950f2"];
const SHARED_COLOR = "#868e96";
const PSS_COLOR = "#e64980";

// Counters move a whole range at a time, so a rate over a shorter interval is mostly noise.
const SHORTEST_INTERVAL_SECONDS = 0.5;

function workerColor(worker: number): string {
  return WORKER_COLORS[worker % WORKER_COLORS.length] ?? SHARED_COLOR;
}

/** For each worker slot in order, its entry in each sample that has one. */
function byWorker(samples: Sample[]): [number, (WorkerSample | undefined)[]][] {
  const histories = new Map<number, (WorkerSample | undefined)[]>();
  samples.forEach(({ workers }, index) => {
    for (const entry of workers) {
      const history = histories.get(entry.worker) ?? samples.map(() => undefined);
      history[index] = entry;
      histories.set(entry.worker, history);
    }
  });
  return [...histories].sort(([first], [second]) => first - second);
}

/** Drops samples until no interval is too short. The first and the last always stay. */
function spaced(samples: Sample[]): Sample[] {
  const kept: Sample[] = [];
  for (const sample of samples) {
    const gap = sample.elapsed_seconds - (kept.at(-1)?.elapsed_seconds ?? -Infinity);
    if (gap >= SHORTEST_INTERVAL_SECONDS) {
      kept.push(sample);
    } else if (sample === samples.at(-1)) {
      kept[Math.max(kept.length - 1, 1)] = sample;
    }
  }
  return kept;
}

/** Each worker's events per second, over the interval that ends at each time. */
export function throughput(allSamples: Sample[]): Timeline {
  const samples = spaced(allSamples);
  const seconds = samples.map((sample) => sample.elapsed_seconds);
  const series = byWorker(samples).map(([worker, history]): Series => {
    const values = seconds.map((_, index) => {
      // The first time ends no interval: it takes the first interval's rate, to start its step.
      const end = Math.max(index, 1);
      const events = (history[end]?.events ?? NaN) - (history[end - 1]?.events ?? NaN);
      const duration = (seconds[end] ?? NaN) - (seconds[end - 1] ?? NaN);
      return events >= 0 && duration > 0 ? events / duration : null;
    });
    return { name: `Worker ${worker}`, color: workerColor(worker), shape: "steps", values };
  });
  return { seconds, series };
}

/** The pages that workers share, counted once, under each worker's own; and the job's PSS. */
export function memory(samples: Sample[]): Timeline {
  const shared: Series = {
    name: "Shared, once",
    color: SHARED_COLOR,
    shape: "stacked",
    values: samples.map(({ workers }) => Math.max(0, ...workers.map((w) => w.shared_bytes))),
  };
  const own = byWorker(samples).map(([worker, history]): Series => ({
    name: `Worker ${worker} private`,
    color: workerColor(worker),
    shape: "stacked",
    values: history.map((entry) => entry?.private_bytes ?? null),
  }));
  const pss: Series = {
    name: "Whole job (PSS)",
    color: PSS_COLOR,
    shape: "dashed",
    values: samples.map((sample) => sample.pss_bytes),
  };
  return { seconds: samples.map((s) => s.elapsed_seconds), series: [shared, ...own, pss] };
}
