import { expect, test } from "vitest";

import { endingOf, jobNameFor } from "./fileNames";

test.each([
  ["/data/ttbar.root", ".root", "ttbar"],
  ["/data/run1/*.lhe.gz", ".lhe.gz", "run1"],
  ["/data/z.v2.hepmc3.zst", ".hepmc3.zst", "z.v2"],
  ["/data.root/events.gz", undefined, "events.gz"],
])("%s ends in %s, and names the job %s", (path, ending, name) => {
  expect([endingOf(path), jobNameFor(path)]).toEqual([ending, name]);
});
