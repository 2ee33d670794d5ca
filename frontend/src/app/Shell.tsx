import { Container, Group, Text } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, Outlet } from "@tanstack/react-router";
import { Activity, useState } from "react";

import { type Account, meQuery } from "@/api/accounts";
import { useLastingProblem } from "@/api/useLastingProblem";
import { LoginPage } from "@/features/login/LoginPage";
import { WhoIsIn } from "@/features/login/WhoIsIn";
import { ProblemNotice } from "@/ui/ProblemNotice";

import logo from "./logo.svg";
import classes from "./Shell.module.css";

export function Shell() {
  const queryClient = useQueryClient();
  const query = useQuery(meQuery);
  const me = query.data;
  const problem = useLastingProblem(query);
  // A page outlasts its user's session, so that a half-written job file is not lost.
  const [pageOwner, setPageOwner] = useState<string>();
  if (me && me.name !== pageOwner) setPageOwner(me.name);

  function enter(account: Account) {
    queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "me" });
    queryClient.setQueryData(meQuery.queryKey, account);
  }

  return (
    <>
      <header className={classes.header}>
        <Container size="xl">
          <Group h={56} gap="lg" wrap="nowrap">
            <Group gap="xs" wrap="nowrap">
              <img src={logo} alt="" width={28} height={28} />
              <Text fw={700} size="lg">
                hepherd
              </Text>
            </Group>
            {me && (
              <Group component="nav" aria-label="Main" gap={4} wrap="nowrap">
                <Link
                  to="/"
                  activeOptions={{ exact: true, includeSearch: false }}
                  className={classes.link}
                >
                  Jobs
                </Link>
                {me.role !== "viewer" && (
                  <Link to="/submit" className={classes.link}>
                    Submit
                  </Link>
                )}
              </Group>
            )}
            {me && <WhoIsIn account={me} />}
          </Group>
        </Container>
      </header>
      <Container component="main" size="xl" py="lg">
        {me === undefined && <ProblemNotice problem={problem} title="Could not load the page" />}
        {me === null && <LoginPage onLogin={enter} />}
        {pageOwner && (
          <Activity key={pageOwner} mode={me ? "visible" : "hidden"}>
            <Outlet />
          </Activity>
        )}
      </Container>
    </>
  );
}
