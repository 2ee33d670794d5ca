import { Button, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";

import { jobsQuery } from "@/api/jobs";
import { useLastingProblem } from "@/api/useLastingProblem";
import { Page } from "@/ui/Page";
import { Placeholder } from "@/ui/Placeholder";
import { ProblemNotice } from "@/ui/ProblemNotice";

import { JobTable } from "./JobTable";

function PageLink({ cursor, children }: { cursor?: string; children: string }) {
  return (
    <Button
      variant="default"
      renderRoot={(props) => <Link to="/" search={{ cursor }} {...props} />}
    >
      {children}
    </Button>
  );
}

export function JobListPage() {
  const { cursor } = useSearch({ from: "/" });
  const jobs = useQuery(jobsQuery(cursor));
  const page = jobs.data;
  const problem = useLastingProblem(jobs);
  return (
    <Page
      title="Jobs"
      action={
        <Button component={Link} to="/submit">
          Submit a job
        </Button>
      }
    >
      <ProblemNotice problem={problem} title="Could not load the jobs" />
      {!page && !problem && <Placeholder busy>Loading the jobs…</Placeholder>}
      {page?.items.length === 0 && (
        <Placeholder>
          {cursor ? "No older jobs." : "No jobs yet. “Submit a job” has an example ready to run."}
        </Placeholder>
      )}
      {page && page.items.length > 0 && <JobTable jobs={page.items} />}
      <Group justify="flex-end">
        {cursor && <PageLink>Newest jobs</PageLink>}
        {page?.next_cursor && <PageLink cursor={page.next_cursor}>Older jobs</PageLink>}
      </Group>
    </Page>
  );
}
