import { Anchor, Paper, Table, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";

import type { Job } from "@/api/jobs";
import { formatCount } from "@/ui/format";
import { ProgressBar, StateBadge } from "@/ui/JobState";
import { RunTime } from "@/ui/RunTime";
import { Timestamp } from "@/ui/Timestamp";

const oneLine = { whiteSpace: "nowrap" };

function Progress({ job }: { job: Job }) {
  const explanation = job.error?.message ?? job.waiting_reason;
  if (explanation) {
    return (
      <Text size="xs" c="dimmed" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
        {explanation}
      </Text>
    );
  }
  return (
    <>
      <ProgressBar job={job} />
      <Text size="xs" c="dimmed" mt={2}>
        {job.events_total
          ? `${formatCount(job.events_done)} of ${formatCount(job.events_total)} events`
          : "No events yet"}
      </Text>
    </>
  );
}

function JobRow({ job }: { job: Job }) {
  return (
    <Table.Tr>
      <Table.Td style={{ overflowWrap: "anywhere" }}>
        <Anchor
          size="sm"
          fw={500}
          renderRoot={(props) => <Link to="/jobs/$jobId" params={{ jobId: job.id }} {...props} />}
        >
          {job.name}
        </Anchor>
      </Table.Td>
      <Table.Td>{job.owner}</Table.Td>
      <Table.Td>
        <StateBadge job={job} />
      </Table.Td>
      <Table.Td>
        <Progress job={job} />
      </Table.Td>
      <Table.Td ta="right">{job.cores}</Table.Td>
      <Table.Td ta="right" style={oneLine}>
        <RunTime job={job} />
      </Table.Td>
      <Table.Td ta="right" style={oneLine}>
        <Timestamp time={job.submitted_at} />
      </Table.Td>
    </Table.Tr>
  );
}

export function JobTable({ jobs }: { jobs: Job[] }) {
  return (
    <Paper withBorder px="xs">
      <Table.ScrollContainer minWidth={720} type="native">
        <Table aria-label="Jobs" verticalSpacing="xs">
          <Table.Thead style={oneLine}>
            <Table.Tr>
              <Table.Th w="28%">Name</Table.Th>
              <Table.Th>Owner</Table.Th>
              <Table.Th>State</Table.Th>
              <Table.Th w="30%">Progress</Table.Th>
              <Table.Th ta="right">Cores</Table.Th>
              <Table.Th ta="right">Run time</Table.Th>
              <Table.Th ta="right">Submitted</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {jobs.map((job) => (
              <JobRow key={job.id} job={job} />
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Paper>
  );
}
