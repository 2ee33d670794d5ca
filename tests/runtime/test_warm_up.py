"""What a processor builds on its first event is built once, before the fork."""

import pytest
import uproot

from runtime.command import job_on
from runtime.journal import Journal
from runtime.table import Table

EVENTS = 20_000
COUNT = {"histogram": {"name": "count", "value": "0.5", "bins": [1, 0, 1]}}


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path)


def _assert_each_counts_once(outcome, kept):
    report = outcome.report
    assert Table.read(outcome.out / "all.root")["entry"].tolist() == list(kept)
    assert report["cutflow"][-1]["passed"] == len(kept)
    assert sum(worker["events"] for worker in report["workers"]) == report["events"]["read"]
    assert report["events"]["skipped"] == []
    with uproot.open(outcome.out / "histograms.root") as file:
        assert file["count"].values().tolist() == [len(kept)]


@pytest.mark.parametrize(("execution", "warm"), [({}, 1), ({"fork_after_events": 50}, 50)])
def test_lazy_state_is_built_once_and_no_event_counts_twice(command, journal, execution, warm):
    outcome = command.run(job_on(EVENTS, journal.probe(), COUNT, execution=execution), workers=3)
    assert journal.processes("build") == journal.processes("construct")
    warm_up = outcome.report["warm_up"]
    assert (warm_up["events"], warm_up["outcome"]) == (warm, "complete")
    assert Table.read(outcome.out / "all.root")["calls"].min() == warm + 1
    _assert_each_counts_once(outcome, range(EVENTS))


def test_each_thread_s_copy_is_warmed_up(command, journal):
    command.run(job_on(EVENTS, journal.probe(), execution={"threads": 3}))
    assert len(journal.notes("construct")) == 3
    assert journal.processes("build") == journal.processes("construct")


def test_without_a_warm_up_every_worker_builds_its_own(command, journal):
    job = job_on(EVENTS, journal.probe(meet=3), execution={"fork_after_events": 0})
    outcome = command.run(job, workers=3)
    assert len(set(journal.processes("build")) - set(journal.processes("construct"))) == 3
    assert "warm_up" not in outcome.report


def test_the_warm_up_goes_on_until_a_step_behind_a_rare_filter_has_run(command, journal):
    outcome = command.run(job_on(EVENTS, {"filter": "entry_ % 300 == 299"}, journal.probe(), COUNT))
    assert journal.processes("build") == journal.processes("construct")
    warm_up = outcome.report["warm_up"]
    assert warm_up["outcome"] == "complete"
    assert 300 <= warm_up["events"] < 1000
    _assert_each_counts_once(outcome, range(299, EVENTS, 300))


def test_the_warm_up_gives_up_on_a_step_that_no_early_event_reaches(command, journal):
    events = 3_000_000
    job = job_on(events, {"filter": f"entry_ == {events - 1}"}, journal.probe(), COUNT)
    outcome = command.run(job)
    warm_up = outcome.report["warm_up"]
    assert warm_up["outcome"] == "capped"
    assert warm_up["events"] < events / 10
    _assert_each_counts_once(outcome, [events - 1])


def test_a_warm_up_longer_than_the_job_stays_within_the_job_s_events(command, journal):
    job = job_on(0, journal.probe(), COUNT, execution={"fork_after_events": 1000})
    job["input"] = {"events": EVENTS, "first_event": 100, "max_events": 5}
    outcome = command.run(job)
    assert outcome.report["warm_up"]["events"] == 5
    _assert_each_counts_once(outcome, range(100, 105))


@pytest.mark.parametrize("fault", ["crash", "throw", "hang"])
def test_a_job_whose_warm_up_fails_runs_without_one(command, journal, fault):
    execution = {"event_timeout": "1s"} if fault == "hang" else {}
    job = job_on(EVENTS, journal.probe(mode=f"{fault}_in_warm_up"), COUNT, execution=execution)
    outcome = command.run(job)
    assert outcome.report["warm_up"]["outcome"] == "failed"
    [warning] = [each for each in outcome.report["warnings"] if "warm-up failed" in each]
    assert ("SIGKILL" in warning) == (fault == "hang")
    _assert_each_counts_once(outcome, range(EVENTS))


def test_a_bad_first_event_is_skipped_like_any_other(command, journal):
    fragile = {"filter": "if (entry_ == 0) abort(); return true;"}
    outcome = command.run(job_on(100, fragile, journal.probe(), execution={"on_bad_event": "skip"}))
    assert [event["entry"] for event in outcome.report["events"]["skipped"]] == [0]
    assert Table.read(outcome.out / "all.root")["entry"].tolist() == list(range(1, 100))


def test_an_expression_that_leaves_a_thread_running_costs_only_the_warm_up(command):
    body = "static int started = (std::thread(pause).detach(), 1); return started == 1;"
    outcome = command.run(job_on(100, {"filter": body}, {"define": {"entry": "entry_"}}, COUNT))
    assert outcome.report["warm_up"]["outcome"] == "failed"
    _assert_each_counts_once(outcome, range(100))
