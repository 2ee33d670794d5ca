"""What the control worker removes, and what it never does."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from backend.cluster import ended, problem, report, samples, spec
from backend.served import files_in, serving, write
from sqlalchemy import text

from hepherd.alarm import Alarm
from hepherd.client import HepherdError
from hepherd.control import worker
from hepherd.control.sweeper import Sweeper
from hepherd.db import jobs
from hepherd.services import retention, submissions

DAY = 86400
REPORT = {"streams": {"all": {"files": [{"path": "all.root"}]}}}


@pytest.fixture(autouse=True)
def node(cluster):
    cluster.join()


@pytest.fixture
def finish(cluster, deployment):
    """Runs a job's next attempt, which leaves a file and a sample."""

    def finish(job_id, code=None):
        [order] = cluster.orders()
        number = order["number"]
        write(Path(order["folder"]), {"all.root": "events"})
        good = report(job_id, number, samples([0]), status="succeeded", result=REPORT)
        cluster.beat(ended(job_id, number, code) if code else good)
        return job_id

    return finish


def age(deployment, days=2):
    with deployment.database.transaction() as session:
        session.execute(text(f"UPDATE jobs SET finished_at = finished_at - interval '{days} days'"))


def sweep(deployment, keep_seconds=DAY):
    Sweeper(deployment, keep_seconds).sweep(thorough=True)


def test_an_old_job_loses_its_files_and_samples_and_says_so(api, cluster, deployment, finish):
    old, failed = finish(cluster.submit()), finish(cluster.submit(), "bad_event")
    age(deployment)
    recent, running = finish(cluster.submit()), cluster.run()
    write(deployment.attempt_folder(running, 1), {"all.root": ""})
    sweep(deployment, None)
    assert len(files_in(deployment.storage)) == 4

    sweep(deployment)
    assert {path.name for path in deployment.storage.iterdir()} == {recent, running}
    assert (bool(cluster.job(old)["purged_at"]), cluster.job(old)["report"]) == (True, REPORT)
    assert [len(cluster.listed(job_id, "samples")) for job_id in (old, recent)] == [0, 1]
    for part in ("logs", "outputs/all.root"):
        problem(api.get(f"/api/v1/jobs/{old}/{part}"), 409, "purged")
    problem(api.post(f"/api/v1/jobs/{failed}/retry"), 409, "purged")
    with serving(api) as served, pytest.raises(HepherdError, match="files were removed on"):
        served.client.download(old, deployment.storage / "out")


def test_a_job_is_kept_while_another_waits_to_read_it(api, cluster, deployment, finish):
    first = finish(cluster.submit())
    second = cluster.submit_spec(input={"job": first})
    age(deployment)
    sweep(deployment)
    assert deployment.job_folder(first).exists()
    api.post(f"/api/v1/jobs/{second}/cancel")
    sweep(deployment)
    assert not deployment.job_folder(first).exists()


def test_undelivered_results_and_the_output_folder_are_never_removed(
    api, cluster, deployment, finish, tmp_path
):
    api.app.state.deployment = replace(deployment, output_roots=(tmp_path,))
    job_id = finish(cluster.submit_spec(output={"dir": str(tmp_path / "group")}))
    finish(job_id, "delivery_failed")
    age(deployment)
    sweep(deployment)
    assert cluster.job(job_id)["purged_at"] is None

    api.post(f"/api/v1/jobs/{job_id}/retry")
    finish(job_id)
    write(tmp_path / "group", {"all.root": "events"})
    age(deployment)
    sweep(deployment)
    assert (files_in(deployment.storage), files_in(tmp_path / "group")) == ([], ["all.root"])


def test_a_job_that_a_retry_or_a_reader_has_locked_is_passed_over(cluster, deployment, finish):
    locked, other = finish(cluster.submit(), "bad_event"), finish(cluster.submit())
    age(deployment)
    with deployment.database.transaction() as session:
        jobs.find(session, locked, lock=True)
        sweep(deployment)
    assert [deployment.job_folder(job_id).exists() for job_id in (locked, other)] == [True, False]


