import { Text } from "@mantine/core";

import { isCommand, type JobDetail } from "@/api/jobs";
import { DataTable } from "@/ui/DataTable";
import { saveCsv } from "@/ui/download";
import { formatBytes, formatCount, formatDuration, formatRate } from "@/ui/format";
import { Panel } from "@/ui/Panel";
import { cutsOf } from "@/ui/results/cuts";
import { filesOf, numberAt, resultsOf } from "@/ui/results/report";
import { SmallButton } from "@/ui/SmallButton";

import type { Compared } from "./compared";

interface Figure {
  name: string;
  unit?: string;
  of: (job: JobDetail) => number | null | undefined;
  format: (value: number) => string;
}

function runSeconds({ started_at, finished_at }: JobDetail) {
  return started_at && finished_at
    ? (Date.parse(finished_at) - Date.parse(started_at)) / 1000
    : null;
}

/** Of its last attempt, once that had started up. */
function rate({ report, events_per_second }: JobDetail) {
  const at = (...keys: string[]) => numberAt(report, ...keys) ?? NaN;
  const seconds = at("time", "wall_seconds") - at("time", "initialise_seconds");
  return seconds > 0
    ? (at("events", "read") - at("events", "resumed")) / seconds
    : events_per_second;
}

function outputBytes({ report }: JobDetail) {
  const files = filesOf(report);
  return files.length > 0 ? files.reduce((sum, { bytes }) => sum + bytes, 0) : null;
}

const FIGURES: Figure[] = [
  { name: "Events", of: (job) => (isCommand(job) ? null : job.events_done), format: formatCount },
  {
    name: "Cores, of all tasks",
    of: (job) => job.cores * (numberAt(job.spec, "split", "tasks") ?? 1),
    format: formatCount,
  },
  { name: "Run time", unit: "s", of: runSeconds, format: formatDuration },
  { name: "Rate after start-up", unit: "events/s", of: rate, format: formatRate },
  {
    name: "CPU time",
    unit: "s",
    of: (job) => numberAt(job.report, "time", "cpu_seconds"),
    format: formatDuration,
  },
  {
    name: "Peak memory (PSS)",
    unit: "bytes",
    of: (job) => numberAt(job.report, "memory", "peak_pss_bytes"),
    format: formatBytes,
  },
  { name: "Output", unit: "bytes", of: outputBytes, format: formatBytes },
];

/** By name; a job's second cut of one name meets the others' second. */
function passedByCut({ report }: JobDetail): Map<string, number> {
  const found = new Map<string, number>();
  for (const { name, passed } of cutsOf(resultsOf(report)).slice(1)) {
    let key = `Passed: ${name}`;
    while (found.has(key)) key += " (again)";
    found.set(key, passed);
  }
  return found;
}

function Value({ figure, job, first }: { figure: Figure; job: JobDetail; first?: JobDetail }) {
  const [value, base] = [figure.of(job), first && first !== job ? figure.of(first) : null];
  if (typeof value !== "number") return "–";
  return (
    <>
      {figure.format(value)}
      {!!base && (
        <Text span inherit c="dimmed">
          {value === base ? " (same)" : ` (${(value / base).toPrecision(3)}×)`}
        </Text>
      )}
    </>
  );
}

export function Figures({ jobs }: { jobs: Compared[] }) {
  const cuts = new Map(jobs.map(({ job }) => [job, passedByCut(job)]));
  const names = new Set([...cuts.values()].flatMap((passed) => [...passed.keys()]));
  const figures = [
    ...FIGURES,
    ...[...names].map((name): Figure => ({
      name,
      of: (job) => cuts.get(job)?.get(name),
      format: formatCount,
    })),
  ];
  const rows = () => [
    ["figure", "unit", ...jobs.map(({ name }) => name)],
    ...figures.map(({ name, unit, of }) => [
      name,
      unit ?? null,
      ...jobs.map(({ job }) => of(job) ?? null),
    ]),
  ];
  return (
    <Panel
      title="Figures"
      description="In brackets, against the first job."
      actions={<SmallButton onClick={() => void saveCsv("comparison", rows())}>CSV</SmallButton>}
    >
      <DataTable
        label="Figures"
        rows={figures}
        columns={[
          { name: "Figure", kind: "text", cell: ({ name }) => name },
          ...jobs.map(({ job, name }) => ({
            name,
            header: name.length > 30 ? `${name.slice(0, 30)}…` : name,
            kind: "number" as const,
            cell: (figure: Figure) => <Value figure={figure} job={job} first={jobs[0]?.job} />,
          })),
        ]}
      />
    </Panel>
  );
}
