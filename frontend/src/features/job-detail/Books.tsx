import { Table } from "@mantine/core";

import { Panel } from "@/ui/Panel";

import { bookEntries } from "./bookEntries";

export function Books({ report }: { report: unknown }) {
  const entries = bookEntries(report);
  if (entries.length === 0) return null;
  return (
    <Panel title="Bookkeeping">
      <Table>
        <Table.Tbody>
          {entries.map(([name, value], position) => (
            <Table.Tr key={position}>
              <Table.Th scope="row">{name}</Table.Th>
              <Table.Td style={{ overflowWrap: "anywhere" }}>{value}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Panel>
  );
}
