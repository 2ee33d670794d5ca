import { Badge, Progress } from "@mantine/core";

import type { Job } from "@/api/jobs";

import { formatDuration } from "./format";

const COLORS: Partial<Record<string, string>> = {
  queued: "yellow",
  waiting: "yellow",
  running: "blue",
  succeeded: "green",
  failed: "red",
};

// The set of states may grow.
function colorOf(state: string): string {
  return COLORS[state] ?? "gray";
}

/** Of a job or a task. */
export function StateBadge({ state }: { state: string }) {
  return (
    <Badge variant="light" color={colorOf(state)} miw="max-content">
      {state}
    </Badge>
  );
}

export function ProgressBar({
  job,
}: {
  job: Pick<Job, "events_done" | "events_total"> & { state: string };
}) {
  const share = job.events_total ? job.events_done / job.events_total : 0;
  const percent = job.state === "succeeded" ? 100 : Math.floor(100 * share);
  return <Progress aria-label="Events processed" value={percent} color={colorOf(job.state)} />;
}

/** From the rate, so that it holds even where this machine's clock differs from the service's. */
export function timeLeft({ state, events_done, events_total, events_per_second }: Job) {
  if (state !== "running" || !events_total || !events_per_second) return null;
  return formatDuration((events_total - events_done) / events_per_second);
}
