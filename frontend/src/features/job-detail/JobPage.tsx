import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";

import { meQuery } from "@/api/accounts";
import { type JobDetail, jobQuery } from "@/api/jobs";
import { useLastingProblem } from "@/api/useLastingProblem";
import { StateBadge } from "@/ui/JobState";
import { NotFound } from "@/ui/NotFound";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Placeholder } from "@/ui/Placeholder";
import { ProblemNotice } from "@/ui/ProblemNotice";
import { Timestamp } from "@/ui/Timestamp";
import { Verbatim } from "@/ui/Verbatim";

import { Attempts } from "./Attempts";
import { Books, Warnings } from "./Books";
import { CancelButton } from "./CancelButton";
import { Charts } from "./Charts";
import { CutFlow } from "./CutFlow";
import { Histograms } from "./Histograms";
import classes from "./JobPage.module.css";
import { Outputs } from "./Outputs";
import { RetryButton } from "./RetryButton";
import { Summary } from "./Summary";

function Explanation({ job }: { job: JobDetail }) {
  if (job.error) {
    const cancelled = job.state === "cancelled";
    return (
      <Notice
        title={`Why it ${cancelled ? "stopped" : "failed"}`}
        color={cancelled ? "gray" : "red"}
      >
        <Verbatim>{job.error.message}</Verbatim>
      </Notice>
    );
  }
  if (!job.waiting_reason) return null;
  return (
    <Notice title="Why it waits" color="yellow">
      {job.waiting_reason}
      {job.estimated_start_at && (
        <div>
          Estimated start: <Timestamp time={job.estimated_start_at} />
        </div>
      )}
    </Notice>
  );
}

function Action({ job }: { job: JobDetail }) {
  if (useQuery(meQuery).data?.role === "viewer") return null;
  if (!job.terminal) return <CancelButton job={job} />;
  return job.state === "succeeded" ? null : <RetryButton job={job} />;
}

function JobView({ id }: { id: string }) {
  const query = useQuery(jobQuery(id));
  const job = query.data;
  const problem = useLastingProblem(query);
  if (problem?.permanent) return <NotFound what="job" />;
  return (
    <Page
      title={job?.name ?? "Job"}
      badge={
        job && (
          <div role="status" aria-label="State">
            <StateBadge job={job} />
          </div>
        )
      }
      action={job && <Action job={job} />}
    >
      <ProblemNotice problem={problem} title="Could not load the job" />
      {!job && !problem && <Placeholder busy>Loading the job…</Placeholder>}
      {job && (
        <>
          <Explanation job={job} />
          <Warnings report={job.report} />
          <Summary job={job} />
          <div className={classes.panels}>
            {job.started_at && <Charts job={job} countsEvents={!("command" in job.spec)} />}
            <Histograms report={job.report} />
            {job.report && <CutFlow report={job.report} />}
            <Books report={job.report} />
            {job.terminal && job.attempt > 0 && <Outputs job={job} />}
          </div>
          {job.attempt > 0 && <Attempts job={job} />}
        </>
      )}
    </Page>
  );
}

export function JobPage() {
  const { jobId } = useParams({ from: "/jobs/$jobId" });
  // The key keeps one job's view state from carrying over to the next.
  return <JobView key={jobId} id={jobId} />;
}
