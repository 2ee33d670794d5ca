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
