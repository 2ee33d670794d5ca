import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";

import { type Job, samplesQuery } from "@/api/jobs";
import { TimeChart } from "@/ui/chart/TimeChart";
import { byteUnit, rateUnit } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";

import { memory, throughput } from "./timelines";

export function Charts({ job, countsEvents }: { job: Job; countsEvents: boolean }) {
  const samples = useQuery({ ...samplesQuery(job), placeholderData: keepPreviousData });
  const { data } = samples;
  const timelines = useMemo(
    () => (data && data.length > 1 ? { rates: throughput(data), memory: memory(data) } : null),
    [data],
  );

  let absence = <Placeholder busy>Waiting for the workers’ first measurements…</Placeholder>;
  if (samples.error) {
    absence = <Placeholder>Could not load the measurements. {samples.error.message}</Placeholder>;
  } else if (job.terminal && !samples.isFetching) {
    absence = <Placeholder>The job ended before its workers were measured.</Placeholder>;
  }

  return (
    <>
      {countsEvents && (
        <Panel title="Throughput" description="Events that each worker processes in a second.">
          {timelines ? (
            <TimeChart
              label="Each worker’s event rate over time"
              quantity="Rate"
              unitFor={rateUnit}
              timeline={timelines.rates}
              atRest={job.terminal ? "average" : "latest"}
            />
          ) : (
            absence
          )}
        </Panel>
      )}
      <Panel
        title="Memory"
        description="What workers share, and each one’s own on top. PSS includes the writers."
      >
        {timelines ? (
          <TimeChart
            label="Shared and private memory over time"
            quantity="Memory"
            unitFor={byteUnit}
            timeline={timelines.memory}
          />
        ) : (
          absence
        )}
      </Panel>
    </>
  );
}
