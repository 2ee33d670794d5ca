import { Button, Checkbox, Code, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";

import { createToken, revokeToken, type Token, tokensQuery } from "@/api/accounts";
import { ActionButton } from "@/ui/ActionButton";
import { DataTable } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { ProblemNotice } from "@/ui/ProblemNotice";
import { Timestamp } from "@/ui/Timestamp";

const KINDS: Partial<Record<string, string>> = { api: "Token", session: "Browser", node: "Node" };
const LIFETIMES = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `${days} days` }));

function NewToken({ offersNodes }: { offersNodes: boolean }) {
  const queryClient = useQueryClient();
  const [name, setName] = useState("");
  const [days, setDays] = useState("90");
  const [forNodes, setForNodes] = useState(false);
  const creation = useMutation({
    mutationFn: () => createToken(name, Number(days), forNodes),
    onSuccess: () => {
      setName("");
      return queryClient.invalidateQueries({ queryKey: ["tokens"] });
    },
    gcTime: 0,
  });
  const issued = creation.data;
  return (
    <>
      <Group
        component="form"
        align="flex-end"
        gap="xs"
        onSubmit={(event) => {
          event.preventDefault();
          creation.mutate();
        }}
      >
        <TextInput
          label="Token name"
          placeholder="laptop"
          required
          withAsterisk={false}
          maxLength={100}
          value={name}
          onChange={({ currentTarget }) => setName(currentTarget.value)}
        />
        <NativeSelect
          label="Lasts"
          data={LIFETIMES}
          value={days}
          onChange={({ currentTarget }) => setDays(currentTarget.value)}
        />
        {offersNodes && (
          <Checkbox
            label="For nodes"
            mb={8}
            checked={forNodes}
            onChange={() => setForNodes(!forNodes)}
          />
        )}
        <Button type="submit" loading={creation.isPending}>
          Create token
        </Button>
      </Group>
      <ProblemNotice problem={creation.error} title="Could not create the token" />
      {issued && (
        <Notice title="Copy it now: it is shown only once" color="yellow">
          <Code block style={{ userSelect: "all", whiteSpace: "pre-wrap" }}>
            {issued.kind === "node"
              ? issued.token
              : `export HEPHERD_URL=${location.origin} HEPHERD_TOKEN=${issued.token}`}
          </Code>
          {issued.kind === "node" && (
            <Text size="sm">Put it in the file that a node’s --token-file names.</Text>
          )}
        </Notice>
      )}
    </>
  );
}

function Revoke({ token: { id, name } }: { token: Token }) {
  return (
    <ActionButton
      size="compact-xs"
      aria-label={`Revoke ${name}`}
      act={() => revokeToken(id)}
      changes={["tokens"]}
      failure="Could not revoke it"
      confirm={["Whatever uses it is logged out at once.", "Revoke it"]}
    >
      Revoke
    </ActionButton>
  );
}

/** The user's own, or for an admin everyone's. */
export function Tokens({ everyones = false }: { everyones?: boolean }) {
  const query = useQuery(tokensQuery(everyones));
  return (
    <Panel
      title={everyones ? "All tokens and sessions" : "Tokens and sessions"}
      description={
        everyones ? undefined : "A token lets the hepherd command or a script act as you."
      }
    >
      <Stack gap="sm">
        <NewToken offersNodes={everyones} />
        <Loaded query={query} what="the tokens" empty="There are none.">
          {(tokens) => (
            <DataTable
              label="Tokens"
              first={10}
              rows={tokens}
              keyOf={({ id }) => id}
              columns={[
                { name: "Name", kind: "text", cell: ({ name }) => name },
                { name: "Kind", cell: ({ kind }) => KINDS[kind] ?? kind },
                everyones && { name: "Owner", cell: ({ owner }) => owner ?? "–" },
                { name: "Created", cell: (token) => <Timestamp time={token.created_at} /> },
                {
                  name: "Last used",
                  cell: ({ last_used_at: time }) => (time ? <Timestamp time={time} /> : "Never"),
                },
                { name: "Expires", cell: (token) => <Timestamp time={token.expires_at} /> },
                { name: "Actions", kind: "actions", cell: (token) => <Revoke token={token} /> },
              ]}
            />
          )}
        </Loaded>
      </Stack>
    </Panel>
  );
}
