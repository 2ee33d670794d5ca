import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from "@tanstack/react-router";

import { JobListPage } from "@/features/job-list/JobListPage";
import { SubmitPage } from "@/features/job-submit/SubmitPage";
import { ApprovePage } from "@/features/login/ApprovePage";
import { NotFound } from "@/ui/NotFound";
import { Notice } from "@/ui/Notice";

import { Shell } from "./Shell";

const root = createRootRoute({
  component: Shell,
  notFoundComponent: () => <NotFound what="page" />,
});

const jobList = createRoute({
  getParentRoute: () => root,
  path: "/",
  validateSearch: ({ cursor }): { cursor?: string } => ({
    cursor: typeof cursor === "string" ? cursor : undefined,
  }),
  component: JobListPage,
});

const submit = createRoute({ getParentRoute: () => root, path: "/submit", component: SubmitPage });

const approve = createRoute({
  getParentRoute: () => root,
  path: "/approve",
  component: ApprovePage,
});

const job = createRoute({
  getParentRoute: () => root,
  path: "/jobs/$jobId",
  component: lazyRouteComponent(() => import("@/features/job-detail/JobPage"), "JobPage"),
});

export const router = createRouter({
  routeTree: root.addChildren([jobList, submit, approve, job]),
  defaultPreload: "intent",
  defaultErrorComponent: ({ error }) => (
    <Notice title="This page could not be shown">
      Check that the service is running, then reload. {String(error)}
    </Notice>
  ),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
