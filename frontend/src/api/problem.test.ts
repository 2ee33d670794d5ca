import { expect, test } from "vitest";

import { readProblem } from "./problem";

test("a mistake's place is given once, apart from its message", () => {
  const problem = readProblem(422, { detail: "steps[0]: unknown key.", place: "steps[0]" });
  expect([problem.place, problem.message]).toEqual(["steps[0]", "unknown key."]);
});

test("a message that does not start with its place is kept whole", () => {
  expect(readProblem(422, { detail: "too deep.", place: "line 4" }).message).toBe("too deep.");
});

test.each(["<html>Bad Gateway</html>", undefined, null, { detail: [1] }])(
  "a body that is no problem document (%j) still names the status",
  (body) => {
    const problem = readProblem(502, body);
    expect(problem.message).toContain("502");
    expect(problem.unreachable).toBe(true);
  },
);
