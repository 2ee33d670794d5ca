"""What a job file means, and the one message that a wrong one gets."""

import json

import pytest

from hepherd.domain.errors import BadJobError
from hepherd.domain.job_text import parse_job_text
from hepherd.domain.validation import parse_spec

SMALLEST = {"input": {"events": 1}, "streams": {"all": {}}}
FULL = b"""
version: 1
name: 2024-05-01
seed: 1e3
input: {files: data/*.root, tree: dir/Events, max_events: 1e6,
        event_id: event, missing_columns: {"HLT_*": false, b: 1, a: "1.0"}}
steps:
  - {filter: true, name: 2018}
  - define: {b: 1.5, a: "Sum(x)"}
  - histogram: {name: even, value: a, bins: [10, 0, 1e2], weight: b, title: Even}
  - histogram: {name: uneven, value: a, edges: [0, 1, 10]}
streams:
  phys:
  lite: {filter: a > 1, keep: "Muon_*", drop: [Muon_mva], compression: LZ4, max_file_size: 4 GB}
execution: {workers: 0, schedule: round_robin, compress_in: writer,
            event_timeout: 2m, checkpoint_interval: 250ms}
resources: {cores: 4, memory: 4 GiB}
"""


def _histogram(**settings):
    return {"histogram": {"name": "h", "value": "x", "bins": [1, 0, 1]} | settings}


def _filling(value):
    return {"input": {"files": "a", "missing_columns": {"a": value}}}


def _intervals(*runs):
    return {"conditions": {"c": [{"runs": interval, "file": "a"} for interval in runs]}}


def _processor(name="a.cpp", **parameters):
    return {"steps": [{"processor": name, "parameters": parameters}]}


def _refusal(sections):
    with pytest.raises(BadJobError) as caught:
        parse_spec(SMALLEST | sections)
    return caught.value


def test_defaults_are_the_documented_ones():
    spec = parse_spec(SMALLEST)
    assert (spec.seed, spec.steps, spec.streams["all"].compression) == (1, [], "zstd:5")
    execution = spec.execution
    assert (execution.workers, execution.schedule, execution.compress_in) == (
        "auto",
        "queue",
        "auto",
    )


def test_values_are_read_as_they_were_meant():
    spec = parse_job_text(FULL)
    assert (spec.name, spec.seed, spec.resources.memory) == ("2024-05-01", 1000, 4 * 2**30)
    assert (spec.input.files, spec.input.max_events) == (["data/*.root"], 10**6)
    assert (spec.steps[0].filter, spec.steps[0].name) == ("true", "2018")
    assert list(spec.steps[1].define.items()) == [("b", "1.5"), ("a", "Sum(x)")]
    assert (spec.streams["lite"].keep, spec.streams["lite"].compression) == (["Muon_*"], "lz4:4")
    assert list(spec.streams) == ["phys", "lite"]


def test_a_document_has_bytes_seconds_and_fill_values_of_the_type_written():
    document = parse_job_text(FULL).document()
    assert document["streams"]["lite"]["max_file_size"] == 4 * 10**9
    execution = document["execution"]
    assert (execution["event_timeout"], execution["checkpoint_interval"]) == (120, 0.25)
    assert json.dumps(document["input"]["missing_columns"]) == '{"HLT_*": false, "b": 1, "a": 1.0}'
    assert document["input"]["event_id"] == ["event"]


def test_by_default_nothing_is_skipped_and_checkpoints_are_kept():
    spec = parse_spec(SMALLEST)
    execution = spec.execution
    assert (execution.on_bad_event, execution.on_bad_file) == ("fail", "fail")
    assert (execution.max_bad_events, execution.checkpoint_interval) == (10, 30)
    assert (execution.event_timeout, spec.streams["all"].side_objects) == (None, True)


def test_a_document_reads_back_as_the_same_job():
    spec = parse_job_text(FULL)
    assert parse_job_text(json.dumps(spec.document()).encode()) == spec


def test_a_job_that_an_earlier_version_stored_is_the_same_job():
    """A checkpoint holds a digest of all but `execution`, so nothing else may gain a key."""
    stored = {
        "version": 1,
        "seed": 1,
        "input": {"files": ["/a.root"], "first_event": 0},
        "steps": [{"filter": "a"}, {"lumi_mask": "/m.json"}],
        "streams": {"all": {"drop": [], "compression": "zstd:5", "side_objects": True}},
        "execution": {
            "workers": "auto",
            "schedule": "queue",
            "compress_in": "auto",
            "checkpoint_interval": 30.0,
            "on_bad_event": "fail",
            "max_bad_events": 10,
            "on_bad_file": "fail",
        },
        "resources": {},
    }
    execution = stored["execution"] | {"threads": 1, "fork_after_events": 1, "reader": "auto"}
    assert parse_spec(stored).document() == stored | {"execution": execution}


