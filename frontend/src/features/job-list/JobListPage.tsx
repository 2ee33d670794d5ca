import { Button, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useCallback, useState } from "react";

import { type Job, jobsQuery } from "@/api/jobs";
import { useWatch } from "@/api/live";
import { useMe } from "@/api/useMe";
import { saveCsv } from "@/ui/download";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";

import { BulkActions } from "./BulkActions";
import { Filters } from "./Filters";
import { JobTable } from "./JobTable";
import { DEFAULT_SORT, useListSearch } from "./listSearch";

const EXPORTED = [
  "id",
  "name",
  "owner",
  "state",
  "events_done",
  "events_total",
  "cores",
  "memory_bytes",
  "submitted_at",
  "started_at",
  "finished_at",
] as const;

function exportJobs(jobs: Job[]) {
  const rows = jobs.map((job) => [...EXPORTED.map((key) => job[key]), job.error?.message ?? null]);
  void saveCsv("jobs", [[...EXPORTED, "error"], ...rows]);
}

function PageLink({ cursor, children }: { cursor?: string; children: string }) {
  return (
    <Button
      variant="default"
      size="xs"
      renderRoot={(props) => (
        <Link from="/" to="/" search={(old) => ({ ...old, cursor })} {...props} />
      )}
    >
      {children}
    </Button>
  );
}

function NoJobs({ filtered }: { filtered: boolean }) {
  const { canSubmit } = useMe();
  return (
    <Stack align="center" gap="xs" py={48}>
      <Title order={2} size="h4">
        {filtered ? "No job matches" : "No jobs yet"}
      </Title>
      {!filtered && canSubmit && (
        <>
          <Text c="dimmed">Pick a data file and plot a column, or run an example.</Text>
          <Button component={Link} to="/submit">
            Make your first job
          </Button>
        </>
      )}
    </Stack>
  );
}

export function JobListPage() {
  const { search, query: wanted } = useListSearch();
  const { canSubmit } = useMe();
  const query = useQuery({ ...jobsQuery(wanted), placeholderData: keepPreviousData });
  const jobs = query.data?.items ?? [];
  useWatch(jobs.map(({ id }) => id));
  // A selection outlasts paging and searching, so that any jobs can be compared.
  const [selected, setSelected] = useState<ReadonlyMap<string, Job>>(new Map());
  const isFiltered = Object.values(search).some(Boolean);

  const select = useCallback((some: Job[], isSelected: boolean) => {
    setSelected((old) => {
      const next = new Map(old);
      for (const job of some) {
        if (isSelected) next.set(job.id, job);
        else next.delete(job.id);
      }
      return next;
    });
  }, []);

  return (
    <Page
      title="Jobs"
      action={
        canSubmit && (
          <Button component={Link} to="/submit">
            Submit a job
          </Button>
        )
      }
    >
      <Filters />
      <Paper withBorder p="sm" aria-busy={query.isPlaceholderData}>
        <Stack gap="xs">
          {(jobs.length > 0 || selected.size > 0) && (
            <BulkActions
              selected={[...selected.values()].map(
                (job) => jobs.find(({ id }) => id === job.id) ?? job,
              )}
              onDeselect={(some) => select(some, false)}
            />
          )}
          <Loaded query={query} what="the jobs">
            {({ items }) =>
              items.length > 0 ? (
                <JobTable
                  jobs={items}
                  sort={search.sort ?? DEFAULT_SORT}
                  selected={selected}
                  onSelect={select}
                />
              ) : (
                <NoJobs filtered={isFiltered} />
              )
            }
          </Loaded>
        </Stack>
      </Paper>
      <Group justify="flex-end" gap="xs">
        {jobs.length > 0 && (
          <Button variant="default" size="xs" mr="auto" onClick={() => exportJobs(jobs)}>
            Save this page as CSV
          </Button>
        )}
        {isFiltered && (
          <Button variant="subtle" size="xs" component={Link} to="/">
            Show all jobs
          </Button>
        )}
        {search.cursor && <PageLink>First page</PageLink>}
        {query.data?.next_cursor && <PageLink cursor={query.data.next_cursor}>Next page</PageLink>}
      </Group>
    </Page>
  );
}
