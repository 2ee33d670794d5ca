/** Everything that the dashboard asks of the service about logging in, tokens and users. */

import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";

import { allItems, bodyOf, client, done, type Schemas } from "./client";

export type Account = Schemas["Account"];
export type AccountChange = Schemas["AccountChange"];
export type Credential = Schemas["StoredCredential"];
export type Token = Schemas["Token"];

/** Null while no one is logged in. */
export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: async (): Promise<Account | null> => {
    const request = client.GET("/api/v1/me");
    const answer = await request.catch(() => undefined);
    return answer?.response.status === 401 ? null : bodyOf(request);
  },
});

export const loginMethodsQuery = queryOptions({
  queryKey: ["login methods"],
  queryFn: () => bodyOf(client.GET("/api/v1/login/methods")),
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

export function tokensQuery(all: boolean) {
  return queryOptions({
    queryKey: ["tokens", all],
    queryFn: () =>
      allItems((cursor) => client.GET("/api/v1/tokens", { params: { query: { all, cursor } } })),
  });
}

export function createToken(name: string, days: number, forNodes: boolean) {
  const body = { name, lifetime_seconds: days * 86400 };
  return forNodes
    ? bodyOf(client.POST("/api/v1/node-tokens", { body }))
    : bodyOf(client.POST("/api/v1/tokens", { body }));
}

export function revokeToken(id: string): Promise<void> {
  return done(client.DELETE("/api/v1/tokens/{id}", { params: { path: { id } } }));
}

export const credentialsQuery = queryOptions({
  queryKey: ["credentials"],
  queryFn: async () => (await bodyOf(client.GET("/api/v1/credentials"))).items,
});

export function storeCredential(name: string, body: Schemas["NewCredential"]): Promise<Credential> {
  return bodyOf(client.PUT("/api/v1/credentials/{name}", { params: { path: { name } }, body }));
}

export function deleteCredential(name: string): Promise<void> {
  return done(client.DELETE("/api/v1/credentials/{name}", { params: { path: { name } } }));
}

export const usersQuery = queryOptions({
  queryKey: ["users"],
  queryFn: async () => (await bodyOf(client.GET("/api/v1/users"))).items,
});

export function addUser(body: Schemas["NewAccount"]): Promise<Account> {
  return bodyOf(client.POST("/api/v1/users", { body }));
}

export function changeUser(name: string, body: AccountChange): Promise<Account> {
  return bodyOf(client.PATCH("/api/v1/users/{name}", { params: { path: { name } }, body }));
}

export function setPassword(name: string, body: Schemas["PasswordChange"]): Promise<Account> {
  return bodyOf(client.PUT("/api/v1/users/{name}/password", { params: { path: { name } }, body }));
}

export const auditQuery = infiniteQueryOptions({
  queryKey: ["audit"],
  queryFn: ({ pageParam: cursor }) =>
    bodyOf(client.GET("/api/v1/audit", { params: { query: { cursor, limit: 20 } } })),
  initialPageParam: null as string | null,
  getNextPageParam: (page) => page.next_cursor,
});
