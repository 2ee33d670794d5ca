"""A join takes only whole, matching parts, changes none, and names its files only when complete."""

import json
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from runtime.command import Outcome, job_on, job_on_files
from runtime.parts import SplitJob, linked_copy, succeeded, telemetry
from runtime.protocol import violations
from runtime.small_files import write_file
from runtime.table import Table

SPLIT = {"split": {"tasks": 2}, "execution": {"workers": 1}}
EVENTS = 60_000


def _write(path, first, last):
    ids = np.arange(first, last)
    return write_file(path, Events={"id": ids}, Runs={"genEventSumw": [float(first)]})


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    source = _write(tmp_path_factory.mktemp("input") / "events.root", 0, EVENTS)
    count = {"histogram": {"name": "count", "value": "id", "bins": [1, 0, EVENTS]}}
    return job_on(source, count, streams={"all": {"compression": "none"}}) | SPLIT


@pytest.fixture(scope="module")
def parts(job, tmp_path_factory):
    return SplitJob(job, tmp_path_factory.mktemp("parts")).run_parts()


@pytest.fixture
def split(job, tmp_path):
    return SplitJob(job, tmp_path)


def _replace(path, change):
    changed = change(path.read_bytes())
    path.unlink()
    if changed is not None:
        path.write_bytes(changed)


def _flip(stored):
    middle = len(stored) // 2
    return stored[:middle] + bytes([stored[middle] ^ 1]) + stored[middle + 1 :]


def _snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_parts_inside_the_folder_are_left_as_they_are(split, parts, tmp_path):
    out = tmp_path / "out"
    inside = [linked_copy(part, out / ".parts" / str(n)) for n, part in enumerate(parts)]
    before = _snapshot(out / ".parts")
    joined = succeeded(split.attempt_join(inside, out))
    assert _snapshot(out / ".parts") == before
    names = {".parts", "all.root", "histograms.root", "logs", "report.json"}
    assert {path.name for path in out.iterdir()} == names
    for file in (*joined.report["streams"]["all"]["files"], joined.report["histograms"]):
        stored = (out / file["path"]).read_bytes()
        assert (file["bytes"], file["adler32"]) == (len(stored), f"{zlib.adler32(stored):08x}")
    assert telemetry(split.attempt_join(inside, out))[-1]["error"]["code"] == "output_exists"


@pytest.mark.parametrize(
    ("name", "change", "code", "said"),
    [
        ("all.root", _flip, "part_damaged", "all.root has the adler32"),
        ("all.root", lambda stored: stored[:-1], "part_damaged", "bytes"),
        ("all.root", lambda _: None, "part_damaged", "all.root is missing"),
        ("part.cbor", _flip, "part_damaged", "part.cbor"),
        ("report.json", lambda stored: stored[:99], "part_damaged", "report"),
        ("report.json", lambda _: None, "part_unfinished", "report.json"),
    ],
)
def test_a_damaged_or_unfinished_part_is_named(split, parts, tmp_path, name, change, code, said):
    second = linked_copy(parts[1], tmp_path / "second")
    _replace(second.out / name, change)
    failed = split.attempt_join([parts[0], second])
    assert said in failed.failure(code)
    assert str(second.out) in failed.failure(code)
    assert not (failed.out / ".work").exists()


def test_a_part_that_is_missing_or_given_twice_is_named(split, parts):
    assert "part 0 of 2 is missing" in split.attempt_join(parts[1:]).failure("parts_incomplete")
    twice = split.attempt_join([*parts, parts[1]])
    assert "part 1 of 2 is given twice" in twice.failure("parts_incomplete")


@pytest.mark.parametrize("change", [{"seed": 2}, {"split": {"tasks": 3}}])
def test_parts_of_another_job_are_refused(job, parts, tmp_path, change):
    SplitJob(job | change, tmp_path).attempt_join(parts).failure("part_of_another_job")


def test_a_part_past_the_last_is_refused(split):
    outcome = split.attempt(2)
    assert (outcome.exit_code, telemetry(outcome)[-1]["error"]["code"]) == (2, "bad_value")
    assert not outcome.out.exists()


def test_an_input_that_changed_or_that_only_one_part_skipped_is_named(tmp_path):
    files = [_write(tmp_path / f"{n}.root", 10 * n, 10 * n + 10) for n in range(2)]
    execution = {"workers": 1, "on_bad_file": "skip"}
    split = SplitJob(job_on_files(files) | SPLIT | {"execution": execution}, tmp_path)
    first = split.run(0)
    _write(files[1], 50, 60)
    assert str(files[1]) in split.attempt_join([first, split.run(1)]).failure("input_changed")
    files[1].write_text("gone")
    message = split.attempt_join([first, split.run(1)]).failure("input_changed")
    assert f"part 0 read '{files[1]}', which part 1 skipped" in message


