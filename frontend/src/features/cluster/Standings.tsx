import { useQuery } from "@tanstack/react-query";

import { standingsQuery } from "@/api/cluster";
import { DataTable } from "@/ui/DataTable";
import { formatCount, formatIn, formatShare } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";

const HOURS = { name: "core-h", size: 3600 };

export function Standings() {
  const query = useQuery(standingsQuery);
  const shares = query.data?.reduce((sum, { share }) => sum + share, 0) ?? 0;
  return (
    <Panel
      title="Fair share"
      description="Whoever has had least for their share goes first. Past use halves each day."
    >
      <Loaded query={query} what="the standings" empty="No user may submit jobs.">
        {(standings) => (
          <DataTable
            label="Fair share"
            first={10}
            rows={standings}
            keyOf={({ name }) => name}
            columns={[
              { name: "User", kind: "text", cell: ({ name }) => name },
              { name: "Share", kind: "number", cell: ({ share }) => formatShare(share, shares) },
              {
                name: "Past use",
                kind: "number",
                cell: (each) => formatIn(HOURS, Math.round(each.usage_core_seconds / 3.6) * 3.6),
              },
              {
                name: "Cores now",
                kind: "number",
                cell: ({ booked_cores, max_cores }) =>
                  formatCount(booked_cores) +
                  (max_cores === null ? "" : ` of ${formatCount(max_cores)}`),
              },
              {
                name: "Cores waiting",
                kind: "number",
                cell: (each) => formatCount(each.waiting_cores),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
