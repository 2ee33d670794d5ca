"""A job's timeline, its results so far, and the search of its logs."""

import pytest
from backend.cluster import problem, report, samples
from backend.served import write

from hepherd.db.tables import SampleRow
from hepherd.domain.previews import Preview
from hepherd.domain.telemetry import Finished
from hepherd.node import progress
from hepherd.services import logs


def with_workers(serials, slots):
    def worker(slot, serial):
        memory = {"private_bytes": slot, "shared_bytes": 100 + slot, "pss_bytes": 0}
        return {"worker": slot, "events": serial, "cpu_seconds": 0.5, **memory}

    return {
        key: sample | {"workers": [worker(slot, int(key)) for slot in slots]}
        for key, sample in samples(serials).items()
    }


@pytest.fixture
def job_id(cluster):
    cluster.join()
    return cluster.run()


def test_samples_of_both_stored_versions_make_one_timeline(api, cluster, deployment, job_id):
    old, new = with_workers([0], [0, 1]), with_workers([1], [1, 2, 3])
    with deployment.database.transaction() as session:
        session.add(SampleRow(job_id=job_id, attempt=1, serial=0, content=old["0"]))
    cluster.beat(report(job_id, samples=new))
    listed = cluster.listed(job_id, "samples")
    assert [sample["workers"] for sample in listed] == [old["0"]["workers"], new["1"]["workers"]]
    timeline = api.get(f"/api/v1/jobs/{job_id}/timeline").json()
    assert (timeline["shared_bytes"], timeline["saved_bytes"]) == ([101, 103], [100, 203])
    assert [each["events"] for each in timeline["workers"]] == [
        [0, None],
        [0, 1],
        [None, 1],
        [None, 1],
    ]


def test_a_wide_job_s_timeline_has_fewer_times_but_both_ends(api, cluster, job_id):
    cluster.beat(report(job_id, samples=with_workers(range(100), range(1000))))
    assert api.get(f"/api/v1/jobs/{job_id}/timeline").json()["seconds"] == [*range(0, 99, 7), 99]


def test_a_preview_stays_until_the_report_takes_its_place(api, cluster, job_id):
    sums = {
        "values": [2, None],
        "variances": [2, None],
        "underflow": 0,
        "merged_bins": 1,
        "overflow": 1,
    }
    histogram = {"name": "h", "title": "\0", "x_label": "x", "edges": [0, 1, 2], **sums}
    preview = {"type": "preview", "events_read": 3, "cutflow": [], "histograms": [histogram]}
    cluster.beat(report(job_id) | {"preview": preview})
    cluster.beat(report(job_id))
    assert api.get(f"/api/v1/jobs/{job_id}/preview").json() == preview
    cluster.beat(report(job_id, status="succeeded"))
    assert api.get(f"/api/v1/jobs/{job_id}/preview").json()["histograms"] == []


def test_a_node_holds_back_large_previews_but_never_the_last(monkeypatch):
    monkeypatch.setattr(progress, "_PREVIEW_BINS_A_SECOND", 1e-6)
    sums = {"values": [1], "variances": [1], "underflow": 0, "merged_bins": 1, "overflow": 0}
    histogram = {"name": "h", "title": "h", "x_label": "x", "edges": [0, 1], **sums}
    first, last = (Preview(events_read=n, cutflow=[], histograms=[histogram]) for n in (1, 2))
    attempt = progress.Progress("a", 1, lambda: None)
    attempt.show(first)
    sent = attempt.report()
    assert sent.preview == first
    attempt.show(last)
    attempt.acknowledge(sent)
    assert attempt.report().preview is None
    attempt.end(Finished(status="interrupted"))
    assert attempt.report().preview == last


def test_logs_are_searched_for_plain_text_within_limits(api, deployment, job_id, monkeypatch):
    texts = {
        "logs/a.log": "x\nÉté (1) (1)\n\n(1)",
        "logs/b.log": "y" * 5000 + "(1)\n" + "z\n" * 501,
    }
    folder = write(deployment.attempt_folder(job_id, 1), texts)
    (folder / "logs" / "link.log").symlink_to(folder / "logs" / "a.log")

    def found(search, **query):
        answer = api.get(f"/api/v1/jobs/{job_id}/logs/1", params={"search": search, **query}).json()
        return [tuple(match.values()) for match in answer["items"]], answer["complete"]

    in_a = [("a.log", 2, "Été (1) (1)"), ("a.log", 4, "(1)")]
    assert found("(1)") == ([*in_a, ("b.log", 1, "y" * 300 + "(1)")], True)
    assert found("(1)", name="a.log") == (in_a, True)
    assert found("éTÉ") == (in_a[:1], True)
    assert found("z") == ([("b.log", line, "z") for line in range(2, 502)], False)
    monkeypatch.setattr(logs, "_MAX_SEARCHED_BYTES", 100)
    assert found("(1)") == (in_a, False)
    problem(api.get(f"/api/v1/jobs/{job_id}/logs/2"), 404, "unknown_attempt")
