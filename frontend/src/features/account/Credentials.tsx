import { Button, FileButton, Group, Stack, TextInput } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";

import {
  type Credential,
  credentialsQuery,
  deleteCredential,
  storeCredential,
} from "@/api/accounts";
import { ActionButton } from "@/ui/ActionButton";
import { DataTable } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { ProblemNotice } from "@/ui/ProblemNotice";
import { Timestamp } from "@/ui/Timestamp";

import { entered } from "./NewPassword";

const KINDS: Partial<Record<string, string>> = { token: "Bearer token", proxy: "X.509 proxy" };
// Past the service's limit, so that it refuses a wrong file in its own words.
const MOST_BYTES = 40_000;

function NewCredential() {
  const queryClient = useQueryClient();
  const [file, setFile] = useState<File | null>(null);
  const forgetPicked = useRef<() => void>(null);

  function dropFile() {
    setFile(null);
    forgetPicked.current?.();
  }

  const storing = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const secret = file ? await file.slice(0, MOST_BYTES).text() : entered(form, "secret");
      return storeCredential(entered(form, "name"), {
        kind: secret.includes("-----BEGIN ") ? "proxy" : "token",
        hosts: entered(form, "hosts")
          .toLowerCase()
          .split(/[\s,]+/)
          .filter(Boolean),
        secret,
      });
    },
    onSuccess: (_, form) => {
      form.reset();
      dropFile();
      return queryClient.invalidateQueries({ queryKey: credentialsQuery.queryKey });
    },
    gcTime: 0,
  });
  const needed = { required: true, withAsterisk: false, autoComplete: "off" };
  return (
    <>
      <Group
        component="form"
        align="flex-end"
        gap="xs"
        onSubmit={(event: React.SubmitEvent<HTMLElement>) => {
          event.preventDefault();
          storing.mutate(event.target);
        }}
      >
        <TextInput
          name="name"
          label="Credential name"
          placeholder="cms"
          pattern="[A-Za-z0-9][A-Za-z0-9._\-]{0,63}"
          title="Letters, digits and . _ -"
          {...needed}
        />
        <TextInput name="hosts" label="For the hosts" placeholder="*.cern.ch" {...needed} />
        {file ? (
          <Button variant="default" onClick={dropFile}>
            Leave out {file.name}
          </Button>
        ) : (
          <>
            <TextInput name="secret" type="password" label="Bearer token" {...needed} />
            <FileButton onChange={setFile} resetRef={forgetPicked}>
              {(props) => (
                <Button variant="default" {...props}>
                  Or a token’s or proxy’s file…
                </Button>
              )}
            </FileButton>
          </>
        )}
        <Button type="submit" variant="default" loading={storing.isPending}>
          Store credential
        </Button>
      </Group>
      <ProblemNotice problem={storing.error} title="Could not store the credential" />
    </>
  );
}

function Delete({ credential: { name } }: { credential: Credential }) {
  return (
    <ActionButton
      size="compact-xs"
      aria-label={`Delete ${name}`}
      act={() => deleteCredential(name)}
      changes={credentialsQuery.queryKey}
      failure="Could not delete it"
      confirm={["Your running jobs lose it too.", "Delete it"]}
    >
      Delete
    </ActionButton>
  );
}

export function Credentials() {
  const query = useQuery(credentialsQuery);
  return (
    <Panel
      title="Credentials for remote files"
      description="Your jobs show them to the hosts that you name. They cannot be read back; to renew one, store it under the same name."
    >
      <Stack gap="sm">
        <NewCredential />
        <Loaded query={query} what="your credentials" empty="You have stored none.">
          {(credentials) => (
            <DataTable
              label="Credentials"
              rows={credentials}
              keyOf={({ name }) => name}
              columns={[
                { name: "Name", kind: "text", cell: ({ name }) => name },
                { name: "Kind", cell: ({ kind }) => KINDS[kind] ?? kind },
                { name: "For", kind: "text", cell: ({ hosts }) => hosts.join(", ") },
                {
                  name: "Expires",
                  cell: ({ expires_at: time }) => (time ? <Timestamp time={time} /> : "–"),
                },
                { name: "Usable", cell: ({ usable }) => (usable ? "Yes" : "No: store it again") },
                { name: "Actions", kind: "actions", cell: (one) => <Delete credential={one} /> },
              ]}
            />
          )}
        </Loaded>
      </Stack>
    </Panel>
  );
}
