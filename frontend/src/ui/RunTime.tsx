import { useInterval } from "@mantine/hooks";
import { useState } from "react";

import type { Job } from "@/api/jobs";

import { formatDuration } from "./format";

function Stopwatch({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useInterval(
    () => {
      setNow(Date.now());
    },
    1000,
    { autoInvoke: true },
  );
  return formatDuration((now - since) / 1000);
}

/** How long a job or an attempt has run, or ran. */
export function RunTime({ job }: { job: Pick<Job, "started_at" | "finished_at"> }) {
  if (!job.started_at) return "–";
  const start = Date.parse(job.started_at);
  if (!job.finished_at) return <Stopwatch since={start} />;
  return formatDuration((Date.parse(job.finished_at) - start) / 1000);
}
