import "@mantine/core/styles.layer.css";
import "./theme.css";

import { MantineProvider } from "@mantine/core";
import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";

import { meQuery } from "@/api/accounts";
import type { Problem } from "@/api/problem";

import { router } from "./router";

/** Any request may be the first to learn that the session has ended. */
function checkLogin(problem: Problem) {
  if (problem.status === 401 && queryClient.getQueryData(meQuery.queryKey)) {
    void queryClient.invalidateQueries({ queryKey: meQuery.queryKey }, { cancelRefetch: false });
  }
}

const RETRY_MS = 2000;

// "always": the service is often on loopback, which works while offline.
const queryClient = new QueryClient({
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

export function App() {
  return (
    // The theme is in theme.css: a strict Content-Security-Policy refuses injected <style> tags.
    <MantineProvider defaultColorScheme="auto" withCssVariables={false} withGlobalClasses={false}>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </MantineProvider>
  );
}
