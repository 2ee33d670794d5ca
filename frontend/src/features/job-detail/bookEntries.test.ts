import { expect, test } from "vitest";

import { bookEntries } from "./bookEntries";

test("whatever was resumed, skipped or filled is named", () => {
  const report = {
    events: { resumed: 1200 },
    inputs: {
      skipped: [
        { file: "b.root", cause: "'b.root' has no tree" },
        { file: "c.root", cause: "corrupt", entries: [0, 10] },
      ],
      filled: [{ column: "HLT_Mu", value: false, file_count: 1 }],
    },
    lumis: { "1": [[1, 3]], "2": [[5, 5]] },
    side_objects: { names: ["Runs"], cover_more_than_read: true },
  };
  expect(bookEntries(report)).toEqual([
    ["Resumed", "1,200 events from an earlier attempt"],
    ["Skipped", "'b.root' has no tree"],
    ["Skipped", "c.root: entries 0 to 9: corrupt"],
    ["Filled", "HLT_Mu = false in 1 file"],
    ["Lumis", "4 in 2 runs"],
    ["Side objects", "Runs; they cover more than was read"],
  ]);
});

test.each([
  [1234.567, 12.34, "1,235 ± 12"],
  [0.0123456, 0.000234, "0.01235 ± 0.00023"],
  [52.5, 0, "52.5"],
])("a cross-section of %d ± %d pb has the digits that its error allows", (value, error, shown) => {
  const report = { cross_section: { value_pb: value, error_pb: error, events: 2000 } };
  expect(bookEntries(report)).toEqual([["Cross-section", `${shown} pb from 2,000 events`]]);
});

test("workers that were replaced for their memory are counted", () => {
  expect(bookEntries({ memory: { worker_replacements: 3 } })).toEqual([
    ["Replaced", "3 workers over max_private_memory"],
  ]);
  expect(bookEntries({ memory: { worker_replacements: 0 } })).toEqual([]);
});

test("a long list is cut short, and says so", () => {
  const skipped = Array.from({ length: 25 }, () => ({ file: "a.root", cause: "gone" }));
  const entries = bookEntries({ inputs: { skipped } });
  expect(entries).toHaveLength(21);
  expect(entries.at(-1)).toEqual(["Skipped", "and 5 more: see report.json"]);
});

test("a plain job, or one with no report, has no entries", () => {
  expect(bookEntries({ events: { resumed: 0, skipped: [] }, lumis: {} })).toEqual([]);
  expect(bookEntries(null)).toEqual([]);
});
