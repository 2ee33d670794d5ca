"""A full disk or a missing permission gives a named error, and never a short output."""

import os
import subprocess

import pytest

from runtime.command import job_on, job_on_files
from runtime.results import results
from runtime.small_files import write_file

# Root may read and write anything until it gives up its capabilities.
UNPRIVILEGED = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []

JOB = job_on(
    1_100_000,
    {"define": {"entry": "entry_", "u": "rng_.uniform()"}},
    {"histogram": {"name": "u", "value": "u", "bins": [10, 0, 1]}},
    streams={"all": {"compression": "none"}},
    execution={"checkpoint_interval": "0.05s"},
)


def _on_small_disk(size_bytes):
    """Runs a command with `out` on a private disk, then copies what it left to the real `out`."""
    script = f"""
        mkdir out kept && mount -t tmpfs -o size={size_bytes} none out || exit 99
        "$@"; code=$?
        cp -a out/. kept && umount out && rmdir out && mv kept out && exit $code"""
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]


@pytest.fixture(scope="module")
def undisturbed(module_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mount")
    trial = subprocess.run([*_on_small_disk(4096), "true"], cwd=folder, capture_output=True)
    if trial.returncode != 0:
        pytest.skip(f"cannot mount a small disk in a user namespace: {trial.stderr.decode()}")
    return module_command.run(JOB)


@pytest.mark.parametrize(("share", "workers"), [(0.01, 2), (0.6, 2), (0.6, 0), (0.9999, 2)])
def test_a_full_disk_fails_the_job_which_resumes_once_there_is_room(
    command, undisturbed, share, workers
):
    room_bytes = int(share * (undisturbed.out / "all.root").stat().st_size)
    full = command.attempt(JOB, "--workers", str(workers), under=_on_small_disk(room_bytes))
    assert str(full.out) in full.failure("disk_full")
    assert results(command.resume(JOB, full.out)) == results(undisturbed)


@pytest.mark.parametrize("out", ["locked", "locked/out"])
def test_an_unwritable_folder_is_named(command, tmp_path, out):
    (tmp_path / "locked").mkdir(0o555)
    outcome = command.attempt(JOB, out=tmp_path / out, under=UNPRIVILEGED)
    assert outcome.exit_code == 1
    assert "permission" in outcome.stderr.lower()
    assert str(tmp_path / out) in outcome.stderr
    assert list((tmp_path / "locked").iterdir()) == []


@pytest.mark.parametrize("locked", ["private/secret.root", "private"])
def test_skip_does_not_hide_a_permission_error(command, tmp_path, locked):
    names = ("open.root", "private/secret.root")
    files = [write_file(tmp_path / name, Events={"id": [1]}) for name in names]
    job = job_on_files(files) | {"execution": {"on_bad_file": "skip"}}
    (tmp_path / locked).chmod(0)
    try:
        outcome = command.attempt(job, under=UNPRIVILEGED)
    finally:
        (tmp_path / locked).chmod(0o700)
    assert "secret.root" in outcome.stderr
    if locked == "private":  # a path that cannot be followed is a fault of the job file
        assert (outcome.exit_code, "Permission denied" in outcome.stderr) == (2, True)
    else:
        assert "secret.root" in outcome.failure("permission_denied")
