import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

import type { Job } from "@/api/jobs";
import { formatBytes, formatCount } from "@/ui/format";
import { ProgressBar } from "@/ui/JobState";
import { Panel } from "@/ui/Panel";
import { RunTime } from "@/ui/RunTime";
import { Timestamp } from "@/ui/Timestamp";

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <Text component="dt" size="xs" c="dimmed">
        {name}
      </Text>
      <Text component="dd" size="sm" fw={500}>
        {children}
      </Text>
    </div>
  );
}

export function Summary({ job }: { job: Job }) {
  return (
    <Panel title="Progress">
      <ProgressBar job={job} />
      <Group component="dl" justify="space-between" mt="sm" mb={0}>
        <Fact name="Events">
          {job.events_total
            ? `${formatCount(job.events_done)} of ${formatCount(job.events_total)}`
            : "–"}
        </Fact>
        <Fact name="Run time">
          <RunTime job={job} />
        </Fact>
        <Fact name="Cores">{job.cores}</Fact>
        <Fact name="Memory booked">{formatBytes(job.memory_bytes)}</Fact>
        <Fact name="Node">{job.node ?? "–"}</Fact>
        <Fact name="Owner">{job.owner}</Fact>
        <Fact name="Submitted">
          <Timestamp time={job.submitted_at} />
        </Fact>
        <Fact name="ID">{job.id}</Fact>
      </Group>
    </Panel>
  );
}
