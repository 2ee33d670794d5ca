/** Tries a job file: ordinary short jobs, one after the other, with a label that marks them. */

import { useWindowEvent } from "@mantine/hooks";
import { type QueryClient, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";

import { nodesQuery } from "@/api/cluster";
import { checkQuery } from "@/api/data";
import { cancelJob, type JobDetail, jobQuery, submitJobText, TRIAL_LABEL } from "@/api/jobs";
import { Problem } from "@/api/problem";

import { type Path, read, set, valueAt } from "./jobDocument";
import { nextEvents, type Run, runOf, type Shape } from "./prediction";

const POLL_MS = 400;
const DEFAULT_CORES = 8; // as the service books them for `workers: auto`

export interface Trial {
  text: string;
  shape?: Shape;
  /** The first has the results that are shown; the last may still run. */
  jobs: JobDetail[];
  runs: Run[];
  problem?: Problem;
  ended: boolean;
}

function shortened(text: string, events: number): string {
  const changes: [Path, string | undefined][] = [
    [["input", "max_events"], String(events)],
    [["execution", "workers"], "1"],
    [["execution", "threads"], undefined],
    [["resources", "cores"], "1"],
    [["split"], undefined],
    [["output"], undefined],
  ];
  if (valueAt(read(text).value, ["resources", "memory"]) === "auto")
    changes.push([["resources", "memory"], undefined]);
  return changes.reduce((changed, [path, value]) => set(changed, path, value), text);
}

async function shapeOf(queries: QueryClient, text: string): Promise<Shape> {
  const { events } = await queries.query(checkQuery(text));
  if (events === null)
    throw new Problem(409, "The job whose stream it reads has not succeeded yet.");
  const nodes = await queries.query(nodesQuery);
  const { value } = read(text);
  const stated = (...path: Path) => Number(valueAt(value, path)) || undefined;
  const [workers, threads = 1] = [stated("execution", "workers"), stated("execution", "threads")];
  const largest = Math.max(1, ...nodes.map((node) => node.cores));
  const booked =
    stated("resources", "cores") ?? Math.min(workers ? workers * threads : DEFAULT_CORES, largest);
  const forked = workers ?? Math.max(Math.floor(booked / threads), 1);
  return {
    events,
    workers: forked,
    cores: Math.min(booked, forked * threads),
    tasks: stated("split", "tasks") ?? 1,
  };
}

async function follow(
  queries: QueryClient,
  first: JobDetail,
  signal: AbortSignal,
  seen: (job: JobDetail) => void,
) {
  let job = first;
  const cancel = () => void cancelJob(first).catch(() => "it has ended already");
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  seen(job);
  while (!job.terminal) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    signal.throwIfAborted();
    const known = job;
    job = await queries.query(jobQuery(job.id)).catch(() => known);
    seen(job);
  }
  signal.removeEventListener("abort", cancel);
  return job;
}

async function conduct(
  queries: QueryClient,
  text: string,
  signal: AbortSignal,
  show: (changes: Partial<Trial>) => void,
) {
  const shape = await shapeOf(queries, text);
  const [jobs, runs]: [JobDetail[], Run[]] = [[], []];
  for (let events; (events = nextEvents(runs, shape.events)) !== null;) {
    signal.throwIfAborted();
    const submitted = await submitJobText(shortened(text, events), { [TRIAL_LABEL]: "yes" });
    const job = await follow(queries, submitted, signal, (latest) =>
      show({ shape, jobs: [...jobs, latest] }),
    );
    if (job.state !== "succeeded") return;
    jobs.push(job);
    runs.push(runOf(job.report));
    show({ runs: [...runs] });
  }
}

export function useTrial() {
  const queries = useQueryClient();
  const [trial, setTrial] = useState<Trial | null>(null);
  const stopper = useRef<AbortController>(null);
  useEffect(() => () => stopper.current?.abort(), []);
  useWindowEvent("pagehide", () => stopper.current?.abort());

  function close() {
    stopper.current?.abort();
    setTrial(null);
  }

  function start(text: string) {
    stopper.current?.abort();
    const own = (stopper.current = new AbortController());
    const show = (changes: Partial<Trial>) => {
      if (stopper.current === own) setTrial((old) => old && { ...old, ...changes });
    };
    setTrial({ text, jobs: [], runs: [], ended: false });
    conduct(queries, text, own.signal, show).then(
      () => show({ ended: true }),
      (problem: unknown) =>
        show({ ended: true, problem: problem instanceof Problem ? problem : undefined }),
    );
  }

  return { trial, start, close };
}
