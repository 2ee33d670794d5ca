import { Badge, Progress } from "@mantine/core";

import type { Job } from "@/api/jobs";

const COLORS: Partial<Record<string, string>> = {
  queued: "yellow",
  running: "blue",
  succeeded: "green",
  failed: "red",
};

// The set of states may grow.
function colorOf(job: Job): string {
  return COLORS[job.state] ?? "gray";
}

export function StateBadge({ job }: { job: Job }) {
  return (
    <Badge variant="light" color={colorOf(job)} miw="max-content">
      {job.state}
    </Badge>
  );
}

export function ProgressBar({ job }: { job: Job }) {
  const share = job.events_total ? job.events_done / job.events_total : 0;
  const percent = job.state === "succeeded" ? 100 : Math.floor(100 * share);
  return <Progress aria-label="Events processed" value={percent} color={colorOf(job)} />;
}
