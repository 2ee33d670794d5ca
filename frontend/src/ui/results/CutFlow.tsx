import { DataTable } from "@/ui/DataTable";
import { saveCsv } from "@/ui/download";
import { formatCount, formatShare } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { SmallButton } from "@/ui/SmallButton";

import { cutsOf } from "./cuts";
import type { Results } from "./report";

export function CutFlow({ results, description }: { results: Results; description?: string }) {
  const cuts = cutsOf(results);
  const [all] = cuts;
  if (!all) return null;
  const rows = [["filter", "passed"], ...cuts.map(({ name, passed }) => [name, passed])];
  return (
    <Panel
      title="Cut flow"
      description={description}
      actions={<SmallButton onClick={() => void saveCsv("cutflow", rows)}>CSV</SmallButton>}
    >
      <DataTable
        label="Cut flow"
        rows={cuts}
        columns={[
          { name: "Filter", kind: "text", cell: ({ name }) => name },
          { name: "Passed", kind: "number", cell: ({ passed }) => formatCount(passed) },
          {
            name: "Of previous",
            kind: "number",
            cell: (cut) => cut !== all && formatShare(cut.passed, cut.reached),
          },
          { name: "Of all", kind: "number", cell: ({ passed }) => formatShare(passed, all.passed) },
        ]}
      />
    </Panel>
  );
}