def test_max_bad_events_holds_for_the_whole_job(tmp_path):
    fragile = {"filter": "if (entry_ % 5 == 3) throw 1; return true;"}
    execution = {"workers": 0, "on_bad_event": "skip", "max_bad_events": 1}
    job = job_on(10, fragile, {"define": {"entry": "entry_"}}) | SPLIT | {"execution": execution}
    split = SplitJob(job, tmp_path)
    assert "entry 8" in split.attempt_join(split.run_parts()).failure("too_many_bad_events")


def test_sigterm_ends_a_join_which_names_no_file(split, parts):
    with_sigterm_pending = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
os.kill(os.getpid(), signal.SIGTERM)
os.execv(sys.argv[1], sys.argv[1:])"""
    stopped = split.attempt_join(parts, under=[sys.executable, "-c", with_sigterm_pending])
    assert (stopped.exit_code, stopped.report["status"]) == (1, "interrupted")
    assert {path.name for path in stopped.out.iterdir()} == {"logs", "report.json"}
    succeeded(split.attempt_join(parts, stopped.out))


def _on_own_disk(size_bytes):
    """Runs a command with `out` on a private disk, then copies what it left to the real `out`."""
    script = f"""
        mkdir out kept && mount -t tmpfs -o size={size_bytes} none out || exit 99
        "$@"; code=$?
        cp -a out/. kept && umount out && rmdir out && mv kept out && exit $code"""
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]


@pytest.fixture
def own_disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mount")
    trial = subprocess.run([*_on_own_disk(4096), "true"], cwd=folder, capture_output=True)
    if trial.returncode != 0:
        pytest.skip(f"cannot mount a small disk in a user namespace: {trial.stderr.decode()}")
    return _on_own_disk


def test_a_full_disk_is_a_named_error(split, parts, own_disk):
    split.attempt_join(parts, under=own_disk(8 * EVENTS * 3 // 4)).failure("disk_full")


@pytest.fixture
def unmerged(job, tmp_path):
    return SplitJob(job | {"split": {"tasks": 2, "merge": False}}, tmp_path)


def test_without_merge_the_parts_files_are_linked_and_listed(unmerged, parts):
    joined = unmerged.join(parts)
    manifest = json.loads((joined.out / "manifest.json").read_text())
    assert violations("manifest", manifest) == []
    listed = manifest["streams"]["all"]
    assert [(file["path"], file["entries"], file["side_objects"]) for file in listed] == [
        ("all.0.root", [0, EVENTS // 2], True),
        ("all.1.root", [EVENTS // 2, EVENTS], False),
    ]
    reported = joined.report["streams"]["all"]["files"]
    for file, in_report, part in zip(listed, reported, parts, strict=True):
        path = joined.out / file["path"]
        assert path.samefile(part.out / "all.root")
        assert Table.read(path)["id"].tolist() == list(range(*file["entries"]))
        assert in_report.items() <= file.items()
        assert file["adler32"] == f"{zlib.adler32(path.read_bytes()):08x}"
    assert joined.report["histograms"]["previews"][0]["values"] == [EVENTS]
    assert joined.report["split"]["manifest"]["path"] == "manifest.json"


def test_without_merge_files_on_another_disk_are_copied(unmerged, parts, own_disk):
    joined = succeeded(unmerged.attempt_join(parts, under=own_disk(10**7)))
    for number, part in enumerate(parts):
        copy = joined.out / f"all.{number}.root"
        assert copy.read_bytes() == (part.out / "all.root").read_bytes()


def test_parts_that_an_earlier_release_stored_are_joined(tmp_path):
    """Never make `formats/parts-1` again: a new format gets a new version and a new folder."""
    stored = Path(__file__).parent / "formats" / "parts-1"
    (tmp_path / "events.root").touch()
    split = SplitJob(json.loads((stored / "job.json").read_text()), tmp_path)
    joined = split.join([Outcome(0, "", "", stored / part) for part in "01"])
    assert Table.read(joined.out / "all.root")["entry"].tolist() == [1, 2, 3, 4, 5, 6, 8, 9]
    assert Table.read(joined.out / "all.root", "Runs")["genEventSumw"].tolist() == [2.5]
    assert joined.report["histograms"]["previews"][0]["values"] == [4, 4]
    assert [event["entry"] for event in joined.report["events"]["skipped"]] == [7]
