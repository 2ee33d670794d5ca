import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { type Account, usersQuery } from "@/api/accounts";
import { DataTable } from "@/ui/DataTable";
import { Dialog } from "@/ui/Dialog";
import { formatBytes, formatCount, formatLimit } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { SmallButton } from "@/ui/SmallButton";

import { UserForm } from "./UserForm";

function waysIn({ disabled, has_password, oidc_subject }: Account): string {
  if (disabled) return "Disabled";
  return (
    [has_password && "Password", oidc_subject && "OIDC"].filter(Boolean).join(", ") || "Tokens only"
  );
}

export function Users() {
  const query = useQuery(usersQuery);
  const [editing, setEditing] = useState<{ user?: Account } | null>(null);
  const close = () => setEditing(null);
  return (
    <Panel
      title="Users and quotas"
      actions={
        <Button size="xs" onClick={() => setEditing({})}>
          Add a user
        </Button>
      }
    >
      <Loaded query={query} what="the users">
        {(users) => (
          <DataTable
            label="Users"
            rows={users}
            keyOf={({ name }) => name}
            columns={[
              { name: "Name", kind: "text", cell: ({ name }) => name },
              { name: "Role", cell: ({ role }) => role },
              { name: "Logs in by", cell: waysIn },
              { name: "Weight", kind: "number", cell: ({ share }) => share },
              {
                name: "Cores",
                kind: "number",
                cell: (user) => formatLimit(user.max_cores, formatCount),
              },
              {
                name: "Memory",
                kind: "number",
                cell: (user) => formatLimit(user.max_memory_bytes, formatBytes),
              },
              { name: "Priority", kind: "number", cell: (user) => user.max_priority },
              {
                name: "Actions",
                kind: "actions",
                cell: (user) => (
                  <SmallButton
                    aria-label={`Edit ${user.name}`}
                    onClick={() => setEditing({ user })}
                  >
                    Edit
                  </SmallButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      <Dialog
        title={editing?.user ? `Edit ${editing.user.name}` : "Add a user"}
        opened={!!editing}
        onClose={close}
      >
        {editing && <UserForm user={editing.user} onSaved={close} />}
      </Dialog>
    </Panel>
  );
}
