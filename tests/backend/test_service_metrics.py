from backend.cluster import AS_NODE, GIB
from prometheus_client.parser import text_string_to_metric_families


def scrape(api):
    text = api.get("/metrics", headers=AS_NODE).raise_for_status().text
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return {(s.name.removeprefix("hepherd_"), *s.labels.values()): s.value for s in samples}


def test_the_queue_and_the_nodes_are_measured(api, cluster):
    assert scrape(api)["queue_tasks",] == 0
    cluster.join()
    cluster.run(cores=3)
    cluster.join("gone")
    cluster.beat(name="gone", leaving=True)
    cluster.submit_spec(resources={"cores": 2}, split={"tasks": 3})
    found = scrape(api)
    expected = {
        ("queue_tasks",): 3,
        ("queue_cores",): 6,
        ("owner_queue_tasks", "admin"): 3,
        ("owner_booked_cores", "admin"): 3,
        ("cluster_nodes", "ready"): 1,
        ("cluster_nodes", "offline"): 1,
        ("cluster_cores",): 4,
        ("cluster_booked_cores",): 3,
        ("cluster_booked_memory_bytes",): 3 * GIB,
    }
    assert {key: found[key] for key in expected} == expected
    assert found["job_wait_seconds", "0.5"] > 0 < found["queue_oldest_seconds",]


def test_requests_are_timed_by_their_route_and_never_by_their_path(api):
    key = ("api_request_seconds_count", "get_job", "4xx")
    before = scrape(api).get(key, 0)
    api.get("/api/v1/jobs/abcdef")
    api.get("/no/such/abcdef")
    found = scrape(api)
    assert found[key] == before + 1
    assert "abcdef" not in repr(found)
