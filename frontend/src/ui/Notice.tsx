import { Alert } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  color?: "red" | "yellow" | "gray";
  children: ReactNode;
}

/** Something that the user must know before reading on; screen readers announce it. */
export function Notice({ title, color = "red", children }: Props) {
  return (
    <Alert title={title} color={color}>
      {children}
    </Alert>
  );
}
