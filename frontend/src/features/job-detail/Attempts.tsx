import { Table } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { type Attempt, attemptsQuery, type Job } from "@/api/jobs";
import { useLastingProblem } from "@/api/useLastingProblem";
import { formatBytes, formatCount, formatDuration } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { ProblemNotice } from "@/ui/ProblemNotice";

const MAX_ROWS = 20;

function outcome({ error, started_at, ended_at }: Attempt): string {
  if (error) return error.message;
  if (ended_at) return "Succeeded";
  return started_at ? "Running" : "Starting";
}

function duration({ started_at, ended_at }: Attempt): string {
  if (!started_at || !ended_at) return "–";
  return formatDuration((Date.parse(ended_at) - Date.parse(started_at)) / 1000);
}

export function Attempts({ job }: { job: Job }) {
  const query = useQuery({ ...attemptsQuery(job), placeholderData: keepPreviousData });
  const problem = useLastingProblem(query);
  const attempts = query.data ?? [];
  const hasTasks = attempts.some(({ task }) => task > 0);
  const shortened = `The latest ${MAX_ROWS} of ${formatCount(attempts.length)}.`;
  return (
    <Panel title="Attempts" description={attempts.length > MAX_ROWS ? shortened : undefined}>
      <ProblemNotice problem={problem} title="Could not list the attempts" />
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Attempt</Table.Th>
            {hasTasks && <Table.Th>Task</Table.Th>}
            <Table.Th>Node</Table.Th>
            <Table.Th ta="right">Memory booked</Table.Th>
            <Table.Th ta="right">Ran for</Table.Th>
            <Table.Th w="50%">Outcome</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {attempts.slice(-MAX_ROWS).map((attempt) => (
            <Table.Tr key={attempt.number}>
              <Table.Td>{attempt.number}</Table.Td>
              {hasTasks && <Table.Td>{attempt.task}</Table.Td>}
              <Table.Td>{attempt.node}</Table.Td>
              <Table.Td ta="right">{formatBytes(attempt.memory_bytes)}</Table.Td>
              <Table.Td ta="right">{duration(attempt)}</Table.Td>
              <Table.Td style={{ overflowWrap: "anywhere" }}>
                {outcome(attempt).split("\n", 1)}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}
