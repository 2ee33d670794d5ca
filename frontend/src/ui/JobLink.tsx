import { Anchor } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

export function JobLink({ id, children }: { id: string; children: ReactNode }) {
  return (
    <Anchor
      inherit
      fw={500}
      renderRoot={(props) => <Link to="/jobs/$jobId" params={{ jobId: id }} {...props} />}
    >
      {children}
    </Anchor>
  );
}
