"""RNTuples in and out: real files, choices of fields, changes of format, and damage."""

import json
import re
from dataclasses import replace

import awkward as ak
import numpy as np
import pytest
import uproot
import yaml

from runtime import rntuples
from runtime.command import job_on, job_on_files
from runtime.remote_jobs import forget_credentials
from runtime.rntuples import ID, Field, Plan, arrays_of, assert_same, entries_of, joined
from runtime.web import Web

MUONS = rntuples.collection("Muon", "_collection0", {"pt": "float", "charge": "std::int32_t"})
FLAT = [
    ID,
    Field("met", "float"),
    Field("missing", "float", shows=("met", "met")),
    Field("flag", "bool"),
    Field("label", "std::string"),
    Field("grid", "std::array<std::array<std::int16_t,3>,2>"),
    Field("hits", "std::vector<double>"),
    Field("coarse", "float", storage="quantised"),
    Field("vertex", "record", [Field("x", "float"), Field("tracks", "ROOT::RVec<std::uint8_t>")]),
    *MUONS,
]
NESTED = [
    Field("words", "std::vector<std::string>"),
    Field("rows", "std::vector<std::vector<float>>"),
    Field("either", "std::variant<std::int32_t,std::string>"),
]
# uproot cannot read these, even as ROOT writes them.
RARE = [
    Field("named", "streamed"),
    Field("line", "TAttLine"),
    Field("lines", "std::vector<TAttLine>"),
    Field("deep", "std::variant<std::optional<float>,std::variant<std::string,bool>>"),
    Field("nothing", "record"),
    Field("turns", "std::vector<float>", storage="alternating"),
]
SOME = ["run", "event", "Flag_*", "nJet", "Jet_*", "nMuon", "Muon_*", "nPSWeight", "PSWeight"]
RUNS = [ID, Field("sums", "std::vector<double>"), Field("late", "std::string", added_at=2)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rntuples")
    first, second, third = (folder / f"{name}.root" for name in "abc")
    renumbered = rntuples.collection(
        "Muon", "_collection3", {"pt": "float", "charge": "std::int32_t"}
    )
    older = rntuples.collection("Muon", "_collection1", {"pt": "float"})
    others = [field for field in FLAT if field not in MUONS]
    rntuples.write(
        [
            Plan(first, FLAT + NESTED, 60, cluster_ends=[25]),
            # More clusters than an output lists in one group.
            Plan(first, RUNS, 140, name="meta/Runs", cluster_ends=range(1, 140)),
            Plan(second, FLAT + NESTED, 0),
            Plan(second, RUNS, 4, name="meta/Runs", first_id=140, compression=101, checksums=False),
            Plan(third, renumbered + NESTED + others, 40, first_id=60),
            Plan(third, [ID], 2, name="meta/Runs", first_id=144),
            Plan(folder / "rare.root", [ID, *RARE], 50, name="in/Rare", cluster_ends=[9, 20, 31]),
            Plan(folder / "double.root", [ID, replace(FLAT[1], type="double")], 5),
            Plan(folder / "older.root", [ID, *older], 5),
            Plan(folder / "plain.root", [ID, FLAT[1]], 200, compression=0),
        ]
    )
    return folder


@pytest.fixture(scope="module")
def chain(folder):
    return [folder / f"{name}.root" for name in "abc"]


@pytest.fixture(scope="module")
def events(chain):
    names = [field.name for field in FLAT + NESTED if field.name != "_collection0"]
    return ak.concatenate([arrays_of(path)[names] for path in (chain[0], chain[2])])


def lists(arrays):
    return {name: arrays[name].to_list() for name in arrays.fields}


@pytest.fixture(scope="module")
def real_skims(module_command, data):
    skims = []
    for file in json.loads((data / "manifest.json").read_text()):
        if file["format"] != "RNTuple":
            continue
        job = job_on_files([data / file["name"]], {"filter": file["cut"]["expression"]})
        job["input"]["tree"] = file["tree"]
        outcome = module_command.run(job)
        with uproot.open(data / file["name"]) as source:
            values = source[file["tree"]][file["cut"]["branch"]].array().to_numpy()
        kept = np.flatnonzero(values > file["cut"]["threshold"])
        assert outcome.report["events"]["read"] == file["entries"]
        assert outcome.report["streams"]["all"]["events"] == len(kept) == file["cut"]["passing"]
        with uproot.open(data / file["name"]) as source:
            names = source.keys(filter_classname="ROOT::RNTuple", cycle=False)
        for name in names:
            entries = kept if name == file["tree"] else range(file["trees_in_file"][name])
            skims.append((data / file["name"], outcome.out / "all.root", name, entries))
    assert len(skims) == 6  # PHYSLITE has three beside its events
    return skims


def test_uproot_reads_skims_of_real_files_as_their_inputs(real_skims):
    for source, skim, name, entries in real_skims:
        found, expected = arrays_of(skim, name), arrays_of(source, name)[entries]
        assert found.type == expected.type
        assert ak.array_equal(found, expected, equal_nan=True), (source, name)


@pytest.fixture(scope="module")
def converted(module_command, data):
    """A NanoAOD, and some of its branches as an RNTuple."""
    job = job_on(data / "nano_dy.root", streams={"all": {"format": "rntuple", "keep": SOME}})
    return data / "nano_dy.root", module_command.run(job).out / "all.root"


@pytest.fixture(scope="module")
def real_by_root(real_skims, converted):
    places = [(path, name) for *paths, name, _ in real_skims for path in paths]
    return rntuples.read_by_root([*places, (converted[1], "Events")])


def test_root_reads_skims_of_real_files_as_their_inputs(real_skims, real_by_root):
    for source, skim, name, entries in real_skims:
        assert_same(real_by_root[skim, name], entries_of(real_by_root[source, name], entries))


def test_root_reads_a_converted_tree(converted, real_by_root):
    fields = real_by_root[converted[1], "Events"]
    assert (
        fields["Jet_pt"][0]
        == "Jet_pt: ROOT::VecOps::RVec<float> 'pt' {_0: float 'counted by nJet'}"
    )
    with uproot.open(converted[0]) as file:
        assert {name: len(field[1]) for name, field in fields.items()} == dict.fromkeys(
            file["Events"].keys(filter_name=SOME), file["Events"].num_entries
        )


@pytest.fixture(scope="module")
def outcome(module_command, chain):
    defined = {
        "twice": "Muon_pt * 2",
        "letters": "int(label.size() + nMuon + vertex.tracks.size() + (missing != met))",
        "coarse": "coarse / 3",
    }
    streams = {
        "all": {},
        "chosen": {"keep": ["id", "Muon_pt", "vertex.x"]},
        "counter": {"keep": ["nMuon"]},
        "thin": {
            "keep": ["id", "Muon_*", "hits"],
            "thin": {"Muon": {"where": "Muon_pt > 0"}, "hits": {"where": "hits < 0"}},
        },
        "rounded": {"keep": ["met", "Muon_pt"], "precision": {"*": 4}, "record_source": True},
        "tree": {"format": "ttree", "drop": [field.name for field in NESTED]},
    }
    job = job_on_files(chain, {"filter": "id % 3 != 0"}, {"define": defined})
    return module_command.run(job | {"streams": streams})


@pytest.fixture(scope="module")
def kept(events):
    return events[events.id % 3 != 0]


@pytest.fixture(scope="module")
def rare_skim(module_command, folder):
    return module_command.run(job_on(folder / "rare.root", {"filter": "id % 3 != 0"})).out


@pytest.fixture(scope="module")
def by_root(outcome, chain, folder, rare_skim):
    """Everything that tests below have ROOT read, as it takes seconds to start."""
    streams = ("all", "chosen", "counter", "thin", "rounded")
    return rntuples.read_by_root(
        [
            *((outcome.out / f"{stream}.root", "Events") for stream in streams),
            *((path, "meta/Runs") for path in (*chain, outcome.out / "all.root")),
            (outcome.out / "all.root", "meta/Runs_2"),
            *((path, "in/Rare") for path in (folder / "rare.root", rare_skim / "all.root")),
        ]
    )


def declared(by_root, outcome, stream):
    return {name: field[0] for name, field in by_root[outcome.out / stream, "Events"].items()}


def test_classes_streamed_objects_and_changing_representations_are_copied(
    by_root, folder, rare_skim
):
    expected = entries_of(by_root[folder / "rare.root", "in/Rare"], [n for n in range(50) if n % 3])
    assert_same(by_root[rare_skim / "all.root", "in/Rare"], expected)


def test_files_may_differ_in_the_order_of_fields_and_the_names_of_collections(outcome, kept):
    names = [name for name in kept.fields if name != "coarse"]
    assert lists(arrays_of(outcome.out / "all.root")[names]) == lists(kept[names])


def test_defined_columns_become_fields(outcome, kept, by_root):
    written = arrays_of(outcome.out / "all.root")
    assert ak.array_equal(written.twice, kept.Muon_pt * 2)
    lengths = ak.num(kept.label) + kept.nMuon + ak.num(kept.vertex.tracks)
    assert written.letters.to_list() == lengths.to_list()
    assert declared(by_root, outcome, "all.root")["letters"] == "letters: std::int32_t"


def test_new_values_in_a_field_of_low_precision_are_not_rounded(outcome, kept):
    """ROOT and uproot round a quantised number differently, but by far less than its step."""
    written = arrays_of(outcome.out / "all.root").coarse
    np.testing.assert_allclose(written, kept.coarse / 3, atol=1e-4)


def test_a_kept_projection_brings_its_source_and_its_counter(outcome, kept, by_root):
    assert lists(arrays_of(outcome.out / "chosen.root")) == {
        "id": kept.id.to_list(),
        "vertex": kept.vertex[["x"]].to_list(),
        "_collection0": ak.zip({"Muon_pt": kept.Muon_pt}).to_list(),
        "Muon_pt": kept.Muon_pt.to_list(),
        "nMuon": kept.nMuon.to_list(),
    }
    fields = declared(by_root, outcome, "chosen.root")
    assert "from _collection0._0.Muon_pt" in fields["Muon_pt"]
    assert "RNTupleCardinality<std::uint32_t> from _collection0" in fields["nMuon"]


def test_a_counter_without_its_arrays_becomes_a_number(outcome, kept, by_root):
    assert lists(arrays_of(outcome.out / "counter.root")) == {"nMuon": kept.nMuon.to_list()}
    assert declared(by_root, outcome, "counter.root") == {
        "nMuon": "nMuon: std::uint32_t 'About nMuon'"
    }


def test_thinning_keeps_the_fields_and_their_projections(outcome, kept, by_root):
    written, stays = arrays_of(outcome.out / "thin.root"), kept.Muon_pt > 0
    assert ak.array_equal(written.Muon_pt, kept.Muon_pt[stays])
    assert ak.array_equal(written.Muon_charge, kept.Muon_charge[stays])
    assert written.nMuon.to_list() == ak.sum(stays, axis=1).to_list()
    assert ak.array_equal(written.hits, kept.hits[kept.hits < 0])
    whole = declared(by_root, outcome, "all.root")
    names = ["id", "hits", *(field.name for field in MUONS)]
    assert declared(by_root, outcome, "thin.root") == {name: whole[name] for name in names}


def test_precision_is_cut_and_sources_are_recorded(outcome, kept, chain):
    written = arrays_of(outcome.out / "rounded.root")
    for name in ("met", "Muon_pt"):
        rounded = ak.ravel(written[name]).to_numpy()
        np.testing.assert_allclose(rounded, ak.ravel(kept[name]).to_numpy(), rtol=2**-5)
        assert not np.any(rounded.view(np.uint32) % 2**19)
    sources = [(str(chain[0]), n) if n < 60 else (str(chain[2]), n - 60) for n in kept.id.to_list()]
    assert ak.zip([written.source_file, written.source_entry]).to_list() == sources


def test_numbers_arrays_and_strings_become_branches(outcome, kept):
    with uproot.open(outcome.out / "tree.root") as file:
        tree = file["Events"]
        for name in ("id", "met", "flag", "label", "grid", "hits", "Muon_pt"):
            assert ak.array_equal(tree[name].array(), kept[name]), name
        for member in kept.vertex.fields:
            assert ak.array_equal(tree[f"vertex.{member}"].array(), kept.vertex[member])
        assert tree["nMuon"].typename == "uint32_t"
        assert tree["Muon_pt"].count_branch.name == "nMuon"
        assert tree["met"].title == "About met"


def test_rntuples_beside_the_events_are_joined_by_schema(outcome, chain, by_root):
    runs = [by_root[path, "meta/Runs"] for path in chain]
    assert_same(by_root[outcome.out / "all.root", "meta/Runs"], joined(runs[:2]))
    assert_same(by_root[outcome.out / "all.root", "meta/Runs_2"], runs[2])
    expected = joined([rntuples.read_by_uproot(path, "meta/Runs") for path in chain[:2]])
    assert_same(rntuples.read_by_uproot(outcome.out / "tree.root", "meta/Runs"), expected)
    assert any("Runs_2" in warning for warning in outcome.report["warnings"])


def test_what_no_tree_can_hold_is_refused_with_the_line_that_helps(command, chain):
    message = command.refusal(job_on(chain[0], streams={"all": {"format": "ttree"}}))
    line = re.search(r"drop: \[.*?]", " ".join(message.split()))
    assert yaml.safe_load(line[0]) == {"drop": [field.name for field in NESTED]}


def test_a_field_of_two_types_is_refused(command, folder):
    job = job_on_files([folder / "plain.root", folder / "double.root"])
    assert re.search(r"'met' is float32 .* but float64", " ".join(command.refusal(job).split()))


def test_stand_ins_fill_members_and_fields_that_could_not_hold_them(command, folder, chain, events):
    job = job_on_files([folder / "older.root", chain[0]])
    job["input"]["missing_columns"] = {"coarse": -999, "Muon_charge": 7}
    job["streams"] = {"all": {"keep": ["coarse", "Muon_*"]}}
    written = arrays_of(command.run(job).out / "all.root")
    assert written.coarse[:5].to_list() == [-999] * 5
    np.testing.assert_allclose(written.coarse[5:], events.coarse[:60], atol=1e-4)
    counts = arrays_of(folder / "older.root").nMuon.to_list()
    charges = [[7] * count for count in counts] + events.Muon_charge[:60].to_list()
    assert written.Muon_charge.to_list() == charges


def test_a_tree_becomes_an_rntuple_and_the_same_tree_again(command, converted):
    source, there = converted
    back = command.run(job_on(there, streams={"all": {"format": "ttree"}})).out / "all.root"
    with uproot.open(source) as file, uproot.open(back) as again:
        tree, copy = file["Events"], again["Events"]
        assert list(copy.typenames().items()) == list(tree.typenames(filter_name=SOME).items())
        assert [b.name for b in copy.branches if tree[b.name].title not in ("", b.title)] == []
        assert copy["Jet_pt"].count_branch.name == "nJet"
        expected = tree.arrays(filter_name=SOME)
        assert ak.array_equal(copy.arrays(), expected, equal_nan=True)
    assert ak.array_equal(arrays_of(there), expected, equal_nan=True)


def test_a_trees_vectors_and_strings_become_fields_and_the_rest_is_refused(command, data):
    source, name = data / "pduneana.root", "pduneana/beamana"
    job = job_on_files([source], tree=name) | {"streams": {"all": {"format": "rntuple"}}}
    with uproot.open(source) as file:
        tree = file[name]
        nested = [b.name for b in tree.branches if re.match(r"std::vector<std::[vs]", b.typename)]
        expected = tree.arrays(filter_branch=lambda branch: branch.name not in nested)
    assert f"'{nested[0]}' holds" in command.refusal(job)
    job["streams"]["all"]["drop"] = nested
    written = arrays_of(command.run(job).out / "all.root", name)
    assert ak.array_equal(written, expected, equal_nan=True)


def test_a_server_is_asked_only_for_the_pages_in_use_and_for_many_at_once(
    command, data, monkeypatch, tmp_path
):
    forget_credentials(monkeypatch, tmp_path)
    [source] = data.glob("*physlite-rntuple*")
    streams = {"all": {"keep": ["AnalysisMuonsAuxDyn:*"], "side_objects": False}}
    with Web(data) as server:
        job = job_on_files([f"{server.url}/{source.name}"], tree="EventData")
        written = arrays_of(command.run(job | {"streams": streams}).out / "all.root", "EventData")
    with uproot.open(source) as file:
        expected = file["EventData"].arrays(filter_name="AnalysisMuonsAuxDyn:*")
    assert ak.array_equal(written, expected, equal_nan=True)
    assert server.sent_bytes < source.stat().st_size / 2
    assert len(server.requests) < len(written.fields) / 2


def damaged(source, copy, position):
    content = bytearray(source.read_bytes())
    content[position] ^= 0x10
    copy.write_bytes(content)
    return copy


def test_a_damaged_page_costs_only_its_entries(command, folder, tmp_path):
    source = folder / "plain.root"
    with uproot.open(source) as file:
        page = file["Events"].page_link_list[0][1].pages[1]
    assert page.num_elements == 64
    job = job_on(damaged(source, tmp_path / "bad.root", page.locator.offset))
    message = command.attempt(job).failure("corrupt_input")
    assert "'met' for its entries 64 to 127 does not match its checksum" in message

    job["execution"] = {"on_bad_file": "skip"}
    written = arrays_of(command.run(job).out / "all.root")
    assert ak.array_equal(written, arrays_of(source)[[*range(64), *range(128, 200)]])


def test_files_with_damaged_descriptions_or_side_pages_are_bad_files(command, chain, tmp_path):
    with uproot.open(chain[0]) as file:
        ntuple = file["Events"]
        positions = [
            ntuple.member("fSeekHeader") + 40,
            ntuple.member("fSeekFooter") + 40,
            ntuple.footer.cluster_group_records[0].page_list_link.locator.offset + 40,
            file["meta/Runs"].page_link_list[0][0].pages[0].locator.offset,
        ]
    bad = [damaged(chain[0], tmp_path / f"{at}.root", at) for at in positions]
    job = job_on_files([*bad, chain[2]]) | {"execution": {"on_bad_file": "skip"}}
    report = command.run(job).report
    assert [file["code"] for file in report["inputs"]["skipped"]] == ["corrupt_input"] * len(bad)
    assert report["events"]["read"] == 40
