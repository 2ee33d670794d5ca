import { Group, Stack, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Props {
  title: string;
  badge?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, action, children }: Props) {
  useDocumentTitle(`${title} · hepherd`);
  return (
    <Stack>
      <Group justify="space-between" mih={36}>
        <Group gap="sm">
          <Title order={1} size="h2">
            {title}
          </Title>
          {badge}
        </Group>
        {action}
      </Group>
      {children}
    </Stack>
  );
}
