import { Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { memo, useMemo } from "react";

import { type Attempt, type JobDetail, type Timeline, timelineQuery } from "@/api/jobs";
import { TimeChart } from "@/ui/chart/TimeChart";
import { Facts } from "@/ui/Facts";
import { byteUnit, formatBytes, formatShare, rateUnit } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Panel, Panels } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";
import { field, numberAt } from "@/ui/results/report";

import { backlog, marksOf, memory, throughput } from "./timelines";

interface Props {
  timeline: Timeline;
  spec: JobDetail["spec"];
  ended: boolean;
  limit: number;
}

function Saving({ timeline: { saved_bytes, pss_bytes } }: { timeline: Timeline }) {
  const saved = Math.max(...saved_bytes);
  const used = pss_bytes[saved_bytes.indexOf(saved)] ?? 0;
  const share = `${formatShare(saved, saved + used)} of what a copy in each worker would take`;
  return (
    <Facts
      facts={{
        "Peak (PSS)": formatBytes(Math.max(...pss_bytes)),
        "Sharing saved": saved > 0 && `${formatBytes(saved)}, ${share}`,
      }}
    />
  );
}

function Backlog({ timeline, ended }: Pick<Props, "timeline" | "ended">) {
  const written = `${formatBytes(timeline.writer_bytes.at(-1) ?? 0)} written.`;
  if (!timeline.writer_backlog_bytes.some(Boolean)) {
    return (
      <Panel title="Writer backlog">
        <Text size="sm">
          None: the writers {ended ? "kept" : "keep"} up. {written}
        </Text>
      </Panel>
    );
  }
  return (
    <Panel
      title="Writer backlog"
      description={`${written} If it stays high, compression or the disk sets the pace.`}
    >
      <TimeChart
        label="Data that waits for the writers, over time"
        quantity="Backlog"
        unitFor={byteUnit}
        lines={backlog(timeline)}
        atRest={ended ? "peak" : "latest"}
      />
    </Panel>
  );
}

const Drawn = memo(function Drawn({ timeline, spec, ended, limit }: Props) {
  const isCommand = "command" in spec;
  const forks = !isCommand && numberAt(spec, "execution", "workers") !== 0;
  const lines = useMemo(
    () => ({
      rates: throughput(timeline),
      memory: memory(timeline, isCommand ? "Process" : "Worker"),
    }),
    [timeline, isCommand],
  );
  return (
    <Panels>
      {!isCommand && (
        <Panel title="Throughput" description="Events that each worker processes in a second.">
          <TimeChart
            label="Each worker’s event rate over time"
            quantity="Rate"
            unitFor={rateUnit}
            lines={lines.rates}
            atRest={ended ? "average" : "latest"}
          />
        </Panel>
      )}
      <Panel
        title="Memory"
        description="Libraries’ pages are drawn, but do not count against the limit."
      >
        <TimeChart
          label="Shared and private memory over time"
          quantity="Memory"
          unitFor={byteUnit}
          lines={lines.memory}
          marks={marksOf(timeline, forks)}
          limit={limit}
          atRest={ended ? "peak" : "latest"}
        />
        {!isCommand && <Saving timeline={timeline} />}
      </Panel>
      {Object.keys(field(spec, "streams") ?? {}).length > 0 && <Backlog {...{ timeline, ended }} />}
    </Panels>
  );
});

/** Of the attempt with that `number`, or else the latest that ran events. */
export function Charts({
  job,
  attempts,
  number,
}: {
  job: JobDetail;
  attempts: Attempt[];
  number?: number;
}) {
  const query = useQuery({ ...timelineQuery(job.id, number), placeholderData: keepPreviousData });
  return (
    <Loaded query={query} what="the measurements">
      {(timeline) => {
        const attempt = attempts.find((each) => each.number === timeline.attempt);
        const ended = job.terminal || !!attempt?.ended_at;
        if (timeline.seconds.length > 1) {
          const limit = attempt?.memory_bytes ?? job.memory_bytes;
          const tasks = numberAt(job.spec, "split", "tasks") ?? 1;
          return (
            <>
              {tasks > 1 && attempt && (
                <Text size="sm">
                  These charts are of task {attempt.task} alone, one of {tasks}.
                </Text>
              )}
              <Drawn {...{ timeline, ended, limit }} spec={job.spec} />
            </>
          );
        }
        if (job.purged_at) return <Placeholder>The measurements have been removed.</Placeholder>;
        if (ended) return <Placeholder>It ended before its workers were measured.</Placeholder>;
        return <Placeholder busy>Waiting for the workers’ first measurements…</Placeholder>;
      }}
    </Loaded>
  );
}
