import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";

import { meQuery } from "@/api/accounts";
import type { Problem } from "@/api/problem";

/** Any request may be the first to learn that the session has ended. */
function checkLogin(problem: Problem) {
  if (problem.status === 401 && queryClient.getQueryData(meQuery.queryKey)) {
    void queryClient.invalidateQueries({ queryKey: meQuery.queryKey }, { cancelRefetch: false });
  }
}

const RETRY_MS = 2000;

// "always": the service is often on loopback, which works while offline.
export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: checkLogin }),
  mutationCache: new MutationCache({ onError: checkLogin }),
  defaultOptions: {
    queries: {
      retry: false,
      networkMode: "always",
      refetchInterval: ({ state: { error } }) => error !== null && !error.permanent && RETRY_MS,
    },
    mutations: { networkMode: "always" },
  },
});
