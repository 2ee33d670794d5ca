/** Everything that the dashboard asks of the service about jobs. */

import { queryOptions } from "@tanstack/react-query";

import { allItems, bodyOf, client } from "./client";
import type { components } from "./schema";

export type Attempt = components["schemas"]["Attempt"];
export type Job = components["schemas"]["Job"];
export type JobDetail = components["schemas"]["JobDetail"];
export type Sample = components["schemas"]["Sample"];

const JOBS_PER_PAGE = 25;
const POLL_MS = 1000;

export function jobsQuery(cursor: string | undefined) {
  return queryOptions({
    queryKey: ["jobs", cursor],
    queryFn: () =>
      bodyOf(client.GET("/api/v1/jobs", { params: { query: { cursor, limit: JOBS_PER_PAGE } } })),
    refetchInterval: ({ state }) => !state.error?.permanent && POLL_MS,
  });
}

export function jobQuery(id: string) {
  return queryOptions({
    queryKey: ["job", id],
    queryFn: () => bodyOf(client.GET("/api/v1/jobs/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) =>
      (state.error ? !state.error.permanent : !state.data?.terminal) && POLL_MS,
  });
}

/** `terminal` is in the key so that the last samples are read after the job has ended. */
export function samplesQuery({ id, attempt, terminal }: Job) {
  return queryOptions({
    queryKey: ["job", id, "samples", { attempt, terminal }],
    queryFn: () =>
      allItems((cursor) =>
        client.GET("/api/v1/jobs/{id}/samples", { params: { path: { id }, query: { cursor } } }),
      ),
    refetchInterval: ({ state }) => (!terminal || state.status !== "success") && POLL_MS,
  });
}

export function attemptsQuery({ id, attempt, terminal }: Job) {
  return queryOptions({
    queryKey: ["job", id, "attempts", { attempt, terminal }],
    queryFn: () =>
      allItems((cursor) =>
        client.GET("/api/v1/jobs/{id}/attempts", { params: { path: { id }, query: { cursor } } }),
      ),
    refetchInterval: ({ state }) => (!terminal || state.status !== "success") && POLL_MS,
  });
}

export function outputsQuery({ id, attempt }: Job) {
  return queryOptions({
    queryKey: ["job", id, "outputs", { attempt }],
    queryFn: async () =>
      (await bodyOf(client.GET("/api/v1/jobs/{id}/outputs", { params: { path: { id } } }))).items,
    refetchInterval: ({ state }) => state.status !== "success" && POLL_MS,
  });
}

export function outputUrl(id: string, path: string): string {
  const parts = [id, "outputs", ...path.split("/")];
  return `/api/v1/jobs/${parts.map(encodeURIComponent).join("/")}`;
}

/** The service parses the text, so a job file means the same here as on the command line. */
export async function submitJobText(text: string): Promise<JobDetail> {
  const { spec } = await bodyOf(
    client.POST("/api/v1/job-files/parse", {
      body: text,
      bodySerializer: (body) => body,
      headers: { "Content-Type": "application/octet-stream" },
    }),
  );
  return bodyOf(client.POST("/api/v1/jobs", { body: { spec } }));
}

export function retryJob(id: string): Promise<JobDetail> {
  return bodyOf(client.POST("/api/v1/jobs/{id}/retry", { params: { path: { id } } }));
}

export function cancelJob(id: string): Promise<JobDetail> {
  return bodyOf(client.POST("/api/v1/jobs/{id}/cancel", { params: { path: { id } } }));
}
