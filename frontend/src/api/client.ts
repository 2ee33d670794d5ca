import createClient from "openapi-fetch";

import { Problem, readProblem } from "./problem";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** Authenticated by the HttpOnly cookie that a login sets. */
export const client = createClient<paths>();

interface Answer<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

/** The body of a successful answer. Every failure is thrown as a `Problem`. */
export async function bodyOf<Data>(request: Promise<Answer<Data>>): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new Problem(0, "The service did not answer.");
  });
  if (data === undefined) throw readProblem(response.status, error);
  return data;
}

/** Like `bodyOf`, for an answer that has none. */
export async function done(request: Promise<Answer<unknown>>): Promise<void> {
  await bodyOf(request.then((answer) => (answer.response.ok ? { ...answer, data: null } : answer)));
}

/** The options of a request whose body is sent as it is. */
export function bytes(body: string | Blob) {
  return {
    body: body as string,
    bodySerializer: () => body,
    headers: { "Content-Type": "application/octet-stream" },
  };
}

interface Page<Item> {
  items: Item[];
  next_cursor?: string | null;
}

/** The items of every page of a list. */
export async function allItems<Item>(
  requestPage: (cursor: string | undefined) => Promise<Answer<Page<Item>>>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await bodyOf(requestPage(cursor));
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
  return items;
}
