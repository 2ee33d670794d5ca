import { expect, test } from "vitest";

import { isWithin, move, read, rename, set, spanOf, valueAt } from "./jobDocument";

const TEXT = `# top
name: 007
seed: 4611686018427387903
input: {events: 2e7}
steps:
  - filter: a > 1 # why
  - define: {x: 1.10}
streams:
  out:
`;

test("an edit changes its own value, and leaves comments and numbers as they were typed", () => {
  expect(set(TEXT, ["steps", 0, "filter"], "b")).toBe(TEXT.replace("a > 1", "b"));
});

test("an edit keeps the keys that the form has no field for", () => {
  const text = `input:
  files: [a.root]
  friends: [{files: ["root://host//b.root"], name: b}]
streams:
  out:
    filter: a
    format: rntuple
    thin: {Muon: {where: Muon_pt > 20, reindex: ["Jet_muonIdx*"]}}
    precision: {"*_pt": 10}
    record_source: true
execution: {reader: shared, readers: 2}
`;
  const edited = set(set(text, ["input", "files"], ["c.lhe"]), ["streams", "out", "filter"], "b");
  expect(edited).toBe(text.replace("a.root", "c.lhe").replace("filter: a", "filter: b"));
});

test.each(["!flag", "a ? b : c", "f(a, b)", "x # y", "*", "{1}", "a\nb", " a", "'q'", "[0]"])(
  "the expression %j reads back as itself, in a block and inside braces",
  (expression) => {
    for (const path of [
      ["steps", 0, "filter"],
      ["steps", 1, "define", "x"],
    ]) {
      expect(valueAt(read(set(TEXT, path, expression)).value, path)).toBe(expression);
    }
  },
);

test("a key is set below one that has no value, and in an empty file", () => {
  expect(set(TEXT, ["streams", "out", "keep"], ["a", "b*"])).toContain(
    "  out:\n    keep: [a, b*]\n",
  );
  expect(set("", ["steps", 0], { filter: "x" })).toBe("steps:\n  - filter: x\n");
});

test("a key is renamed in its place, but never to another's name", () => {
  expect(rename(TEXT, ["seed"], "x")).toBe(TEXT.replace("seed", "x"));
  expect(rename(TEXT, ["seed"], "name")).toBe(TEXT);
});

test("a step moves with its comment", () => {
  expect(move(TEXT, ["steps"], 0, 1)).toContain("1.10}\n  - filter: a > 1 # why\n");
});

test("the form says why it cannot edit a file", () => {
  expect(read("a: 1\nb: [").obstacle).toContain("Line 2");
  expect(read("a: &x 1\nb: *x").obstacle).toContain("*x");
});

test.each([
  ["line 2", "name: 007"],
  ["steps[0].filter", "a > 1"],
  ["steps[1].define.missing", "{x: 1.10}"],
  ["nowhere", undefined],
  [undefined, undefined],
])("the place %s spans %j", (place, spanned) => {
  const span = spanOf(place, TEXT);
  expect(span ? TEXT.slice(...span) : undefined).toBe(spanned);
});

test("a place is within its own ancestors only", () => {
  expect(isWithin("steps[1].define.xy", ["steps", 1])).toBe(true);
  expect(isWithin("steps[1].define.xy", ["steps", 1, "define", "x"])).toBe(false);
});

test("a list's item may be emptied, or set before the others are", () => {
  expect(set("bins: [1, 2, 3]\n", ["bins", 1], "")).toBe('bins: [1, "", 3]\n');
  expect(read(set("a: 1\n", ["bins", 2], "5")).value).toEqual({ a: "1", bins: ["", "", "5"] });
});

test("quotes stay if the user chose them, and go if YAML only needed them for a while", () => {
  expect(set('tag: "007"\n', ["tag"], "0071")).toBe('tag: "0071"\n');
  expect(set(set("x: 1\n", ["x"], "-"), ["x"], "-5")).toBe("x: -5\n");
});

test("a list keeps its layout and comments, and its first item moves with the one above it", () => {
  const text = "files:\n  # 2017B\n  - a\n  - b # bad\n";
  expect(set(text, ["files"], ["a", "bc"])).toBe(text.replace("- b", "- bc"));
  expect(set(text, ["files"], ["a", "b", "c"])).toBe(`${text}  - c\n`);
  expect(move(text, ["files"], 0, 1)).toBe("files:\n  - b # bad\n  # 2017B\n  - a\n");
});

test("JSON is edited into lines of YAML", () => {
  expect(set('{"input": {"events": 1}}', ["name"], "x")).toBe('"input":\n  "events": 1\nname: x\n');
});
