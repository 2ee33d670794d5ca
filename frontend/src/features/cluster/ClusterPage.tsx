import { useQuery } from "@tanstack/react-query";

import { type Booking, bookingsQuery, type Node, nodesQuery } from "@/api/cluster";
import { Facts } from "@/ui/Facts";
import { formatBytes, formatCount } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel, Panels } from "@/ui/Panel";

import { stateOf } from "./NodeCard";
import { Nodes } from "./Nodes";
import { Queue } from "./Queue";
import { Standings } from "./Standings";

function total<Key extends string>(rows: Record<Key, number>[], key: Key): number {
  return rows.reduce((sum, row) => sum + row[key], 0);
}

function Totals({ nodes, bookings }: { nodes: Node[]; bookings: Booking[] }) {
  const online = nodes.filter((node) => node.online);
  const ready = nodes.filter((node) => stateOf(node)[0] === "ready");
  return (
    <Panel title="In all">
      <Facts
        facts={{
          "Nodes ready": `${formatCount(ready.length)} of ${formatCount(nodes.length)}`,
          "Cores booked": `${formatCount(total(bookings, "cores"))} of ${formatCount(total(online, "cores"))}`,
          "Memory booked": `${formatBytes(total(bookings, "memory_bytes"))} of ${formatBytes(total(online, "memory_bytes"))}`,
          "Memory used": formatBytes(total(bookings, "used_memory_bytes")),
          "Tasks on nodes": formatCount(bookings.length),
        }}
      />
    </Panel>
  );
}

export function ClusterPage() {
  const [nodesRead, bookingsRead] = [useQuery(nodesQuery), useQuery(bookingsQuery)];
  return (
    <Page title="Cluster">
      <Loaded
        query={nodesRead}
        what="the nodes"
        empty="No node has joined. Start one with “hepherd node”."
      >
        {(nodes) => (
          <Loaded query={bookingsRead} what="the bookings">
            {(bookings) => (
              <>
                <Totals {...{ nodes, bookings }} />
                <Nodes {...{ nodes, bookings }} />
              </>
            )}
          </Loaded>
        )}
      </Loaded>
      <Panels>
        <Queue />
        <Standings />
      </Panels>
    </Page>
  );
}
