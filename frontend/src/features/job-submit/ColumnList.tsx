import { Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";

import type { Column } from "@/api/data";
import { DataTable } from "@/ui/DataTable";
import { counted } from "@/ui/format";
import { Placeholder } from "@/ui/Placeholder";
import { SmallButton } from "@/ui/SmallButton";

export function ColumnList({
  columns,
  onPlot,
}: {
  columns: Column[];
  onPlot?: (column: Column) => void;
}) {
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const isNamed = ({ name }: Column) => name.toLowerCase().includes(wanted);
  const named = columns.filter(isNamed);
  const titled = columns.filter(
    (each) => !isNamed(each) && each.title.toLowerCase().includes(wanted),
  );
  const found = [...named, ...titled];
  return (
    <Stack gap={4}>
      <TextInput
        type="search"
        aria-label="Find a column"
        placeholder={`Find among ${counted(columns.length, "column")}`}
        value={search}
        onChange={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      {found.length === 0 ? (
        <Placeholder>No column matches.</Placeholder>
      ) : (
        <DataTable
          key={wanted}
          label="Columns"
          first={onPlot ? 5 : 50}
          rows={found}
          keyOf={({ name }) => name}
          columns={[
            {
              name: "Column",
              kind: "text",
              cell: ({ name, title }) => (
                <>
                  {name}
                  {/* A title such as "pt[nMuon]/F" only repeats the name. */}
                  {!title.startsWith(name) && (
                    <Text span size="xs" c="dimmed" ml="xs">
                      {title}
                    </Text>
                  )}
                </>
              ),
            },
            {
              name: "Type",
              cell: ({ type, supported }) => (supported === false ? `${type} (not read)` : type),
            },
            !!onPlot && {
              name: "Actions",
              kind: "actions",
              cell: (column) => (
                <SmallButton aria-label={`Plot ${column.name}`} onClick={() => onPlot(column)}>
                  Plot
                </SmallButton>
              ),
            },
          ]}
        />
      )}
    </Stack>
  );
}
