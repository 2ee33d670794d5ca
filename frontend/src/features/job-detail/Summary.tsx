import { Stack } from "@mantine/core";

import type { JobDetail } from "@/api/jobs";
import { Facts } from "@/ui/Facts";
import { formatBytes, formatCount, formatRate } from "@/ui/format";
import { ProgressBar, timeLeft } from "@/ui/JobState";
import { Panel } from "@/ui/Panel";
import { RunTime } from "@/ui/RunTime";
import { Timestamp } from "@/ui/Timestamp";

export function Summary({ job }: { job: JobDetail }) {
  const { events_done: done, events_total: total, events_per_second: rate } = job;
  const labels = Object.entries(job.labels).map((pair) => pair.join("="));
  return (
    <Panel title="Progress">
      <Stack gap="sm">
        {!("command" in job.spec) && <ProgressBar job={job} />}
        <Facts
          facts={{
            Events: total !== null && `${formatCount(done)} of ${formatCount(total)}`,
            Rate: rate ? formatRate(rate) : null,
            "Time left": timeLeft(job),
            "Run time": job.started_at && <RunTime job={job} />,
            Cores: job.cores,
            "Memory booked": formatBytes(job.memory_bytes),
            Node: job.node,
            Owner: job.owner,
            Priority: job.priority !== 0 && job.priority,
            Submitted: <Timestamp time={job.submitted_at} />,
            ID: job.id,
            Labels: labels.length > 0 && labels.join(", "),
          }}
        />
      </Stack>
    </Panel>
  );
}
