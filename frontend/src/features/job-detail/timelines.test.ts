import { expect, test } from "vitest";

import type { Timeline } from "@/api/jobs";
import type { Lines } from "@/ui/chart/series";

import { marksOf, memory, throughput } from "./timelines";

function timeline(seconds: number[], ...events: (number | null)[][]): Timeline {
  const zeros = seconds.map(() => 0);
  return {
    attempt: 1,
    seconds,
    events_done: zeros,
    pss_bytes: seconds.map(() => 500),
    shared_bytes: seconds.map(() => 300),
    saved_bytes: zeros,
    writer_bytes: zeros,
    writer_backlog_bytes: zeros,
    worker_restarts: zeros,
    worker_replacements: zeros,
    payload_loads: zeros,
    workers: events.map((each, worker) => ({ worker, events: each, private_bytes: each })),
  };
}

function valuesOf({ series }: Lines) {
  return Object.fromEntries(series.map(({ name, values }) => [name, values]));
}

test("a rate is a worker's new events over the time between two samples", () => {
  const lines = throughput(timeline([1, 2, 6], [0, 100, 300], [0, 10, 10]));
  expect(valuesOf(lines)).toEqual({ "Worker 0": [100, 100, 50], "Worker 1": [10, 10, 0] });
});

test("a last sample just after the one before makes no spike and loses no events", () => {
  const lines = throughput(timeline([0, 1, 1.25], [0, 100, 250]));
  expect(lines.seconds).toEqual([0, 1.25]);
  expect(valuesOf(lines)).toEqual({ "Worker 0": [200, 200] });
});

test("a job shorter than one interval still has a rate", () => {
  expect(valuesOf(throughput(timeline([0, 0.25], [0, 5])))).toEqual({ "Worker 0": [20, 20] });
});

test("a missing worker or a counter that starts again leaves a gap", () => {
  const lines = throughput(timeline([0, 1, 2], [0, 9, 2], [null, 1, 4]));
  expect(valuesOf(lines)).toEqual({ "Worker 0": [9, 9, null], "Worker 1": [null, null, 3] });
});

test("many workers are a crowd, of which the extremes, the median and the sum are drawn", () => {
  const workers = Array.from({ length: 13 }, (_, worker) => [0, 2 ** worker]);
  const { series } = throughput(timeline([0, 1], ...workers));
  expect(series.filter(({ inCrowd }) => !inCrowd)).toMatchObject(
    [4096, 64, 1].map((rate) => ({ values: [rate, rate] })),
  );
  const drawn = memory(timeline([0, 1], ...workers)).series.filter(({ inCrowd }) => !inCrowd);
  expect(drawn[1]).toMatchObject({ name: "Private, summed", values: [0, 8191] });
});

test("shared memory is under each worker's own", () => {
  expect(valuesOf(memory(timeline([0], [10], [20])))).toEqual({
    "Shared, once": [300],
    "Worker 0 private": [10],
    "Worker 1 private": [20],
    "In all (PSS)": [500],
  });
});

test("the fork, restarts and later conditions are marked", () => {
  const counters = { worker_restarts: [0, 0, 2, 2], payload_loads: [1, 2, 2, 3] };
  const marks = marksOf({ ...timeline([5, 6, 7, 8]), ...counters }, true);
  expect(marks.map(({ name, seconds }) => [name, seconds])).toEqual([
    ["Fork", [5]],
    ["Worker restarted", [7]],
    ["Conditions loaded", [6, 8]],
  ]);
});
