import { Anchor, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";

import { Page } from "./Page";

export function NotFound({ what }: { what: "page" | "job" }) {
  return (
    <Page title={`No such ${what}`}>
      <Text>
        Check the address, or go to{" "}
        <Anchor component={Link} to="/" underline="always">
          the list of jobs
        </Anchor>
        .
      </Text>
    </Page>
  );
}
