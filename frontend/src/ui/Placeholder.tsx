import { Group, Loader, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** Stands where content is missing, and says why. */
export function Placeholder({ busy = false, children }: { busy?: boolean; children: ReactNode }) {
  return (
    <Group role="status" justify="center" gap="xs" py="lg">
      {busy && <Loader size="xs" />}
      <Text size="sm" c="dimmed" ta="center">
        {children}
      </Text>
    </Group>
  );
}