def test_a_purge_that_was_cut_short_is_finished_by_two_workers_at_once(
    cluster, deployment, finish, monkeypatch, tmp_path
):
    outside = write(tmp_path / "outside", {"keep.root": ""})
    for job_id in [finish(cluster.submit()) for _ in range(3)]:
        folder = write(deployment.attempt_folder(job_id, 1), {f"d/{n}": "" for n in range(50)})
        (folder / "d/link").symlink_to(outside)
        (folder / "d").chmod(0o500)
    write(deployment.storage, {"abc123/no-job-of-ours": ""})
    age(deployment)

    def die(_path):
        with deployment.database.transaction() as session:
            idle = "SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'"
            assert session.scalar(text(idle)) == 0
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(retention, "remove", die)
        sweep(deployment)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(sweep, [deployment] * 2))
    assert files_in(deployment.storage) == ["abc123/no-job-of-ours"]
    assert files_in(outside) == ["keep.root"]


def test_an_upload_goes_once_no_job_names_it_and_nobody_has_sent_it(
    api, cluster, deployment, finish, monkeypatch
):
    def upload(name):
        sent = api.post("/api/v1/uploads/files", params={"name": f"{name}.py"}, content=name)
        return Path(sent.json()["path"])

    kept = {"ended", "queued", "resent", "submitting"}
    paths = {name: upload(name) for name in ("purged", "unused", *kept)}
    finish(cluster.submit(spec=spec(steps=[{"processor": str(paths["purged"])}])))
    age(deployment)
    finish(cluster.submit_spec(steps=[{"processor": str(paths["ended"])}]))
    cluster.submit_spec(steps=[{"processor": str(paths["queued"])}])
    for path in deployment.uploads_folder("admin").rglob("*"):
        os.utime(path, (0, 0))
    upload("resent")
    sweep(deployment, None)
    assert all(path.exists() for path in paths.values())

    # The sweep comes after a submission's inputs are checked, and before its job is stored.
    monkeypatch.setattr(submissions, "permitted_output", lambda *_: sweep(deployment))
    cluster.submit_spec(steps=[{"processor": str(paths["submitting"])}])
    assert {name for name, path in paths.items() if path.exists()} == kept
    folder = deployment.uploads_folder("admin")
    assert {(folder / name).read_text() for name in files_in(folder)} == kept


def test_only_success_frees_the_events_of_the_attempts_that_were_not_published(
    cluster, deployment, finish, tmp_path
):
    job_id = cluster.submit_spec(split={"tasks": 1})
    finish(job_id, "node_stopped")
    finish(job_id)
    folder, outside = deployment.job_folder(job_id), write(tmp_path / "outside", {"a.root": ""})
    kept = ["attempt-1/logs/a.log", "attempt-2/report.json"]
    write(folder, dict.fromkeys([*kept, "attempt-1/.work/0.tail", ".attempt-2.draft/x"], ""))
    (folder / "attempt-2/.work").symlink_to(outside)
    (folder / "attempt-9").symlink_to(outside)
    sweeper, before = Sweeper(deployment, None), files_in(folder)
    sweeper.sweep(thorough=True)
    assert files_in(folder) == before

    finish(job_id)
    sweeper.sweep(thorough=False)
    assert files_in(folder) == [*kept, "attempt-3/all.root"]
    assert files_in(outside) == ["a.root"]


def test_scheduling_outlasts_an_unexpected_error(cluster, deployment, monkeypatch):
    alarm, passes = Alarm(), []

    def release(_database):
        passes.append(None)
        alarm.ring()
        if len(passes) == 1:
            raise KeyError("a bug")
        alarm.stop()

    job_id = cluster.submit()
    monkeypatch.setattr(worker.chains, "release", release)
    monkeypatch.setattr(type(deployment.nudges), "listen", lambda *_: None)
    worker.run_control(deployment.database, deployment.nudges, alarm)
    assert cluster.beat() == [(job_id, 1)]


def test_the_control_command_purges_with_keep(cluster, deployment, finish, store_urls, hepherd):
    job_id = finish(cluster.submit())
    urls = dict(zip(["HEPHERD_DATABASE_URL", "HEPHERD_BROKER_URL"], store_urls, strict=True))
    command = [hepherd, "control", "--storage", deployment.storage, "--keep"]
    refused = subprocess.run([*command, "30"], env=os.environ | urls, capture_output=True)
    assert (refused.returncode, b"with its unit" in refused.stderr) == (2, True)

    with subprocess.Popen(
        [*command, "1s"], env=os.environ | urls, stderr=subprocess.PIPE
    ) as control:
        limit = threading.Timer(120, control.kill)
        limit.start()
        is_removed = any(
            f"job {job_id}: its files are removed".encode() in s for s in control.stderr
        )
        limit.cancel()
        control.terminate()
        # It logs that it stops, and Python exits with 120 if nobody reads that.
        control.communicate()
    assert (is_removed, control.returncode, files_in(deployment.storage)) == (True, 0, [])
