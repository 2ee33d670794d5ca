import { expect, test } from "vitest";

import { readJobFile } from "./jobText";

test("a file from Windows reads as the editor will show it", async () => {
  expect(await readJobFile(new File(["\ufeffa: µ\r\nb: 2"], "job.yaml"))).toBe("a: µ\nb: 2");
});

test("a data file is refused by name", async () => {
  const binary = new File([new Uint8Array([0x72, 0xff, 0xfe])], "small.root");
  const large = new File([new Uint8Array(1_000_001)], "large.root");
  await expect(readJobFile(binary)).rejects.toThrow("small.root is not UTF-8");
  await expect(readJobFile(large)).rejects.toThrow("large.root is over 1 MB");
});
