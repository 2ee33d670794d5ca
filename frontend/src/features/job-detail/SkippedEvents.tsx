import { DataTable } from "@/ui/DataTable";
import { saveCsv } from "@/ui/download";
import { counted } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { field, items, textAt } from "@/ui/results/report";
import { SmallButton } from "@/ui/SmallButton";

const KEYS = ["entry", "file", "file_entry", "step", "cause"];

export function SkippedEvents({ report }: { report: unknown }) {
  const events = items(field(field(report, "events"), "skipped"));
  if (events.length === 0) return null;
  const rows = () => [KEYS, ...events.map((event) => KEYS.map((key) => textAt(event, key)))];
  return (
    <Panel
      title="Skipped events"
      description={`${counted(events.length, "event")}, in no stream and no histogram.`}
      actions={<SmallButton onClick={() => void saveCsv("skipped", rows())}>CSV</SmallButton>}
    >
      <DataTable
        label="Skipped events"
        first={10}
        rows={events}
        columns={[
          { name: "Entry", kind: "number", cell: (event) => textAt(event, "entry") },
          events.some((event) => textAt(event, "file")) && {
            name: "File",
            kind: "text",
            cell: (event) => `${textAt(event, "file")}, entry ${textAt(event, "file_entry")}`,
          },
          { name: "Step", kind: "text", cell: (event) => textAt(event, "step") },
          { name: "Cause", kind: "text", cell: (event) => textAt(event, "cause") },
        ]}
      />
    </Panel>
  );
}
