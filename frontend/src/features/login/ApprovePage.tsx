import { Box, Button, Code, Paper, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { approveCode } from "@/api/accounts";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { ProblemNotice } from "@/ui/ProblemNotice";

/** The code is always typed, never taken from a link, which someone else could have sent. */
export function ApprovePage() {
  const [code, setCode] = useState("");
  const approval = useMutation({ mutationFn: () => approveCode(code) });
  return (
    <Box maw={400} mx="auto" mt="xl">
      <Page title="Log in a terminal">
        <ProblemNotice problem={approval.error} title="Could not approve the code" />
        {approval.data ? (
          <Notice title="Approved" color="gray">
            The terminal at {approval.data.address} gets the token “{approval.data.token_name}”. You
            can close this page.
          </Notice>
        ) : (
          <Paper withBorder p="md">
            <Stack
              component="form"
              onSubmit={(event) => {
                event.preventDefault();
                approval.mutate();
              }}
            >
              <Text size="sm">
                Enter only a code that your own <Code>hepherd login</Code> shows. That terminal will
                act as you for 30 days.
              </Text>
              <TextInput
                label="Code"
                placeholder="XXXX-XXXX"
                autoComplete="off"
                maxLength={30}
                required
                withAsterisk={false}
                value={code}
                onChange={({ currentTarget }) => {
                  setCode(currentTarget.value);
                }}
              />
              <Button type="submit" loading={approval.isPending}>
                Approve
              </Button>
            </Stack>
          </Paper>
        )}
      </Page>
    </Box>
  );
}
