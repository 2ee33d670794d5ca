"""How work is shared among workers, and that the output does not show it."""

import os

import pytest

from runtime.command import job_on
from runtime.table import Table


@pytest.mark.parametrize("cores", [1, 2])
def test_auto_starts_a_worker_for_each_core_granted(command, sample_file, cores):
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < cores:
        pytest.skip(f"needs {cores} cores")
    taskset = ["taskset", "--cpu-list", ",".join(map(str, allowed[:cores]))]
    assert len(command.attempt(job_on(sample_file), under=taskset).report["workers"]) == cores


def test_the_option_overrides_the_workers_of_the_job_file(command, sample_file):
    job = job_on(sample_file, execution={"workers": 5})
    assert len(command.attempt(job).report["workers"]) == 5
    assert len(command.run(job, workers=3).report["workers"]) == 3


def test_round_robin_gives_each_worker_process_a_share(command, sample_file):
    job = job_on(
        sample_file, {"define": {"pid": "getpid()"}}, execution={"schedule": "round_robin"}
    )
    outcome = command.run(job, workers=3)
    pids = Table.read(outcome.out / "all.root")["pid"].tolist()
    shares = sorted(worker["events"] for worker in outcome.report["workers"])
    assert shares == sorted(pids.count(pid) for pid in set(pids))
    assert shares[0] >= len(pids) / 6


@pytest.mark.parametrize("schedule", ["queue", "round_robin"])
def test_events_stay_in_order_when_the_first_are_the_slowest(
    command, sample_file, sample, schedule
):
    slow = {"filter": "if (id == 10) usleep(300000); return flag;"}
    outcome = command.run(job_on(sample_file, slow, execution={"schedule": schedule}), workers=4)
    assert Table.read(outcome.out / "all.root").differences(sample.rows(sample["flag"])) == []
