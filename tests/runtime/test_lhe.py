"""LHE files: all that they hold arrives, however they are saved, and damage is never silent."""

import json

import awkward as ak
import pytest

from runtime.command import job_on, job_on_files
from runtime.event_text import (
    CODECS,
    SAMPLES,
    assert_has,
    events_of,
    numbered_lhe,
    read_with_pylhe,
    texts_of,
)

SAMPLE = SAMPLES / "weights.lhe"
REAL = ["pylhe-testfile-madgraph-2.0.0-wbj.lhe", "pylhe-testfile-madgraph-2.2.1-Z-fxfx.lhe.gz"]


def _write(folder, **contents):
    for name, content in contents.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder / name for name in contents]


@pytest.mark.parametrize("name", REAL)
def test_a_real_file_gives_what_pylhe_and_the_manifest_do(command, data, name):
    [facts] = [f for f in json.loads((data / "manifest.json").read_text()) if f["name"] == name]
    streams = {"all": {}, "cut": {"filter": facts["cut"]["expression"], "keep": ["scale"]}}
    outcome = command.run(job_on(data / name, streams=streams))
    events = events_of(outcome)
    assert_has(events, read_with_pylhe(data / name))
    assert (len(events), ak.sum(events.nParticle)) == (facts["entries"], facts["particles"])
    assert ak.sum(events.weight) == pytest.approx(facts["sum_weights"])
    assert len(events_of(outcome, "cut")) == facts["cut"]["passing"]
    assert "npNLO" in events.attributes[0]
    assert "MadGraph" in texts_of(outcome, "lhe_header")[0]


@pytest.fixture(scope="module")
def sample(module_command):
    return module_command.run(job_on(SAMPLE))


def test_every_weight_and_comment_of_an_event_is_kept(sample):
    events = events_of(sample)
    assert events.weight.to_list() == [2000, -2000, 1]
    assert events.nParticle.to_list() == [4, 3, 0]
    assert (events.Particle_px[1, 2], events.Particle_lifetime[1, 2]) == (1e-101, 0.25)
    assert ak.nan_to_none(events.weight_up).to_list() == [1900, None, None]
    assert ak.nan_to_none(events.weight_downm1).to_list() == [2100, -2200, None]
    assert events.weights.to_list() == [[1, 2.5, 3], [], []]
    assert events.attributes.to_list() == ['npLO=" 2 "', "", ""]
    assert events.comments.to_list() == [
        '# between particles: </event>\n#pdf 11 -11 1. 1. 91.2 1. 1.\n<scales muf="91.2"/>',
        '<wgt id="late">7</wgt>',
        "",
    ]


def test_the_header_and_the_cross_section_are_kept(sample):
    [header], [init] = (texts_of(sample, name) for name in ("lhe_header", "lhe_init"))
    assert SAMPLE.read_text().startswith(header + init + "<event")
    [run] = map(json.loads, texts_of(sample, "lhe_cross_section"))
    assert (run["value_pb"], run["error_pb"], run["weight_strategy"]) == (2000, 5, -4)
    assert [(beam["pdg_id"], beam["energy_gev"]) for beam in run["beams"]] == [
        (11, 45.6),
        (-11, 45.6),
    ]
    assert [(process["id"], process["value_pb"]) for process in run["processes"]] == [
        (1, 1500),
        (2, 500),
    ]
    assert set(events_of(sample).crossSection) == {2000}
    assert json.loads(texts_of(sample, "weight_names")[0])["weights"] == [
        {"column": "weight_up", "name": "up", "description": "muR=2"},
        {"column": "weight_downm1", "name": "down-1", "description": "muR=0.5"},
    ]


def test_a_file_gives_the_same_however_it_is_saved_and_whatever_its_name(command, sample, tmp_path):
    text = SAMPLE.read_bytes()
    forms = {
        "crlf.root": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        "padded.gz": text.replace(b"\n", b" \t \n"),
        "unclosed": text[: text.rindex(b"</event>") + 8],
    }
    for codec, compress in CODECS.items():
        forms[codec] = compress(text)
        forms[f"{codec}-members"] = compress(text[:700]) + compress(b"") + compress(text[700:])
    forms["gzip-members"] += bytes(512)
    outcome = command.run(job_on_files(_write(tmp_path, **forms)))
    expected = ak.concatenate([events_of(sample)] * len(forms))
    assert ak.array_equal(events_of(outcome), expected, equal_nan=True)
    assert texts_of(outcome, "lhe_header") == texts_of(sample, "lhe_header")
    [warning] = outcome.report["warnings"]
    assert "unclosed' lacks its closing line" in warning


