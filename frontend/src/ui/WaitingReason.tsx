import type { Job } from "@/api/jobs";

import { Timestamp } from "./Timestamp";

/** Of a job or a task. */
export function WaitingReason({ of }: { of: Pick<Job, "waiting_reason" | "estimated_start_at"> }) {
  return (
    <>
      {of.waiting_reason}
      {of.estimated_start_at && (
        <>
          {" "}
          Estimated start: <Timestamp time={of.estimated_start_at} />.
        </>
      )}
    </>
  );
}
