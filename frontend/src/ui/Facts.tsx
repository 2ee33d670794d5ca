import { Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** Named values in a row. One that is null, undefined or false is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  const known = Object.entries(facts).filter(([, value]) => (value ?? false) !== false);
  return (
    <Group component="dl" align="flex-start" m={0} style={{ gap: "0.5rem 2rem" }}>
      {known.map(([name, value]) => (
        <div key={name}>
          <Text component="dt" size="xs" c="dimmed">
            {name}
          </Text>
          <Text component="dd" size="sm" fw={500}>
            {value}
          </Text>
        </div>
      ))}
    </Group>
  );
}
