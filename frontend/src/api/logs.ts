import { queryOptions } from "@tanstack/react-query";

import { allItems, bodyOf, client, type Schemas } from "./client";

export type LogFile = Schemas["LogFile"];

export const TAIL_BYTES = 2 ** 16;

export function logsQuery(id: string) {
  return queryOptions({
    queryKey: ["job", id, "logs"],
    queryFn: () =>
      allItems((cursor) =>
        client.GET("/api/v1/jobs/{id}/logs", { params: { path: { id }, query: { cursor } } }),
      ),
  });
}

/** The last whole lines of a log. It is read again only when its size changes. */
export function tailQuery(id: string, attempt: number, { name, bytes }: LogFile) {
  const offset = Math.max(bytes - TAIL_BYTES, 0);
  const params = { path: { id, attempt, name }, query: { offset, limit: TAIL_BYTES } };
  return queryOptions({
    queryKey: ["log", id, attempt, name, bytes],
    queryFn: async () => {
      const path = "/api/v1/jobs/{id}/logs/{attempt}/{name}";
      const text = bytes ? await bodyOf(client.GET(path, { params, parseAs: "text" })) : "";
      return offset ? text.slice(text.slice(0, -1).indexOf("\n") + 1) : text;
    },
    staleTime: Infinity,
    gcTime: 5000,
  });
}

/** In one log, or in all of the attempt's. `bytes` is their size, for it to follow their growth. */
export function logSearchQuery(
  id: string,
  attempt: number,
  query: { search: string; name?: string },
  bytes: number,
) {
  const params = { path: { id, attempt }, query };
  return queryOptions({
    queryKey: ["log search", id, attempt, query, bytes],
    queryFn: () => bodyOf(client.GET("/api/v1/jobs/{id}/logs/{attempt}", { params })),
    staleTime: Infinity,
    gcTime: 5000,
  });
}
