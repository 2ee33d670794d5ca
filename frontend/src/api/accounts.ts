/** Everything that the dashboard asks of the service about logging in. */

import { queryOptions } from "@tanstack/react-query";

import { bodyOf, client } from "./client";
import type { components } from "./schema";

export type Account = components["schemas"]["Account"];

const RETRY_MS = 1000;

/** Null while no one is logged in. */
export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: async (): Promise<Account | null> => {
    const request = client.GET("/api/v1/me");
    const answer = await request.catch(() => undefined);
    return answer?.response.status === 401 ? null : bodyOf(request);
  },
  refetchInterval: ({ state }) => state.status === "error" && RETRY_MS,
});

export const loginMethodsQuery = queryOptions({
  queryKey: ["login methods"],
  queryFn: () => bodyOf(client.GET("/api/v1/login/methods")),
  refetchInterval: ({ state }) => state.status === "error" && RETRY_MS,
});

export function logIn(name: string, password: string): Promise<Account> {
  return bodyOf(client.POST("/api/v1/login/session", { body: { name, password } }));
}

export function oidcLoginUrl(next: string): string {
  return `/login/oidc?${new URLSearchParams({ next }).toString()}`;
}

export async function logOut(): Promise<void> {
  // A session that has ended already is as good.
  const answered = client
    .POST("/api/v1/logout")
    .then(({ error, response }) =>
      response.ok || response.status === 401 ? { data: null, response } : { error, response },
    );
  await bodyOf(answered);
}

export function approveCode(code: string) {
  return bodyOf(client.POST("/api/v1/login/codes/approve", { body: { code } }));
}
