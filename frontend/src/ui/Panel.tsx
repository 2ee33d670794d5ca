import { Paper, Text, Title } from "@mantine/core";
import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  description?: string;
  children: ReactNode;
}

/** A titled region of a page. */
export function Panel({ title, description, children }: Props) {
  const id = useId();
  return (
    <Paper component="section" aria-labelledby={id} withBorder p="md" miw={0}>
      <Title id={id} order={2} size="h5" mb={description ? 0 : "xs"}>
        {title}
      </Title>
      {description && (
        <Text size="sm" c="dimmed" mb="xs">
          {description}
        </Text>
      )}
      {children}
    </Paper>
  );
}
