from datetime import timedelta
from itertools import pairwise

from backend.cluster import AS_NODE, STOPPED, problem, report, samples
from sqlalchemy import update

from hepherd.db.samples import MAX_SAMPLES
from hepherd.db.tables import NodeRow
from hepherd.services import placement


def test_a_job_runs_only_once_its_process_has_begun(cluster):
    cluster.join()
    job_id = cluster.submit(cores=3)
    cluster.place()
    assert cluster.beat() == cluster.beat() == [(job_id, 1)]
    assert (cluster.job(job_id)["state"], cluster.node()["free_cores"]) == ("queued", 1)
    cluster.beat(report(job_id))
    job = cluster.job(job_id)
    assert (job["state"], job["node"], job["waiting_reason"]) == ("running", "n1", None)


def test_an_ended_job_hands_its_cores_to_the_next(cluster):
    cluster.join()
    first = cluster.run(cores=3)
    second = cluster.submit(cores=2)
    cluster.place()
    assert cluster.job(second)["waiting_reason"] == "Waiting for 2 cores to come free."
    cluster.beat(report(first, status="succeeded", result={"version": 1}))
    job = cluster.job(first)
    assert (job["state"], job["terminal"], job["report"]) == ("succeeded", True, {"version": 1})
    cluster.place()
    assert cluster.beat() == [(second, 1)]


def test_the_first_outcome_stands(cluster):
    cluster.join()
    job_id = cluster.run()
    error = {"code": "unknown_column", "message": "no column \0 here"}
    cluster.beat(report(job_id, status="refused", error=error))
    cluster.beat(report(job_id, status="succeeded"))
    job = cluster.job(job_id)
    assert (job["state"], job["error"], job["refused"]) == ("failed", error, True)
    assert cluster.node()["free_cores"] == 4


def test_a_cancelled_job_leaves_the_queue_at_once(api, cluster):
    job_id = cluster.submit()
    for _ in range(2):
        assert api.post(f"/api/v1/jobs/{job_id}/cancel").json()["state"] == "cancelled"
    cluster.join()
    cluster.place()
    assert cluster.beat() == []


def test_a_job_cancelled_before_its_node_hears_of_it_never_starts(api, cluster):
    cluster.join()
    job_id = cluster.submit()
    cluster.place()
    api.post(f"/api/v1/jobs/{job_id}/cancel")
    assert cluster.beat() == []
    assert (cluster.job(job_id)["state"], cluster.node()["free_cores"]) == ("cancelled", 4)


def test_a_cancelled_job_keeps_its_cores_until_its_processes_are_gone(api, cluster):
    cluster.join()
    job_id = cluster.run(cores=4)
    assert api.post(f"/api/v1/jobs/{job_id}/cancel").json()["cancel_requested"]
    assert cluster.beat(report(job_id)) == []
    assert (cluster.job(job_id)["state"], cluster.node()["free_cores"]) == ("running", 0)
    cluster.beat(report(job_id, **STOPPED))
    assert (cluster.job(job_id)["state"], cluster.node()["free_cores"]) == ("cancelled", 4)


def test_a_job_that_finishes_before_its_cancel_arrives_has_succeeded(api, cluster):
    cluster.join()
    job_id = cluster.run()
    api.post(f"/api/v1/jobs/{job_id}/cancel")
    cluster.beat(report(job_id, status="succeeded"))
    refusal = problem(api.post(f"/api/v1/jobs/{job_id}/cancel"), 409, "already_ended")
    assert "succeeded" in refusal["detail"]


def test_a_restarted_node_gives_back_all_that_it_had(cluster):
    cluster.join(cores=4)
    running = cluster.run(cores=2)
    placed = cluster.submit()
    cluster.place()
    cluster.join(cores=1)
    assert cluster.listed(running, "attempts")[0]["error"]["code"] == "node_lost"
    cluster.place()
    assert cluster.beat(report(placed, number=1, status="succeeded")) == [(placed, 2)]
    assert cluster.job(placed)["state"] == cluster.job(running)["state"] == "queued"


