import { Button, Group, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";

import { isTrial, type JobDetail } from "@/api/jobs";
import { useMe } from "@/api/useMe";
import { Notice } from "@/ui/Notice";
import { Timestamp } from "@/ui/Timestamp";
import { Verbatim } from "@/ui/Verbatim";
import { WaitingReason } from "@/ui/WaitingReason";

import { adviceFor } from "./advice";

function Failure({ job, code, message }: { job: JobDetail; code: string; message: string }) {
  const { canSubmit } = useMe();
  return (
    <Notice title="Why it failed">
      <Verbatim>{message}</Verbatim>
      <Text size="sm" mt="sm">
        <b>What to do.</b> {adviceFor(code, job.refused).text}
      </Text>
      <Group mt="sm" gap="xs">
        {canSubmit && (
          <Button
            size="xs"
            variant="default"
            renderRoot={(props) => (
              <Link to="/submit" search={{ from: isTrial(job) ? undefined : job.id }} {...props} />
            )}
          >
            Edit the job file
          </Button>
        )}
        {!job.refused && job.attempt > 0 && (
          <Button
            size="xs"
            variant="default"
            renderRoot={(props) => <Link to="." search={{ tab: "logs" }} {...props} />}
          >
            Read the logs
          </Button>
        )}
      </Group>
    </Notice>
  );
}

/** Why a job has failed, waits, or has no files. */
export function Explanation({ job }: { job: JobDetail }) {
  return (
    <>
      {isTrial(job) && (
        <Notice title="A trial" color="gray">
          It runs only the first events of the job file that was tried, on one core.
        </Notice>
      )}
      {job.error && <Failure job={job} {...job.error} />}
      {job.waiting_reason && (
        <Notice title="Why it waits" color="yellow">
          <WaitingReason of={job} />
        </Notice>
      )}
      {job.purged_at && (
        <Notice title="Its files are gone" color="gray">
          The service keeps outputs and logs for a limited time, and removed these on{" "}
          <Timestamp time={job.purged_at} />.
        </Notice>
      )}
    </>
  );
}
