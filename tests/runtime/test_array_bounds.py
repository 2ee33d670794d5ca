"""An expression never sees past its own event's array, where the next event's values lie."""

import numpy as np
import pytest

from runtime.command import job_on
from runtime.table import Table

TOO_FEW = {
    "Muon_pt[0]": "Muon_pt[0]",
    "Max(Muon_pt)": "Max of an array that is empty",
    "ROOT::VecOps::Min(Muon_pt)": "Min of an array that is empty",
    "Take(Jet_pt, RVecI{-1}).size()": "[-1] does not exist",
    "Muon_pt[Muon_pt > 1e9][0]": "Muon_pt[Muon_pt>1e9][0]",
    "auto copy = Muon_pt; return copy.back();": "copy has length 0",
}


@pytest.mark.parametrize("expression", TOO_FEW)
@pytest.mark.lengthy
def test_reading_past_an_array_is_a_bad_event(command, sample_file, expression):
    outcome = command.attempt(job_on(sample_file, {"define": {"y": expression}}))
    assert outcome.report["error"]["code"] == "bad_event"
    assert TOO_FEW[expression] in outcome.stderr


def test_checked_expressions_give_what_unchecked_ones_would(command, sample_file, sample):
    columns = {
        "largest": "VecOps::Max(Jet_pt); // of at least two",
        "second": "Take(Jet_pt, Reverse(Argsort(Jet_pt)))[1]",
        "pair": "Sum(Take(Jet_pt, {0, 1})) - Sum(Take(Jet_pt, 2))",
        "padded": "Take(Jet_pt, 8, -1).back() + Take(Jet_pt, RVecI{-1}, -2).front()",
        "first": "auto c = Combinations(Jet_pt, 2); return Jet_pt[c[0][0]];",
        "local": "float a[2] = {1, 2}; std::map<int, int> m; m[5] = 3; return a[1] + m[5];",
    }
    job = job_on(sample_file, {"filter": "nJet >= 2"}, {"define": columns})
    found = Table.read(command.run(job).out / "all.root")
    jets = sample["Jet_pt"][sample["nJet"] >= 2]
    np.testing.assert_array_equal(found["largest"], [pt.max() for pt in jets])
    np.testing.assert_array_equal(found["second"], [np.sort(pt)[-2] for pt in jets])
    np.testing.assert_array_equal(found["first"], [pt[0] for pt in jets])
    assert [set(found[name]) for name in ("pair", "padded", "local")] == [{0}, {-3}, {5}]
