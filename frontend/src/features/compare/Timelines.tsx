import { useQueries } from "@tanstack/react-query";
import uPlot from "uplot";

import { type Timeline, timelineQuery } from "@/api/jobs";
import { rates, spaced } from "@/ui/chart/rates";
import type { Lines } from "@/ui/chart/series";
import { TimeChart } from "@/ui/chart/TimeChart";
import { byteUnit, rateUnit } from "@/ui/format";
import { Panel, Panels } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";
import { ProblemNotice } from "@/ui/ProblemNotice";

import type { Compared } from "./compared";

type Curve = [seconds: number[], values: (number | null)[]];

function rateOf({ seconds, events_done }: Timeline): Curve {
  const kept = spaced(seconds);
  return [kept.map((index) => seconds[index] ?? 0), rates(seconds, events_done, kept)];
}

/** On the times of all jobs. Each job's value holds back to its own time before. */
function together(jobs: Compared[], curves: Curve[]): Lines {
  const [times, ...joined] = uPlot.join(curves);
  const seconds = Array.from(times);
  const series = jobs.map(({ name, color }, position) => {
    const values = Array.from<number | null | undefined>(joined[position] ?? []);
    const first = values.findIndex((value) => value !== undefined);
    for (let index = values.length - 2; index > first; index--) values[index] ??= values[index + 1];
    return { name, color, shape: "steps" as const, values: values.map((value) => value ?? null) };
  });
  return { seconds, series };
}

export function Timelines({ jobs }: { jobs: Compared[] }) {
  const queries = useQueries({ queries: jobs.map(({ job }) => timelineQuery(job.id)) });
  const problem = queries.find(({ error }) => error)?.error;
  const timelines = queries.flatMap(({ data }) => data ?? []);
  if (timelines.length < jobs.length) {
    if (problem) return <ProblemNotice problem={problem} title="Could not load the measurements" />;
    return <Placeholder busy>Loading the measurements…</Placeholder>;
  }
  if (timelines.every(({ seconds }) => seconds.length < 2)) return null;
  return (
    <Panels>
      <Panel
        title="Throughput"
        description="Of each job’s latest attempt: so, of a split job, one task."
      >
        <TimeChart
          label="Each job’s event rate over time"
          quantity="Rate"
          unitFor={rateUnit}
          lines={together(jobs, timelines.map(rateOf))}
          atRest="average"
        />
      </Panel>
      <Panel title="Memory" description="PSS, in which shared pages count once.">
        <TimeChart
          label="Each job’s memory over time"
          quantity="Memory"
          unitFor={byteUnit}
          lines={together(
            jobs,
            timelines.map(({ seconds, pss_bytes }) => [seconds, pss_bytes]),
          )}
          atRest="peak"
        />
      </Panel>
    </Panels>
  );
}
