import { Anchor, Table } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { type Job, outputsQuery, outputUrl } from "@/api/jobs";
import { useLastingProblem } from "@/api/useLastingProblem";
import { formatBytes } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";
import { ProblemNotice } from "@/ui/ProblemNotice";

/** The files of a job that has ended. */
export function Outputs({ job }: { job: Job }) {
  const query = useQuery(outputsQuery(job));
  const files = query.data;
  const problem = useLastingProblem(query);
  return (
    <Panel title="Outputs">
      <ProblemNotice problem={problem} title="Could not list the files" />
      {!files && !problem && <Placeholder busy>Listing the files…</Placeholder>}
      {files?.length === 0 && <Placeholder>The job left no files.</Placeholder>}
      {files && files.length > 0 && (
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>File</Table.Th>
              <Table.Th ta="right">Size</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {files.map(({ path, bytes }) => (
              <Table.Tr key={path}>
                <Table.Td style={{ overflowWrap: "anywhere" }}>
                  <Anchor href={outputUrl(job.id, path)} download size="sm">
                    {path}
                  </Anchor>
                </Table.Td>
                <Table.Td ta="right">{formatBytes(bytes)}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
    </Panel>
  );
}
