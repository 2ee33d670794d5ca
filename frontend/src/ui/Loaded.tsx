import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { useLastingProblem } from "@/api/useLastingProblem";

import { Placeholder } from "./Placeholder";
import { ProblemNotice } from "./ProblemNotice";

interface Props<Data> {
  query: UseQueryResult<Data>;
  /** Such as "the nodes". */
  what: string;
  /** Said in place of an empty list. */
  empty?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** A query's data, or why there is none. Data outlasts an outage, of which the shell tells. */
export function Loaded<Data>({ query, what, empty, children }: Props<Data>) {
  const problem = useLastingProblem(query);
  const { data } = query;
  if (problem && (data === undefined || !problem.unreachable)) {
    return <ProblemNotice problem={problem} title={`Could not load ${what}`} />;
  }
  if (data === undefined) return <Placeholder busy>Loading {what}…</Placeholder>;
  if (empty && Array.isArray(data) && data.length === 0) return <Placeholder>{empty}</Placeholder>;
  return children(data);
}