def test_a_job_that_its_node_no_longer_lists_runs_again(cluster):
    cluster.join()
    job_id = cluster.run()
    assert cluster.beat() == []
    cluster.place()
    assert cluster.beat() == [(job_id, 2)]


def test_only_its_own_node_can_end_a_job(cluster):
    cluster.join()
    job_id = cluster.run()
    cluster.join("n2")
    assert cluster.beat(report(job_id, status="succeeded"), name="n2") == []
    assert cluster.job(job_id)["state"] == "running"


def test_overtaken_heartbeats_and_replaced_nodes_change_nothing(cluster):
    cluster.join()
    old_epoch = cluster.epochs["n1"]
    cluster.join()
    job_id = cluster.run()
    problem(cluster.send_heartbeat(sequence=1), 409, "stale_heartbeat")
    problem(cluster.send_heartbeat(epoch=old_epoch), 409, "node_replaced")
    assert cluster.job(job_id)["state"] == "running"


def test_a_silent_node_loses_its_jobs_and_is_told_so_when_it_wakes(api, cluster, deployment):
    cluster.join()
    job_id = cluster.run()
    placement.reap(deployment.database, listening_seconds=60)
    assert cluster.job(job_id)["state"] == "running"

    lease = timedelta(seconds=deployment.lease_seconds)
    with deployment.database.transaction() as session:
        session.execute(update(NodeRow).values(last_seen_at=NodeRow.last_seen_at - lease))
    placement.reap(deployment.database, listening_seconds=5)
    assert cluster.job(job_id)["state"] == "running", "the database has only just come back"
    placement.reap(deployment.database, listening_seconds=60)
    assert "was silent" in cluster.listed(job_id, "attempts")[0]["error"]["message"]
    assert (cluster.node()["online"], cluster.node()["free_cores"]) == (False, 0)
    assert api.get("/api/v1/internal/scrape-targets", headers=AS_NODE).json() == []

    assert cluster.beat(report(job_id, status="succeeded")) == []
    assert (cluster.job(job_id)["state"], cluster.node()["free_cores"]) == ("queued", 4)


def test_a_node_that_has_been_gone_for_a_week_is_forgotten_and_may_join_anew(
    api, cluster, deployment
):
    cluster.join()
    cluster.beat(leaving=True)
    for days, listed in [(6, 1), (2, 0)]:
        with deployment.database.transaction() as session:
            earlier = NodeRow.last_seen_at - timedelta(days)
            session.execute(update(NodeRow).values(last_seen_at=earlier))
        placement.reap(deployment.database, listening_seconds=60)
        assert len(api.get("/api/v1/nodes").json()["items"]) == listed
    cluster.join()
    cluster.run()


def test_a_node_that_leaves_gets_no_more_work(cluster):
    cluster.join()
    job_id = cluster.submit()
    cluster.place()
    assert cluster.beat(leaving=True) == []
    cluster.place()
    assert "offline" in cluster.job(job_id)["waiting_reason"]


def test_samples_sent_twice_are_stored_once(api, cluster):
    cluster.join()
    job_id = cluster.run()
    cluster.beat(report(job_id, samples=samples(range(3))))
    cluster.beat(report(job_id, samples=samples(range(5))))
    route = f"/api/v1/jobs/{job_id}/samples"
    first = api.get(route, params={"limit": 3}).json()
    rest = api.get(route, params={"cursor": first["next_cursor"]}).json()
    assert [s["events_done"] for s in first["items"] + rest["items"]] == [0, 1, 2, 3, 4]
    assert cluster.job(job_id)["events_done"] == 4


def test_a_long_job_keeps_a_bounded_even_history_with_both_ends(api, cluster):
    cluster.join()
    job_id = cluster.run()
    for first in range(0, 5000, 250):
        cluster.beat(report(job_id, samples=samples(range(first, first + 250))))
    kept = [s["events_done"] for s in api.get(f"/api/v1/jobs/{job_id}/samples").json()["items"]]
    assert MAX_SAMPLES / 2 <= len(kept) <= MAX_SAMPLES
    assert (kept[0], kept[-1]) == (0, 4999)
    assert len({later - earlier for earlier, later in pairwise(kept[:-1])}) == 1
