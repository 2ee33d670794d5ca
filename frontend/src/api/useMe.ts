import { useQuery } from "@tanstack/react-query";

import { meQuery } from "./accounts";

/** What the user may do. The service decides; this only hides what it would refuse. */
export function useMe() {
  const me = useQuery({ ...meQuery, refetchOnMount: false }).data;
  return { me, isAdmin: me?.role === "admin", canSubmit: !!me && me.role !== "viewer" };
}
