from concurrent.futures import ThreadPoolExecutor

from backend.cluster import STOPPED, problem, report, samples


def retry(api, job_id):
    return api.post(f"/api/v1/jobs/{job_id}/retry")


def failed_job(cluster):
    cluster.join()
    job_id = cluster.run()
    cluster.beat(report(job_id, samples=samples(range(9)), result={"version": 1}, **STOPPED))
    return job_id


def test_a_retried_job_is_queued_without_its_old_ending(api, cluster, deployment):
    job_id = failed_job(cluster)
    job = retry(api, job_id).json()
    assert (job["state"], job["terminal"], job["events_done"]) == ("queued", False, 8)
    assert {job[key] for key in ("error", "report", "node", "started_at", "finished_at")} == {None}
    cluster.place()
    [assignment] = cluster.send_heartbeat().json()["run"]
    assert assignment["folder"] == str(deployment.attempt_folder(job_id, 2))
    assert assignment["earlier_folders"] == [str(deployment.attempt_folder(job_id, 1))]


def test_a_retried_job_is_not_stopped_by_its_old_cancel_or_its_old_attempt(api, cluster):
    cluster.join()
    job_id = cluster.run()
    api.post(f"/api/v1/jobs/{job_id}/cancel")
    cluster.beat(report(job_id, **STOPPED))
    retry(api, job_id).raise_for_status()
    cluster.place()
    assert cluster.beat(report(job_id, **STOPPED), report(job_id, 2)) == [(job_id, 2)]
    assert cluster.job(job_id)["state"] == "running"


def test_only_a_failed_or_cancelled_job_can_be_retried(api, cluster):
    cluster.join()
    job_id = cluster.run()
    assert "is running" in problem(retry(api, job_id), 409, "not_retryable")["detail"]
    cluster.beat(report(job_id, status="succeeded"))
    assert "has succeeded" in problem(retry(api, job_id), 409, "not_retryable")["detail"]


def test_retries_at_once_make_one_attempt(api, cluster):
    job_id = failed_job(cluster)
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(retry, [api] * 6, [job_id] * 6))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    cluster.place()
    assert cluster.beat() == [(job_id, 2)]
    assert cluster.node()["free_cores"] == 3


def test_samples_and_progress_are_the_latest_attempt_s(api, cluster):
    job_id = failed_job(cluster)
    retry(api, job_id)
    cluster.place()
    cluster.beat(report(job_id, 2, samples([5, 6])))
    stored = api.get(f"/api/v1/jobs/{job_id}/samples").json()["items"]
    assert [sample["events_done"] for sample in stored] == [5, 6]
    assert cluster.job(job_id)["events_done"] == 6


def test_a_retry_that_finds_the_work_done_shows_it_all_done(api, cluster):
    job_id = failed_job(cluster)
    retry(api, job_id)
    cluster.place()
    cluster.beat(report(job_id, 2, status="succeeded", result={"events": {"read": 10**6}}))
    job = cluster.job(job_id)
    assert (job["state"], job["events_done"], job["events_total"]) == ("succeeded", 10**6, 10**6)


def test_a_retry_that_made_no_folder_hides_no_files(api, cluster, deployment):
    job_id = failed_job(cluster)
    deployment.attempt_folder(job_id, 1).mkdir(parents=True)
    (deployment.attempt_folder(job_id, 1) / "report.json").write_text("first")
    retry(api, job_id)
    cluster.place()
    route = f"/api/v1/jobs/{job_id}/outputs/report.json"
    assert api.get(route).text == "first"
    deployment.attempt_folder(job_id, 2).mkdir()
    problem(api.get(route), 404, "unknown_output")
