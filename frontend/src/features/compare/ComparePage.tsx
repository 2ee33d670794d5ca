import { CloseButton, ColorSwatch, Group, Paper, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";

import { jobQuery } from "@/api/jobs";
import { useWatch } from "@/api/live";
import { colorAt } from "@/ui/colors";
import { JobLink } from "@/ui/JobLink";
import { JobPicker } from "@/ui/JobPicker";
import { StateBadge } from "@/ui/JobState";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Panels } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";
import { ProblemNotice } from "@/ui/ProblemNotice";

import { compared, MOST_JOBS } from "./compared";
import { Difference } from "./Difference";
import { Figures } from "./Figures";
import { Overlays } from "./Overlays";
import { Timelines } from "./Timelines";

export function ComparePage() {
  const navigate = useNavigate({ from: "/compare" });
  const asked = [...new Set(useSearch({ from: "/compare" }).jobs?.split(",").filter(Boolean))];
  const ids = asked.slice(0, MOST_JOBS);
  const queries = useQueries({ queries: ids.map(jobQuery) });
  useWatch(ids);
  const found = queries.map(({ data }, position) => data && compared(data, position));
  const jobs = found.filter((each) => each !== undefined);
  const [first, ...others] = jobs;
  const show = (next: string[]) => void navigate({ search: { jobs: next.join() } });
  return (
    <Page
      title="Compare"
      action={
        <JobPicker
          label="Add a job"
          disabled={ids.length >= MOST_JOBS}
          onPick={(id) => show([...ids, id])}
        />
      }
    >
      {asked.length > ids.length && (
        <Notice title={`Only the first ${MOST_JOBS} jobs are shown`} color="yellow">
          Remove one to see the next.
        </Notice>
      )}
      <Group gap="xs">
        {ids.map((id, position) => (
          <Paper key={id} withBorder py={4} pl="sm" pr={4}>
            <Group gap="xs" wrap="nowrap">
              <ColorSwatch color={colorAt(position)} size={12} withShadow={false} />
              <Text size="sm">
                <JobLink id={id}>{found[position]?.name ?? id}</JobLink>
              </Text>
              {found[position] && <StateBadge state={found[position].job.state} />}
              <CloseButton
                aria-label={`Remove ${found[position]?.name ?? id}`}
                onClick={() => show(asked.filter((other) => other !== id))}
              />
            </Group>
          </Paper>
        ))}
      </Group>
      <ProblemNotice
        problem={queries.find(({ error }) => error)?.error ?? null}
        title="Could not load a job"
      />
      {queries.some(({ isPending }) => isPending) && (
        <Placeholder busy>Loading the jobs…</Placeholder>
      )}
      {ids.length < 2 && (
        <Placeholder>
          Add {ids.length > 0 ? "another job" : "two or more jobs"} above, or select them in the
          list of jobs.
        </Placeholder>
      )}
      {first && others.length > 0 && (
        <>
          <Figures jobs={jobs} />
          <Overlays jobs={jobs} />
          <Timelines jobs={jobs} />
          <Panels>
            {others.map((other) => (
              <Difference key={other.job.id} from={first} to={other} />
            ))}
          </Panels>
        </>
      )}
    </Page>
  );
}
