import type { Problem } from "@/api/problem";

import { sentence } from "./format";
import { Notice } from "./Notice";

interface Props {
  problem: Problem | null;
  /** What did not happen, such as "Could not load the jobs". */
  title: string;
}

/** Says why a request failed and what to do; shows nothing while there is no problem. */
export function ProblemNotice({ problem, title }: Props) {
  if (!problem) return null;
  // An ended session brings up the login page, after which this would be stale.
  if (problem.status === 401) return null;
  if (problem.unreachable) {
    return (
      <Notice title="The service does not answer" color="yellow">
        {title}.
      </Notice>
    );
  }
  return <Notice title={title}>{sentence(problem.message)}</Notice>;
}
