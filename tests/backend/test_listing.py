"""Searching, sorting and paging the jobs, and what else the dashboard's lists ask."""

import random
from datetime import UTC, datetime

import pytest
from backend.cluster import GIB, report, samples, spec
from backend.people import items, person
from sqlalchemy import text

from hepherd.db import listing


def walked(api, **query):
    found, cursor = [], {}
    while True:
        page = api.get("/api/v1/jobs", params={"limit": 3, **query, **cursor}).json()
        found += page["items"]
        if page["next_cursor"] is None:
            return found
        cursor = {"cursor": page["next_cursor"]}


@pytest.mark.parametrize("key", ["submitted", "name", "owner", "state", "cores", "run_time"])
def test_pages_in_any_order_hold_each_job_once(api, cluster, deployment, key):
    dice, callers, values = random.Random(1), [api, person(api, "ada")], {}
    for serial in range(11):
        job = spec(name=dice.choice("abc"), resources={"cores": dice.randint(1, 3)})
        job = dice.choice(callers).post("/api/v1/jobs", json={"spec": job}).json()
        if seconds := dice.choice([0, 0.1, 5]):
            job = api.post(f"/api/v1/jobs/{job['id']}/cancel").json()
            with deployment.database.transaction() as session:
                started = "started_at = finished_at - make_interval(secs => :seconds)"
                update = text(f"UPDATE jobs SET {started} WHERE id = :id")
                session.execute(update, {"seconds": seconds, "id": job["id"]})
        values[job["id"]] = ((job | {"submitted": 0, "run_time": seconds})[key], serial)
    expected = sorted(values, key=values.get)
    assert [job["id"] for job in walked(api, sort=key)] == expected
    assert [job["id"] for job in walked(api, sort=f"-{key}")] == expected[::-1]


@pytest.mark.parametrize("few", [2, 2000])
def test_a_search_is_for_plain_text_in_a_name_or_the_start_of_an_id(api, cluster, monkeypatch, few):
    monkeypatch.setattr(listing, "_FEW", few)
    names = ["ttbar_100%", "TTbarX1000", "back\\slash", "Z → μμ", "ttbar trial"]
    job_ids = [
        cluster.submit(spec=spec(name=name), labels={"trial": "yes"} if "trial" in name else {})
        for name in names
    ]

    def found(search, **query):
        return [job["name"] for job in walked(api, search=search, sort="submitted", **query)]

    assert found("ttBAR") == [*names[:2], names[4]]
    assert found("ttbar", without="trial") == names[:2]
    assert found("bar_") == found("%") == names[:1]
    assert (found("\\"), found("μμ")) == ([names[2]], [names[3]])
    assert (found(job_ids[1][:8]), found(job_ids[1][1:])) == ([names[1]], [])


def test_a_running_job_has_a_rate_from_its_own_events_and_an_end(cluster):
    cluster.join()
    job_id = cluster.run()
    resumed = samples([10, 12])
    resumed["10"]["events_done"], resumed["12"]["events_done"] = 500_000, 501_000
    cluster.beat(report(job_id, samples=resumed))
    job = cluster.job(job_id)
    assert job["events_per_second"] == 500
    left = datetime.fromisoformat(job["estimated_end_at"]) - datetime.now(UTC)
    assert 900 < left.total_seconds() <= 998
    cluster.beat(report(job_id, status="succeeded"))
    assert [cluster.job(job_id)[key] for key in ("events_per_second", "estimated_end_at")] == [
        None
    ] * 2


def test_others_learn_who_holds_a_node_but_not_with_what_job(api, cluster):
    cluster.join()
    job_id, ada = cluster.run(cores=2), person(api, "ada")
    before = ada.get("/api/v1/live", params={"job": job_id}).json()
    cluster.beat(report(job_id) | {"used_memory_bytes": GIB, "cpus": [0, 1]})
    [own], [other] = items(api, "bookings"), items(ada, "bookings")
    assert (own["job_id"], own["cpus"], own["used_memory_bytes"]) == (job_id, [0, 1], GIB)
    assert other == own | {"job_id": None, "job_name": None}
    cluster.submit()
    assert ada.get("/api/v1/live", params={"job": job_id}).json() == before
    assert before["jobs"] == []
