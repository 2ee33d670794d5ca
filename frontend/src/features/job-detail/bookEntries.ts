/** What a report says was resumed, skipped, filled and carried along. */

import { formatCount } from "@/ui/format";

import { field, items } from "./report";

type Entry = [name: string, value: string];

const MAX_LISTED = 20;

function text(value: unknown, key: string): string {
  const found = field(value, key) ?? "";
  return typeof found === "string" ? found : JSON.stringify(found);
}

function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function listed(name: string, list: unknown, describe: (item: unknown) => string): Entry[] {
  const all = items(list);
  const values = all.slice(0, MAX_LISTED).map(describe);
  if (all.length > MAX_LISTED) {
    values.push(`and ${formatCount(all.length - MAX_LISTED)} more: see report.json`);
  }
  return values.map((value) => [name, value]);
}

function skippedEvent(event: unknown): string {
  const [file, step] = [text(event, "file"), text(event, "step")];
  const origin = file && ` (entry ${text(event, "file_entry")} of ${file})`;
  return `Event ${text(event, "entry")}${origin}${step && ` in ${step}`}: ${text(event, "cause")}`;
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

export function bookEntries(report: unknown): Entry[] {
  const [events, inputs] = [field(report, "events"), field(report, "inputs")];
  const resumed = Number(field(events, "resumed"));
  const resumption: Entry = ["Resumed", `${counted(resumed, "event")} from an earlier attempt`];
  return [
    ...(resumed > 0 ? [resumption] : []),
    ...listed("Skipped", field(events, "skipped"), skippedEvent),
    ...listed("Skipped", field(inputs, "skipped"), skippedFile),
    ...listed("Filled", field(inputs, "filled"), fill),
    ...lumis(field(report, "lumis")),
    ...sideObjects(field(report, "side_objects")),
  ];
}
