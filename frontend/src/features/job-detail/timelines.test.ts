import { expect, test } from "vitest";

import type { Sample } from "@/api/jobs";
import type { Timeline } from "@/ui/chart/series";

import { memory, throughput } from "./timelines";

function sample(seconds: number, ...workers: Partial<Sample["workers"][number]>[]): Sample {
  return {
    type: "sample",
    elapsed_seconds: seconds,
    events_done: 0,
    events_total: 0,
    pss_bytes: 500,
    writer_bytes: 0,
    writer_backlog_bytes: 0,
    worker_restarts: 0,
    workers: workers.map((fields, worker) => ({
      worker,
      events: 0,
      cpu_seconds: 0,
      private_bytes: 0,
      shared_bytes: 0,
      pss_bytes: 0,
      ...fields,
    })),
  };
}

function valuesOf({ series }: Timeline) {
  return Object.fromEntries(series.map(({ name, values }) => [name, values]));
}

test("a rate is a worker's new events over the time between two samples", () => {
  const timeline = throughput([
    sample(1, {}, {}),
    sample(2, { events: 100 }, { events: 10 }),
    sample(6, { events: 300 }, { events: 10 }),
  ]);
  expect(valuesOf(timeline)).toEqual({ "Worker 0": [100, 100, 50], "Worker 1": [10, 10, 0] });
});

test("a last sample just after the one before makes no spike and loses no events", () => {
  const timeline = throughput([
    sample(0, {}),
    sample(1, { events: 100 }),
    sample(1.25, { events: 250 }),
  ]);
  expect(timeline.seconds).toEqual([0, 1.25]);
  expect(valuesOf(timeline)).toEqual({ "Worker 0": [200, 200] });
});

test("a job shorter than one interval still has a rate", () => {
  const timeline = throughput([sample(0, {}), sample(0.25, { events: 5 })]);
  expect(valuesOf(timeline)).toEqual({ "Worker 0": [20, 20] });
});

test("a missing worker or a counter that starts again leaves a gap", () => {
  const timeline = throughput([
    sample(0, {}),
    sample(1, { events: 9 }, { events: 1 }),
    sample(2, { events: 2 }, { events: 4 }),
  ]);
  expect(valuesOf(timeline)).toEqual({ "Worker 0": [9, 9, null], "Worker 1": [null, null, 3] });
});

test("shared memory counts once, however many workers map it", () => {
  const timeline = memory([
    sample(0, { shared_bytes: 300, private_bytes: 10 }, { shared_bytes: 290, private_bytes: 20 }),
  ]);
  expect(valuesOf(timeline)).toEqual({
    "Shared, once": [300],
    "Worker 0 private": [10],
    "Worker 1 private": [20],
    "Whole job (PSS)": [500],
  });
});