@pytest.mark.parametrize("step", [_histogram(), {"processor": "fills.cpp"}])
def test_a_histogram_alone_is_output_enough(step):
    assert parse_spec({"input": {"events": 1}, "steps": [step]}).streams == {}


@pytest.mark.parametrize(
    ("sections", "place", "advice"),
    [
        ({"stream": {}}, "stream", "Did you mean 'streams'?"),
        ({"Seed": 2}, "Seed", "Did you mean 'seed'?"),
        ({"input": {"file": "a"}}, "input.file", "Did you mean 'files'?"),
        (
            {"steps": [{"filter": "a"}, {"fliter": "a"}]},
            "steps[1].fliter",
            "Did you mean 'filter'?",
        ),
        ({"steps": [{"filter": "a", "nmae": "b"}]}, "steps[0].nmae", "Did you mean 'name'?"),
        ({"steps": [_histogram(wieght="w")]}, "steps[0].histogram.wieght", "mean 'weight'?"),
        ({"steps": [{"parameters": {}, "procesor": "a"}]}, "steps[0].procesor", "'processor'?"),
        ({"streams": {"a": {"kep": "x"}}}, "streams.a.kep", "Did you mean 'keep'?"),
        ({"execution": {"zzz": 1}}, "execution.zzz", "workers, threads"),
        ({"steps": [{"filter": "max(a", "b) > 1": None}]}, "steps[0].b) > 1", "in quotes"),
    ],
)
def test_an_unknown_key_is_refused_with_the_nearest(sections, place, advice):
    error = _refusal(sections)
    assert (error.code, error.place) == ("unknown_key", place)
    assert error.message.startswith(f"{place}: unknown key")
    assert advice in error.message


