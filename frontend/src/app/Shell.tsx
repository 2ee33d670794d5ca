import { Container } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { Activity, useState } from "react";

import { type Account, meQuery } from "@/api/accounts";
import { useLiveStream, WatchContext } from "@/api/live";
import { useLastingProblem } from "@/api/useLastingProblem";
import { LoginPage } from "@/features/login/LoginPage";
import { ProblemNotice } from "@/ui/ProblemNotice";

import { Header } from "./Header";
import classes from "./Shell.module.css";

/** It holds the stream's state, so that a change of that renders no page anew. */
function Live({ enabled, children }: { enabled: boolean; children: React.ReactNode }) {
  const [watched, watch] = useState("");
  const dropped = useLiveStream(watched, enabled);
  return (
    <WatchContext value={watch}>
      {dropped && (
        <div role="alert" aria-label="Live updates have stopped" className={classes.dropped}>
          <b>Live updates have stopped</b>, so this page may be out of date. Reconnecting…
        </div>
      )}
      {children}
    </WatchContext>
  );
}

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
    <Live enabled={!!me}>
      <Header me={me} />
      <Container component="main" id="content" size={1400} py="lg">
        {me === undefined && <ProblemNotice problem={problem} title="Could not load the page" />}
        {me === null && <LoginPage onLogin={enter} />}
        {pageOwner && (
          <Activity key={pageOwner} mode={me ? "visible" : "hidden"}>
            <Outlet />
          </Activity>
        )}
      </Container>
    </Live>
  );
}
