import { Button, Group, Stack, TextInput, Title } from "@mantine/core";
import { useState } from "react";

import type { Booking, Node } from "@/api/cluster";
import { formatLabels } from "@/ui/format";
import { Panels } from "@/ui/Panel";
import { Placeholder } from "@/ui/Placeholder";

import { NodeCard, stateOf } from "./NodeCard";

const AT_ONCE = 12;

export function Nodes({ nodes, bookings }: { nodes: Node[]; bookings: Booking[] }) {
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(AT_ONCE);
  const found = nodes.filter((node) =>
    [node.name, stateOf(node)[0], ...formatLabels(node.labels)]
      .join(" ")
      .toLowerCase()
      .includes(search.trim().toLowerCase()),
  );
  return (
    <Stack gap="xs">
      <Group justify="space-between">
        <Title order={2} size="h4">
          Nodes
        </Title>
        {(nodes.length > 4 || search) && (
          <TextInput
            type="search"
            aria-label="Find nodes"
            placeholder="Name, state or label"
            value={search}
            onChange={({ currentTarget }) => setSearch(currentTarget.value)}
          />
        )}
      </Group>
      {found.length === 0 && <Placeholder>No node matches.</Placeholder>}
      <Panels>
        {found.slice(0, most).map((node) => (
          <NodeCard
            key={node.name}
            node={node}
            bookings={bookings.filter((each) => each.node === node.name)}
          />
        ))}
      </Panels>
      {found.length > most && (
        <Button variant="default" onClick={() => setMost(most + 4 * AT_ONCE)}>
          Show more ({found.length - most} left)
        </Button>
      )}
    </Stack>
  );
}
