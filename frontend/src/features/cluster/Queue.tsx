import { Anchor } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";

import { QUEUE_SHOWN, queueQuery } from "@/api/cluster";
import { useWatch } from "@/api/live";
import { useMe } from "@/api/useMe";
import { DataTable } from "@/ui/DataTable";
import { JobLink } from "@/ui/JobLink";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { WaitingReason } from "@/ui/WaitingReason";

export function Queue() {
  const isOwn = useMe().me?.role === "user";
  const query = useQuery({
    ...queueQuery,
    select: ({ items }) => items,
  });
  useWatch(query.data?.map(({ id }) => id) ?? []);
  const all = { state: "queued", sort: "submitted", trials: "yes" };
  return (
    <Panel
      title="Queue"
      description={`${isOwn ? "Your jobs" : "Those"} that have waited longest.`}
      actions={
        query.data?.length === QUEUE_SHOWN && (
          <Anchor size="sm" renderRoot={(props) => <Link to="/" search={all} {...props} />}>
            The whole queue
          </Anchor>
        )
      }
    >
      <Loaded
        query={query}
        what="the queue"
        empty={isOwn ? "None of your jobs waits." : "No job waits."}
      >
        {(jobs) => (
          <DataTable
            label="Queue"
            rows={jobs}
            keyOf={({ id }) => id}
            columns={[
              {
                name: "Job",
                kind: "text",
                cell: ({ id, name }) => <JobLink id={id}>{name}</JobLink>,
              },
              !isOwn && { name: "Owner", cell: ({ owner }) => owner },
              { name: "Cores", kind: "number", cell: ({ cores }) => cores },
              { name: "Why it waits", kind: "text", cell: (job) => <WaitingReason of={job} /> },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
