import { Table, Text } from "@mantine/core";

import { Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";

import { bookEntries } from "./bookEntries";
import { field, items } from "./report";

export function Warnings({ report }: { report: unknown }) {
  const warnings = items(field(report, "warnings"));
  if (warnings.length === 0) return null;
  return (
    <Notice title="Warnings" color="yellow">
      {warnings.map((warning, position) => (
        <Text key={position} size="sm" style={{ overflowWrap: "anywhere" }}>
          {String(warning)}
        </Text>
      ))}
    </Notice>
  );
}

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