def test_the_events_of_a_group_are_marked(command, tmp_path):
    head, *events, tail = (
        numbered_lhe(range(3)).replace("<event>", "|<event>").replace("</Les", "|</Les").split("|")
    )
    groups = (
        f"<eventgroup>\n{events[0]}{events[1]}</eventgroup>\n<eventgroup>{events[2]}</eventgroup>"
    )
    outcome = command.run(job_on_files(_write(tmp_path, groups=head + groups + tail)))
    assert events_of(outcome).startsGroup.to_list() == [True, False, True]


DAMAGE = {
    1: ("27.36", "27.3x", "PUP is '27.3x'"),
    3: ("4 3 ", "5 3 ", "4 of its 5 particles"),
    5: ("4 5 ", "3 5 ", "more particles than the 3"),
    7: ("</event>", "", "</event> tag is missing"),
    9: ("<event>", "", "<event> tag is missing"),
    11: ("11.5<", "*****<", "the weight 'up' is '*****'"),
    13: (" 0 9\n", " 0\n", "SPINUP is missing"),
    15: ("</event>", "", "</event> tag is missing"),
}


def test_a_damaged_event_costs_only_itself_and_is_named(command, tmp_path):
    head, *events = numbered_lhe(range(16)).replace("<event>", "|<event>").split("|")
    for number, (good, bad, _) in DAMAGE.items():
        events[number] = events[number].replace(good, bad, 1)
    job = job_on_files(_write(tmp_path, damaged=head + "".join(events)))
    message = command.attempt(job).failure("corrupt_input")
    assert "damaged' is corrupt in its event " in message

    outcome = command.run(job | {"execution": {"on_bad_file": "skip"}})
    assert events_of(outcome).processId.to_list() == list(range(0, 16, 2))
    causes = {skip["entries"][0]: skip["cause"] for skip in outcome.report["inputs"]["skipped"]}
    assert causes.keys() == DAMAGE.keys()
    for number, (_, _, phrase) in DAMAGE.items():
        assert phrase in causes[number]


WHOLE = numbered_lhe(range(40)).encode()
BROKEN = {
    "in an event": (WHOLE[:-100], "truncated_input", "inside its event 39"),
    "in its gzip trailer": (CODECS["gzip"](WHOLE)[:-3], "truncated_input", "its gzip stream"),
    "a wrong checksum": (CODECS["gzip"](WHOLE)[:-8] + bytes([1] * 8), "corrupt_input", "checksum"),
    "two files joined": (WHOLE + WHOLE, "corrupt_input", "after 40 events"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_file_that_breaks_off_fails_the_job(command, tmp_path, kind):
    content, code, phrase = BROKEN[kind]
    message = command.attempt(job_on_files(_write(tmp_path, broken=content))).failure(code)
    assert "broken' is" in message
    assert phrase in message


def test_files_whose_header_is_bad_can_be_skipped(command, tmp_path):
    bad = {
        "cut": (WHOLE[:60], "truncated_input"),
        "wrong": (WHOLE.replace(b"45.6", b"high", 1), "corrupt_input"),
        "other": (CODECS["xz"](b"no events"), "unknown_format"),
        "empty": (b"", "unknown_format"),
    }
    contents = {name: content for name, (content, _) in bad.items()}
    files = _write(tmp_path, **contents, none=numbered_lhe(range(0)), good=WHOLE)
    outcome = command.run(job_on_files(files) | {"execution": {"on_bad_file": "skip"}})
    assert events_of(outcome).processId.to_list() == list(range(40))
    skipped = outcome.report["inputs"]["skipped"]
    assert [file["code"] for file in skipped] == [code for _, code in bad.values()]


def test_files_with_other_weights_need_a_value_for_them(command, tmp_path):
    other = numbered_lhe(range(2, 4)).replace("'up'", "'down'")
    files = _write(tmp_path, first=numbered_lhe(range(2)), second=other)
    assert "missing_columns" in command.refusal(job_on_files(files))
    events = events_of(command.run(job_on_files(files, missing_columns={"weight_*": -1})))
    assert events.weight_up.to_list() == [0.5, 1.5, -1, -1]
    assert events.weight_down.to_list() == [-1, -1, 2.5, 3.5]


def test_inspect_counts_the_events(command, tmp_path):
    [path] = _write(tmp_path, events=CODECS["zstd"](WHOLE))
    found = json.loads(command.call("inspect", path, "--json").stdout)
    [tree] = found["trees"]
    assert (found["format"], found["compression"], tree["entries"]) == ("lhe", "zstd", 40)
    types = {column["name"]: column["type"] for column in tree["columns"]}
    assert [types[name] for name in ("Particle_px", "weight_up", "comments")] == [
        "float64[nParticle]",
        "float64",
        "string",
    ]
