import { expect, test } from "vitest";

import { completionsOf, wordStart } from "./completion";

const COLUMNS = ["nMuon", "Muon_ptErr", "Muon_pt", "run"].map((name) => ({
  name,
  type: "",
  title: "",
}));

test.each([
  ["Sum(muon", ["Muon_pt", "Muon_ptErr", "nMuon"]],
  ["run", []],
  ["rng_.n", []],
  ["1 + ", []],
])("after %j the columns %j are offered", (text, names) => {
  const word = text.slice(wordStart(text, text.length));
  expect(completionsOf(word, COLUMNS).map(({ name }) => name)).toEqual(names);
});
