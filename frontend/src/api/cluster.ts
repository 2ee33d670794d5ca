import { queryOptions } from "@tanstack/react-query";

import { bodyOf, client, done, type Schemas } from "./client";
import { jobsQuery } from "./jobs";

export type Booking = Schemas["Booking"];
export type Node = Schemas["Node"];
export type NodeAction = "cordon" | "uncordon" | "drain" | "forget";

// Memory in use changes all the time, so there is no change to wait for.
const POLL_MS = 2000;

export const nodesQuery = queryOptions({
  queryKey: ["cluster", "nodes"],
  queryFn: async () => (await bodyOf(client.GET("/api/v1/nodes"))).items,
  refetchInterval: POLL_MS,
});

export const bookingsQuery = queryOptions({
  queryKey: ["cluster", "bookings"],
  queryFn: async () => (await bodyOf(client.GET("/api/v1/bookings"))).items,
  refetchInterval: POLL_MS,
});

export const standingsQuery = queryOptions({
  queryKey: ["cluster", "standings"],
  queryFn: async () => (await bodyOf(client.GET("/api/v1/standings"))).items,
  refetchInterval: POLL_MS,
});

export const QUEUE_SHOWN = 10;
export const queueQuery = jobsQuery({ state: ["queued"], sort: "submitted", limit: QUEUE_SHOWN });

export function changeNode(name: string, action: NodeAction): Promise<void> {
  const options = { params: { path: { name } } };
  return action === "forget"
    ? done(client.DELETE("/api/v1/nodes/{name}", options))
    : done(client.POST(`/api/v1/nodes/{name}/${action}`, options));
}
