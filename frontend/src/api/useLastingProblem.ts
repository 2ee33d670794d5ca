import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";

import type { Problem } from "./problem";

/**
 * A polled query's problem, kept until a request succeeds. A query that has no data yet clears its
 * own error at each new try, which would make a notice flicker.
 */
export function useLastingProblem({ error, isPending }: UseQueryResult): Problem | null {
  const [kept, keep] = useState(error);
  const problem = isPending ? kept : error;
  if (problem !== kept) keep(problem);
  return problem;
}
