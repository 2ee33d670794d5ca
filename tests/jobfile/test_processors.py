"""Processors, payloads and Pythia's command file, from the job file to the runtime's request."""

import json

import pytest

from hepherd.domain.errors import BadJobError
from hepherd.inputs import resolve_inputs
from hepherd.jobfile import load_job

JOB = """
input:
  pythia8: {events: 1e3, command_file: top.cmnd, settings: "Beams:eCM = 13600"}
conditions:
  gains: [{runs: [101, 200], file: b.bin}, {runs: [1, 100], file: gains/a.bin}]
steps:
  - processor: smear.cpp
    parameters: {whole: 1, real: 1.0, text: "1", day: 2024-05-01, 7: [true, null, 1e3], no: {a: }}
  - {processor: fastjet, folder: gains}
streams: {all: {}}
execution: {max_private_memory: 500MB}
"""


@pytest.fixture
def job(tmp_path):
    (tmp_path / "gains").mkdir()
    for name in ("top.cmnd", "b.bin", "gains/a.bin", "smear.cpp"):
        (tmp_path / name).touch()
    (tmp_path / "job.yaml").write_text(JOB)
    return tmp_path / "job.yaml"


def test_paths_start_at_the_job_file_and_a_built_in_keeps_its_name(job, tmp_path):
    spec = load_job(job)
    assert resolve_inputs(spec).files == []
    document = spec.document()
    assert document["input"]["pythia8"] == {
        "events": 1000,
        "command_file": f"{tmp_path}/top.cmnd",
        "settings": ["Beams:eCM = 13600"],
        "folder": str(tmp_path),
    }
    assert document["conditions"]["gains"][1] == {
        "runs": [1, 100],
        "file": f"{tmp_path}/gains/a.bin",
    }
    assert [(step["processor"], step["folder"]) for step in document["steps"]] == [
        (f"{tmp_path}/smear.cpp", str(tmp_path)),
        ("fastjet", f"{tmp_path}/gains"),
    ]
    assert document["execution"]["max_private_memory"] == 500 * 10**6


def test_parameters_keep_the_types_that_they_were_written_with(job):
    assert json.dumps(load_job(job).document()["steps"][0]["parameters"]) == (
        '{"whole": 1, "real": 1.0, "text": "1", "day": "2024-05-01",'
        ' "7": [true, null, 1000.0], "no": {"a": null}}'
    )


@pytest.mark.parametrize(
    ("written", "mistyped", "place", "nearest"),
    [
        ("top.cmnd", "top.cmd", "input.pythia8.command_file", "top.cmnd"),
        ("gains/a.bin", "gain/a.bin", "conditions.gains[1].file", "gains"),
        ("smear.cpp", "smear.cc", "steps[0].processor", "smear.cpp"),
        ("folder: gains", "folder: gain", "steps[1].folder", "gains"),
    ],
)
def test_what_is_missing_is_refused_with_the_nearest(job, written, mistyped, place, nearest):
    job.write_text(JOB.replace(written, mistyped))
    with pytest.raises(BadJobError) as caught:
        resolve_inputs(load_job(job))
    assert (caught.value.code, caught.value.place) == ("missing_file", place)
    assert f"Did you mean '{nearest}'?" in caught.value.problem
