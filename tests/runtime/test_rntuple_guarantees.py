"""What holds for TTree outputs holds for RNTuples: any workers, kills, resuming, and splits."""

import signal
import zlib

import awkward as ak
import pytest
import uproot

from runtime import rntuples
from runtime.command import job_on_files
from runtime.gate import Gate
from runtime.parts import SplitJob
from runtime.rntuples import ID, Field, Plan, arrays_of

FILE_EVENTS = 4000
LIMIT_BYTES = 120_000
FIELDS = [
    ID,
    Field("rows", "std::vector<std::vector<double>>"),
    Field("coarse", "float", storage="half"),
    Field("label", "std::string", added_at=1500),
    *rntuples.collection("Jet", "_collection0", {"pt": "float", "tag": "bool"}),
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rntuples")
    paths = [folder / f"{number}.root" for number in range(2)]
    ends = range(500, FILE_EVENTS, 500)
    rntuples.write(
        plan
        for number, path in enumerate(paths)
        for plan in (
            Plan(path, FIELDS, FILE_EVENTS, first_id=number * FILE_EVENTS, cluster_ends=ends),
            Plan(path, [ID], 1, name="Runs", first_id=number),
        )
    )
    return paths


@pytest.fixture(scope="module")
def expected(files):
    events = ak.concatenate([arrays_of(path) for path in files])
    return events[events.id % 4 != 0]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    """Every job has it, as a job's text takes room in its files."""
    made = Gate(tmp_path_factory.mktemp("gate"), FILE_EVENTS + 3000)
    made.open()
    return made


@pytest.fixture(scope="module")
def job(files, gate):
    streams = {"all": {}, "parts": {"max_file_size": LIMIT_BYTES}}
    return job_on_files(files, gate.step, {"filter": "id % 4 != 0"}) | {"streams": streams}


def layout(outcome, expected):
    """Each file's clusters, once every stream is seen to hold the expected events."""
    found = {}
    for stream in outcome.report["streams"].values():
        paths = [outcome.out / file["path"] for file in stream["files"]]
        assert ak.array_equal(ak.concatenate([arrays_of(path) for path in paths]), expected)
        runs = [arrays_of(path, "Runs").id.to_list() for path in paths]
        assert runs == [[0, 1]] + [[]] * (len(paths) - 1)
        for path, listed in zip(paths, stream["files"], strict=True):
            assert listed["adler32"] == f"{zlib.adler32(path.read_bytes()):08x}"
            with uproot.open(path) as file:
                found[path.name] = [each.num_entries for each in file["Events"].cluster_summaries]
    return found


@pytest.fixture(scope="module")
def serial(module_command, job):
    return module_command.run(job, workers=0)


def test_files_stay_within_their_limit(serial):
    sizes = [path.stat().st_size for path in serial.out.glob("parts.*.root")]
    assert len(sizes) >= 3
    assert LIMIT_BYTES / 3 < max(sizes) <= LIMIT_BYTES


def test_kills_threads_and_resuming_change_nothing(command, job, gate, serial, expected):
    gate.shut()
    with command.launch(job, "--workers", "1") as running:
        worker = gate.next_arrival(running)
        for process in (*running.called("hepherd-writer"), worker):
            process.kill()
        gate.next_arrival(running)
        running.process.send_signal(signal.SIGTERM)
        out = running.wait().out
    gate.open()
    resumed = command.resume(job | {"execution": {"threads": 2, "compress_in": "writer"}}, out)
    assert FILE_EVENTS <= resumed.report["events"]["resumed"] < 2 * FILE_EVENTS
    assert layout(resumed, expected) == layout(serial, expected)


def test_a_split_job_joins_to_the_whole_without_compressing_again(job, expected, tmp_path):
    split = SplitJob(job | {"split": {"tasks": 2}}, tmp_path)
    parts = split.run_parts()
    joined = split.join(parts)
    assert layout(joined, expected)["all.root"] == [FILE_EVENTS * 3 // 4] * 2
    whole = (joined.out / "all.root").read_bytes()
    for part in parts:
        [path] = part.out.rglob("all*.root")
        with uproot.open(path) as file:
            pages = [page for column in file["Events"].page_link_list[0] for page in column.pages]
        content = path.read_bytes()
        for place in (page.locator for page in pages):
            assert content[place.offset : place.offset + place.num_bytes] in whole
