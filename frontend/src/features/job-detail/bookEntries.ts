/** What a report says besides its cut flow, outputs and skipped events. */

import { counted, formatCount, formatValue } from "@/ui/format";
import { field, items, textAt as text } from "@/ui/results/report";

type Entry = [name: string, value: string];

const MAX_LISTED = 20;

function listed(name: string, list: unknown, describe: (item: unknown) => string): Entry[] {
  const all = items(list);
  const values = all.slice(0, MAX_LISTED).map(describe);
  if (all.length > MAX_LISTED) {
    values.push(`and ${formatCount(all.length - MAX_LISTED)} more: see report.json`);
  }
  return values.map((value) => [name, value]);
}

function skippedFile(file: unknown): string {
  const [begin, end] = items(field(file, "entries")).map(Number);
  const part = begin === undefined || end === undefined ? "" : `entries ${begin} to ${end - 1}: `;
  const [name, cause] = [text(file, "file"), text(file, "cause")];
  return `${cause.includes(name) ? "" : `${name}: `}${part}${cause}`;
}

function fill(column: unknown): string {
  const files = counted(Number(field(column, "file_count")), "file");
  return `${text(column, "column")} = ${text(column, "value")} in ${files}`;
}

function lumis(byRun: unknown): Entry[] {
  const runs: unknown[] = Object.values(byRun ?? {});
  const count = runs
    .flatMap(items)
    .map((range) => Number(field(range, "1")) - Number(field(range, "0")) + 1)
    .reduce((sum, size) => sum + size, 0);
  return count ? [["Lumis", `${formatCount(count)} in ${counted(runs.length, "run")}`]] : [];
}

function sideObjects(side: unknown): Entry[] {
  const names = items(field(side, "names")).map(String);
  const rest = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  const excess = field(side, "cover_more_than_read") ? "; they cover more than was read" : "";
  const shown = names.slice(0, MAX_LISTED).join(", ");
  return shown ? [["Side objects", `${shown}${rest}${excess}`]] : [];
}

/** Both numbers end at the error's second digit. */
function crossSection(found: unknown): Entry[] {
  const [value, error] = [field(found, "value_pb"), Number(field(found, "error_pb"))];
  if (typeof value !== "number") return [];
  let figure = formatValue(value);
  if (error > Math.abs(value) * 1e-9) {
    const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(error)), 0), 100);
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    figure = `${value.toLocaleString("en", digits)} ± ${error.toLocaleString("en", digits)}`;
  }
  const events = counted(Number(field(found, "events")), "event");
  return [["Cross-section", `${figure} pb from ${events}`]];
}

function replacements(memory: unknown): Entry[] {
  const count = Number(field(memory, "worker_replacements"));
  return count > 0 ? [["Replaced", `${counted(count, "worker")} over max_private_memory`]] : [];
}

export function bookEntries(report: unknown): Entry[] {
  const [events, inputs] = [field(report, "events"), field(report, "inputs")];
  const resumed = Number(field(events, "resumed"));
  const resumption: Entry = ["Resumed", `${counted(resumed, "event")} from an earlier attempt`];
  return [
    ...crossSection(field(report, "cross_section")),
    ...(resumed > 0 ? [resumption] : []),
    ...listed("Skipped", field(inputs, "skipped"), skippedFile),
    ...listed("Filled", field(inputs, "filled"), fill),
    ...lumis(field(report, "lumis")),
    ...sideObjects(field(report, "side_objects")),
    ...replacements(field(report, "memory")),
  ];
}
