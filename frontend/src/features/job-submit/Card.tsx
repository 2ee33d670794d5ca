import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

import classes from "./Form.module.css";

/** One step or stream. */
export function Card({
  title,
  actions,
  children,
}: {
  title: string;
  actions: ReactNode;
  children: ReactNode;
}) {
  return (
    <Stack role="group" aria-label={title} gap={6} className={classes.card}>
      <Group gap={2}>
        <Text size="sm" fw={700} mr="auto">
          {title}
        </Text>
        {actions}
      </Group>
      {children}
    </Stack>
  );
}
