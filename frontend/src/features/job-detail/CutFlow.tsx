import { Table } from "@mantine/core";

import { formatCount, formatShare } from "@/ui/format";
import { Panel } from "@/ui/Panel";

import { cutsOf } from "./cuts";

export function CutFlow({ report }: { report: unknown }) {
  const cuts = cutsOf(report);
  const all = cuts[0];
  if (!all) return null;
  return (
    <Panel title="Cut flow">
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Filter</Table.Th>
            <Table.Th ta="right">Passed</Table.Th>
            <Table.Th ta="right">Of previous</Table.Th>
            <Table.Th ta="right">Of all</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {cuts.map(({ name, passed, reached }, position) => (
            <Table.Tr key={position}>
              <Table.Td style={{ overflowWrap: "anywhere" }}>{name}</Table.Td>
              <Table.Td ta="right">{formatCount(passed)}</Table.Td>
              <Table.Td ta="right">{position > 0 && formatShare(passed, reached)}</Table.Td>
              <Table.Td ta="right">{formatShare(passed, all.passed)}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}
