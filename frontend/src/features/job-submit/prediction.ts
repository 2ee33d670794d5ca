/**
 * What a whole job will take, from short runs of its first events on one worker.
 *
 * A short run is mostly fixed costs: start-up, and the files' headers. So it is the difference
 * between two runs that is scaled up, and runs grow until that difference can be measured.
 */

import { field, filesOf, items, numberAt } from "@/ui/results/report";

export const FIRST_EVENTS = 1000;
const MOST_RUNS = 4;
const AIM_SECONDS = 3;
const ENOUGH_SECONDS = 1;
const NOISE_SECONDS = 0.05;
// Beyond this, the fixed costs are small beside one run's events.
const LONG_SECONDS = 10;

export interface Run {
  events: number;
  /** Of its worker, which reads, runs the steps and compresses. */
  cpuSeconds: number;
  startSeconds: number;
  /** From then to its end. */
  loopSeconds: number;
  streamBytes: number;
  otherBytes: number;
  pssBytes: number;
  privateBytes: number;
}

export interface Shape {
  events: number;
  /** In each task. */
  workers: number;
  cores: number;
  tasks: number;
}

export function runOf(report: unknown): Run {
  const at = (...keys: string[]) => numberAt(report, ...keys) ?? 0;
  const [worker] = items(field(report, "workers"));
  const bytes = (ofStreams: boolean) =>
    filesOf(report).reduce(
      (sum, file) => sum + ((file.stream !== null) === ofStreams ? file.bytes : 0),
      0,
    );
  const startSeconds = at("time", "initialise_seconds") + at("warm_up", "seconds");
  return {
    events: at("events", "read"),
    cpuSeconds: numberAt(worker, "cpu_seconds") ?? 0,
    startSeconds,
    loopSeconds: at("time", "wall_seconds") - startSeconds,
    streamBytes: bytes(true),
    otherBytes: bytes(false),
    pssBytes: at("memory", "peak_pss_bytes"),
    privateBytes: numberAt(worker, "peak_private_bytes") ?? 0,
  };
}

/** What `of` grows by with each event, between the last two runs. */
function slope(runs: Run[], of: (run: Run) => number, least = 0): number {
  const [last, before] = [runs.at(-1), runs.at(-2)];
  if (!last) return 0;
  const events = last.events - (before?.events ?? 0);
  return events > 0 ? Math.max(of(last) - (before ? of(before) : 0), least) / events : 0;
}

/** The size of the next run; null when there are enough. */
export function nextEvents(runs: Run[], total: number): number | null {
  const [last, before] = [runs.at(-1), runs.at(-2)];
  if (!last) return Math.min(FIRST_EVENTS, total);
  const isMeasured = before && last.cpuSeconds - before.cpuSeconds > ENOUGH_SECONDS;
  if (
    isMeasured ||
    last.events >= total ||
    last.cpuSeconds > LONG_SECONDS ||
    runs.length >= MOST_RUNS
  )
    return null;
  const affordable = AIM_SECONDS / slope(runs, (run) => run.cpuSeconds, NOISE_SECONDS);
  return Math.min(Number(Math.max(affordable, 2 * last.events).toPrecision(2)), total);
}

export function predict(runs: Run[], { events, workers, cores, tasks }: Shape) {
  const last = runs.at(-1);
  if (!last) return null;
  const rest = Math.max(events - last.events, 0);
  const perEvent = slope(runs, (run) => run.cpuSeconds);
  const fixedSeconds = last.startSeconds + Math.max(last.loopSeconds - perEvent * last.events, 0);
  return {
    outputBytes: last.otherBytes + last.streamBytes + rest * slope(runs, (run) => run.streamBytes),
    seconds: fixedSeconds + (perEvent * events) / (cores * tasks),
    memoryBytes: last.pssBytes + (workers - 1) * last.privateBytes,
  };
}
