import { Button } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";

import { auditQuery } from "@/api/accounts";
import { useMe } from "@/api/useMe";
import { DataTable } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Timestamp } from "@/ui/Timestamp";

import { Tokens } from "./Tokens";
import { Users } from "./Users";

function AuditTrail() {
  const query = useInfiniteQuery({
    ...auditQuery,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
  return (
    <Panel title="Audit trail" description="Logins, and each request to change something.">
      <Loaded query={query} what="the audit trail" empty="Nothing has been recorded.">
        {(entries) => (
          <DataTable
            label="Audit trail"
            first={Infinity}
            rows={entries}
            columns={[
              { name: "When", cell: ({ at }) => <Timestamp time={at} /> },
              { name: "User", cell: ({ user }) => user ?? "–" },
              { name: "From", cell: ({ address }) => address },
              { name: "Action", cell: ({ action }) => action.replaceAll("_", " ") },
              { name: "On", kind: "text", cell: ({ target }) => target.replace("/api/v1/", "") },
              { name: "Outcome", cell: ({ code }) => code?.replaceAll("_", " ") ?? "done" },
            ]}
          />
        )}
      </Loaded>
      {query.hasNextPage && (
        <Button
          variant="subtle"
          size="xs"
          loading={query.isFetchingNextPage}
          onClick={() => void query.fetchNextPage()}
        >
          Show older
        </Button>
      )}
    </Panel>
  );
}

export function AdminPage() {
  const { isAdmin } = useMe();
  return (
    <Page title="Admin">
      {isAdmin ? (
        <>
          <Users />
          <Tokens everyones />
          <AuditTrail />
        </>
      ) : (
        <Notice title="For admins only" color="gray">
          Your own tokens and limits are under Account.
        </Notice>
      )}
    </Page>
  );
}