@pytest.mark.parametrize(
    ("sections", "place", "said"),
    [
        ({"version": 2}, "version", "expected 1; got 2"),
        ({"seed": -1}, "seed", "got -1"),
        ({"seed": True}, "seed", "whole number"),
        ({"seed": 2**64}, "seed", "less than"),
        ({"name": "a\0b"}, "name", "NUL"),
        ({"input": None}, "input", "needs a value"),
        ({"input": "a.root"}, "input", "expected a mapping"),
        ({"input": {}}, "input", "exactly one of"),
        ({"input": {"events": 1, "files": "a"}}, "input", "exactly one of"),
        ({"input": {"events": 1, "tree": "T"}}, "input", "reads no file"),
        ({"input": {"events": 1.5}}, "input.events", "whole number; got 1.5"),
        ({"input": {"files": "a", "file_list": "b"}}, "input", "exactly one of"),
        ({"input": {"events": 1, "missing_columns": {"a": 0}}}, "input", "reads no file"),
        ({"input": {"events": 1, "first_event": -1}}, "input.first_event", "got -1"),
        (_filling("no"), "input.missing_columns.a", "true, false or a finite number"),
        (_filling(float("nan")), "input.missing_columns.a", "finite"),
        (_filling(2**64), "input.missing_columns.a", "64 bits"),
        ({"execution": {"on_bad_file": "skp"}}, "execution.on_bad_file", "mean 'skip'?"),
        ({"execution": {"event_timeout": 0}}, "execution.event_timeout", "greater than 0"),
        ({"input": {"files": []}}, "input.files", "at least 1"),
        ({"input": {"files": ["a", ["b"]]}}, "input.files[1]", "expected text"),
        ({"steps": {"filter": "a"}}, "steps", "expected a list"),
        ({"steps": ["a > 1"]}, "steps[0]", "such as 'filter:"),
        ({"steps": [{"name": "a"}]}, "steps[0]", "filter, define, histogram"),
        ({"steps": [{"filter": "a", "define": {}}]}, "steps[0]", "separate steps"),
        ({"steps": [{"filter": " "}]}, "steps[0].filter", "some text"),
        ({"steps": [{"filter": None}]}, "steps[0].filter", "needs a value"),
        ({"steps": [{"define": {"2x": "a"}}]}, "steps[0].define.2x", "no digit first"),
        ({"steps": [_histogram(bins=10)]}, "steps[0].histogram.bins", "[count, low, high]"),
        ({"steps": [_histogram(bins=[0, 0, 1])]}, "steps[0].histogram.bins[0]", "got 0"),
        (
            {"steps": [_histogram(bins=[1, 0, float("inf")])]},
            "steps[0].histogram.bins[2]",
            "finite",
        ),
        ({"steps": [_histogram(bins=[1, 1, 1])]}, "steps[0].histogram", "below high"),
        ({"steps": [_histogram(edges=[0, 1])]}, "steps[0].histogram", "either bins"),
        ({"steps": [_histogram(bins=None, edges=[0, 2, 1])]}, "steps[0].histogram", "above"),
        ({"steps": [_histogram(), _histogram()]}, "steps[1].histogram.name", "steps[0] already"),
        ({"streams": {}}, "streams", "would write nothing"),
        ({"streams": {"histograms": {}}}, "streams.histograms", "another name"),
        ({"streams": {"../up": {}}}, "streams.../up", "letters, digits"),
        ({"streams": {f"s{n}": {} for n in range(65)}}, "streams", "at most 64"),
        ({"streams": {"a": {"compression": "zsdt:1"}}}, "streams.a.compression", "mean 'zstd'?"),
        ({"streams": {"a": {"compression": "zstd:22"}}}, "streams.a.compression", "1 to 9"),
        ({"streams": {"a": {"thin": {"Muon": {}}}}}, "streams.a.thin.Muon.where", "needs a value"),
        ({"streams": {"a": {"precision": {"x": 53}}}}, "streams.a.precision.x", "52"),
        ({"execution": {"reader": "per_worker", "readers": 2}}, "execution", "shared readers"),
        ({"execution": {"workers": -1}}, "execution.workers", "auto or a whole number"),
        ({"execution": {"workers": 1025}}, "execution.workers", "0 to 1024"),
        ({"execution": {"schedule": "round-robin"}}, "execution.schedule", "mean 'round_robin'?"),
        ({"execution": {"threads": 0}}, "execution.threads", "got 0"),
        ({"execution": {"threads": 257}}, "execution.threads", "256"),
        ({"execution": {"fork_after_events": -1}}, "execution.fork_after_events", "got -1"),
        ({"execution": {"max_private_memory": "a"}}, "execution.max_private_memory", "500MB"),
        ({"input": {"events": 1, "pythia8": {"events": 1}}}, "input", "exactly one of"),
        ({"input": {"pythia8": {"events": 1}, "tree": "T"}}, "input", "pythia8 reads no file"),
        ({"input": {"pythia8": {}}}, "input.pythia8.events", "needs a value"),
        (_processor("FastJet"), "steps[0].processor", "Did you mean 'fastjet'?"),
        (_processor("smear.h"), "steps[0].processor", ".cpp .cc .cxx .C .so .py"),
        (_processor("pythia"), "steps[0].processor", "Did you mean 'pythia8'?"),
        ({"execution": {"workers": 5, "threads": 205}}, "execution", "the 1024 threads"),
        (_processor(a={"b": [1, float("inf")]}), "steps[0].parameters.a.b[1]", "finite"),
        (_processor(a=2**64), "steps[0].parameters.a", "64 bits"),
        (_processor(a="\0"), "steps[0].parameters.a", "NUL"),
        ({"steps": [{"processor": "a.py", "parameters": [1]}]}, "steps[0].parameters", "mapping"),
        (_intervals(), "conditions.c", "at least 1"),
        (_intervals(5), "conditions.c[0].runs", "[first, last]"),
        (_intervals([1, 2], [9, 3]), "conditions.c[1]", "9 comes after 3"),
        (
            _intervals([100, 200], [300, 400], [1, 100]),
            "conditions.c",
            "run 100 is in both interval 2, [1, 100], and interval 0, [100, 200]",
        ),
        ({"resources": {"memory": "lots"}}, "resources.memory", "4GiB; got 'lots'"),
    ],
)
def test_a_bad_value_is_refused_at_its_place(sections, place, said):
    error = _refusal(sections)
    assert error.place == place
    assert said in error.problem


@pytest.mark.parametrize("value", ["x" * 100_000, [[0] * 1000] * 100], ids=["text", "list"])
def test_a_huge_value_is_not_echoed(value):
    assert len(_refusal({"seed": value}).message) < 300
