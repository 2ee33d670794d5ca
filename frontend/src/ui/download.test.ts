import { expect, test } from "vitest";

import { csvOf } from "./download";

test.each(["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "=1\n2", "a;=1", "a\n=1"])(
  "no cell of %j starts a formula, whatever separates cells",
  async (text) => {
    expect(await csvOf([[text]])).not.toMatch(/(^|[,;\t\r\n])["\s]*[=+\-@]/);
  },
);

test("numbers and plain text stay as they are", async () => {
  expect(await csvOf([[-1.5, "a > -1", 'b,"c"', null]])).toBe('-1.5,a > -1,"b,""c""",');
});
