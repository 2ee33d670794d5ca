"""Defined columns: their values, types, counters and scope."""

import numpy as np
import pytest

from runtime.command import job_on
from runtime.table import Table

STEPS = [
    {"filter": "nJet >= 1"},
    {
        "define": {
            "twice": "2 * x",
            "wide": "2.0 * x",
            "odd": "id % 2 == 1",
            "small": "static_cast<short>(-nMuon)",
            "entry": "entry_",
            "ht": "Sum(Jet_pt)",
            "hard": "Jet_pt[Jet_pt > 50]",
            "central": "abs(Jet_eta) < 1",
            "pair": "std::vector<int>{nMuon, 7}",
            "truths": "std::vector<bool>{flag, !flag}",
            "body": "int n = 0;\nfor (auto pt : Jet_pt) { n += pt > 30; }\nreturn n;",
            "commented": "nMuon // not nJet, nor return",
            "quoted": 'int(std::string("Jet_pt; return").size())',
            "_half": "x / 2",
            "_jet": "ROOT::Math::PtEtaPhiMVector(Jet_pt[0], Jet_eta[0], Jet_phi[0], 0)",
        }
    },
    {"define": {"quarter": "_half / 2", "pz": "_jet.Pz()", "count": "int(hard.size())"}},
]


@pytest.fixture(scope="module")
def written(module_command, sample_file):
    return Table.read(module_command.run(job_on(sample_file, *STEPS)).out / "all.root")


@pytest.fixture(scope="module")
def kept(sample):
    return sample.rows(sample["nJet"] >= 1)


def _lists(arrays):
    return [array.tolist() for array in arrays]


def test_a_scalar_has_the_type_and_value_of_its_expression(written, kept):
    expected = {
        "twice": 2 * kept["x"],
        "wide": 2 * kept["x"].astype(np.float64),
        "odd": kept["id"] % 2 == 1,
        "small": -kept["nMuon"].astype(np.int16),
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(written[name], values, strict=True, err_msg=name)


def test_entry_is_the_number_in_the_input_not_in_the_output(written, kept):
    np.testing.assert_array_equal(written["entry"], kept["id"])


def test_vector_operations_need_no_prefix(written, kept):
    np.testing.assert_allclose(written["ht"], [pt.sum() for pt in kept["Jet_pt"]], rtol=1e-6)
    assert _lists(written["central"]) == _lists(abs(eta) < 1 for eta in kept["Jet_eta"])


def test_a_new_array_is_written_with_its_own_counter(written, kept):
    hard = [pt[pt > 50] for pt in kept["Jet_pt"]]
    assert _lists(written["hard"]) == _lists(hard)
    assert written.columns["hard"].type_name == "float[]"
    assert written.columns["hard"].counter == "nhard"
    assert written["nhard"].tolist() == written["count"].tolist() == [len(pt) for pt in hard]


def test_a_standard_vector_is_an_array(written, kept):
    assert _lists(written["pair"]) == [[count, 7] for count in kept["nMuon"]]
    assert _lists(written["truths"]) == [[flag, not flag] for flag in kept["flag"]]


def test_a_body_may_have_several_statements(written, kept):
    assert written["body"].tolist() == [(pt > 30).sum() for pt in kept["Jet_pt"]]


def test_comments_and_strings_are_not_taken_for_code(written, kept):
    np.testing.assert_array_equal(written["commented"], kept["nMuon"])
    assert set(written["quoted"]) == {len("Jet_pt; return")}


def test_hidden_columns_serve_later_steps_and_are_never_written(written, kept):
    np.testing.assert_array_equal(written["quarter"], kept["x"] / 4)
    pz = [pt[0] * np.sinh(eta[0]) for pt, eta in zip(kept["Jet_pt"], kept["Jet_eta"], strict=True)]
    np.testing.assert_allclose(written["pz"], pz, rtol=1e-5)
    assert [name for name in written.columns if name.startswith(("_", "n_"))] == []


def test_input_columns_pass_unchanged_beside_defined_ones(written, kept):
    assert written.only(kept.columns).differences(kept) == []


def test_entries_of_one_define_see_only_earlier_steps(command):
    steps = [{"define": {"a": "1", "b": "2"}}, {"define": {"a": "b", "b": "a", "c": "10 * a + b"}}]
    written = Table.read(command.run(job_on(1, *steps)).out / "all.root")
    assert {name: written[name][0] for name in written.columns} == {"a": 2, "b": 1, "c": 12}


def test_replacing_a_column_keeps_its_type_and_counter(command, sample_file, sample):
    steps = [
        {"define": {"x": "x * 0.1", "Jet_pt": "Jet_pt * 1.1"}},
        {"filter": "x > 0.05"},
        {"define": {"seen": "Jet_pt.empty() ? 0. : Jet_pt[0]"}},
    ]
    written = Table.read(command.run(job_on(sample_file, *steps)).out / "all.root")
    x = (sample["x"].astype(float) * 0.1).astype(np.float32)
    passing = x.astype(float) > 0.05
    jet_pt = (sample.rows(passing).flat("Jet_pt").astype(float) * 1.1).astype(np.float32)
    np.testing.assert_array_equal(written["x"], x[passing], strict=True)
    np.testing.assert_array_equal(written.flat("Jet_pt"), jet_pt, strict=True)
    assert written["seen"].tolist() == [pt[0] if len(pt) else 0 for pt in written["Jet_pt"]]
    assert written.columns["Jet_pt"].counter == "nJet"
    assert set(written.columns) == {*sample.columns, "seen"}


@pytest.mark.parametrize(
    "replacement", [{"Jet_pt": "Jet_pt[Jet_pt > 50]"}, {"nJet": "nJet + 1"}], ids=str
)
def test_an_array_is_never_written_at_odds_with_its_counter(command, sample_file, replacement):
    outcome = command.attempt(job_on(sample_file, {"define": replacement}))
    assert outcome.exit_code in (1, 2)
    assert next(iter(replacement)) in outcome.stderr
    assert not (outcome.out / "all.root").exists()


def test_a_body_that_changes_its_array_does_not_change_the_column(command, sample_file, sample):
    step = {"define": {"zeroed": "auto copy = Jet_pt; for (auto& pt : copy) pt = 0; return copy;"}}
    job = job_on(sample_file, step, {"define": {"after": "Jet_pt"}})
    written = Table.read(command.run(job).out / "all.root")
    assert not written.flat("zeroed").any()
    np.testing.assert_array_equal(written.flat("after"), sample.flat("Jet_pt"))
    assert written.only(sample.columns).differences(sample) == []
