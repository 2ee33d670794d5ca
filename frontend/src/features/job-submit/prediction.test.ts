import { expect, test } from "vitest";

import { nextEvents, predict, type Run } from "./prediction";

/** Of a job with fixed costs: 2 s to start, 0.3 s to finish, and a header of 300 kB. */
function run(events: number, eventSeconds: number): Run {
  const cpuSeconds = 0.3 + events * eventSeconds;
  const memory = { pssBytes: 400e6, privateBytes: 20e6 };
  const bytes = { streamBytes: 300e3 + 50 * events, otherBytes: 4000 };
  return { events, cpuSeconds, startSeconds: 2, loopSeconds: cpuSeconds, ...bytes, ...memory };
}

function runsFor(eventSeconds: number, total: number): Run[] {
  const runs: Run[] = [];
  for (let events; (events = nextEvents(runs, total)) !== null;)
    runs.push(run(events, eventSeconds));
  return runs;
}

test.each([1e-7, 1e-5, 1e-3])("fixed costs are not scaled up, at %d s an event", (eventSeconds) => {
  const runs = runsFor(eventSeconds, 1e9);
  const found = predict(runs, { events: 1e9, workers: 4, cores: 4, tasks: 2 });
  expect(found?.seconds).toBeCloseTo(2.3 + (eventSeconds * 1e9) / 8, 3);
  expect(found?.outputBytes).toBeCloseTo(304e3 + 50e9, 0);
  expect(found?.memoryBytes).toBe(460e6);
  expect(Math.max(...runs.map(({ cpuSeconds }) => cpuSeconds))).toBeLessThan(4);
});

test("slow events, or a small input, take only one run", () => {
  expect(runsFor(0.02, 1e6).map(({ events }) => events)).toEqual([1000]);
  expect(runsFor(1e-6, 200).map(({ events }) => events)).toEqual([200]);
});
