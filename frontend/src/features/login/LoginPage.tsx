import { Box, Button, Code, Divider, Paper, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { type Account, logIn, loginMethodsQuery, oidcLoginUrl } from "@/api/accounts";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { ProblemNotice } from "@/ui/ProblemNotice";

export function LoginPage({ onLogin }: { onLogin: (account: Account) => void }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const provider = useQuery(loginMethodsQuery).data?.oidc;
  const login = useMutation({ mutationFn: () => logIn(name, password), onSuccess: onLogin });
  return (
    <Box maw={400} mx="auto" mt="xl">
      <Page title="Log in">
        {login.error?.status === 401 ? (
          <Notice title="Could not log in">{login.error.message}</Notice>
        ) : (
          <ProblemNotice problem={login.error} title="Could not log in" />
        )}
        <Paper withBorder p="md">
          <Stack
            component="form"
            onSubmit={(event) => {
              event.preventDefault();
              login.mutate();
            }}
          >
            {provider && (
              <>
                <Button component="a" href={oidcLoginUrl(location.pathname + location.search)}>
                  Log in with {provider}
                </Button>
                <Divider label="or with a password" />
              </>
            )}
            <TextInput
              label="Name"
              autoComplete="username"
              autoCapitalize="none"
              required
              withAsterisk={false}
              value={name}
              onChange={({ currentTarget }) => {
                setName(currentTarget.value);
              }}
            />
            <TextInput
              label="Password"
              type="password"
              autoComplete="current-password"
              required
              withAsterisk={false}
              value={password}
              onChange={({ currentTarget }) => {
                setPassword(currentTarget.value);
              }}
            />
            <Button
              type="submit"
              variant={provider ? "default" : "filled"}
              loading={login.isPending}
            >
              Log in
            </Button>
          </Stack>
        </Paper>
        <Text size="sm" c="dimmed">
          No account? Ask an admin. If you started this service, open the login link that{" "}
          <Code>hepherd up</Code> printed.
        </Text>
      </Page>
    </Box>
  );
}
