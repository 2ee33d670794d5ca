import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";

import { type Account, meQuery, setPassword } from "@/api/accounts";
import { clearUploads, uploadSpaceQuery } from "@/api/data";
import { ActionButton } from "@/ui/ActionButton";
import { Facts } from "@/ui/Facts";
import { formatBytes, formatCount, formatLimit } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel, Panels } from "@/ui/Panel";
import { ProblemNotice } from "@/ui/ProblemNotice";

import { Credentials } from "./Credentials";
import { entered, NewPassword } from "./NewPassword";
import { Tokens } from "./Tokens";

function Password({ me }: { me: Account }) {
  const queryClient = useQueryClient();
  const change = useMutation({
    mutationFn: (form: HTMLFormElement) =>
      setPassword(me.name, {
        password: entered(form, "password"),
        current_password: entered(form, "current"),
      }),
    onSuccess: (_, form) => {
      form.reset();
      return queryClient.invalidateQueries();
    },
  });
  return (
    <Panel title="Password" description="Setting it logs out your other browsers.">
      <Stack gap="xs">
        <Group
          component="form"
          align="flex-end"
          gap="xs"
          onSubmit={(event: React.SubmitEvent<HTMLElement>) => {
            event.preventDefault();
            change.mutate(event.target);
          }}
        >
          {me.role !== "admin" && (
            <TextInput
              name="current"
              type="password"
              label="Current password"
              autoComplete="current-password"
            />
          )}
          <NewPassword label="New password" required />
          <Button type="submit" variant="default" loading={change.isPending}>
            Set password
          </Button>
        </Group>
        <ProblemNotice problem={change.error} title="Could not set the password" />
        <Text role="status" size="sm">
          {change.isSuccess && "Your password is set."}
        </Text>
      </Stack>
    </Panel>
  );
}

function Uploads() {
  const query = useQuery(uploadSpaceQuery);
  return (
    <Panel
      title="Uploads"
      description="The processors, masks and other files that came with your jobs."
    >
      <Loaded query={query} what="your uploads">
        {({ used_bytes, limits }) => (
          <Group justify="space-between">
            <Facts
              facts={{ Used: `${formatBytes(used_bytes)} of ${formatBytes(limits.total_bytes)}` }}
            />
            <ActionButton
              act={clearUploads}
              changes={uploadSpaceQuery.queryKey}
              failure="Could not remove the uploads"
              confirm={[
                "All go but those of queued and running jobs. Other jobs can then be neither retried nor cloned with them.",
                "Remove them",
              ]}
              disabled={used_bytes === 0}
            >
              Remove uploads
            </ActionButton>
          </Group>
        )}
      </Loaded>
    </Panel>
  );
}

export function AccountPage() {
  const me = useQuery(meQuery).data;
  if (!me) return null;
  return (
    <Page title="Account">
      <Panel title={me.name} description={me.role === "admin" ? undefined : "An admin sets these."}>
        <Facts
          facts={{
            Role: me.role,
            "Fair-share weight": me.share,
            "Cores at once": formatLimit(me.max_cores, formatCount),
            "Memory at once": formatLimit(me.max_memory_bytes, formatBytes),
            "Highest priority": me.max_priority,
          }}
        />
      </Panel>
      <Tokens />
      {me.role !== "viewer" && <Credentials />}
      <Panels>
        {(me.has_password || me.role === "admin") && <Password me={me} />}
        {me.role !== "viewer" && <Uploads />}
      </Panels>
    </Page>
  );
}
