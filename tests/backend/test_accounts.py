"""Accounts, their passwords and tokens, and the audit trail."""

import json
from datetime import datetime, timedelta

import pytest
from backend.cluster import TOKENS, Cluster, Json, problem, spec
from backend.people import (
    PASSWORD,
    all_stored,
    expire,
    holder,
    issue,
    items,
    log_in,
    person,
    session_of,
    visitor,
    who,
)
from fastapi.testclient import TestClient

from hepherd.api.access import Tokens
from hepherd.services import tokens
from hepherd.services.deployment import Deployment


def test_no_secret_is_stored_even_one_typed_in_the_wrong_box(
    api: TestClient, deployment: Deployment
) -> None:
    ada = person(api, "ada", password=PASSWORD)
    ada.put("/api/v1/users/ada/password", json={"password": PASSWORD, "current_password": PASSWORD})
    log_in(visitor(api), "secret-as-a-name", "ada")
    linked = visitor(api)
    linked.get("/login", params={"token": TOKENS.user})
    secrets = [
        issue(ada)["token"],
        issue(api, "node-tokens")["token"],
        api.post("/api/v1/login/codes", json={}).json()["secret"],
        *session_of(api, "ada").cookies.values(),
        *linked.cookies.values(),
    ]
    stored = all_stored(deployment)
    assert "$argon2id$" in stored
    shown = stored + json.dumps([items(api, "tokens", all=True), items(api, "users")])
    for secret in [PASSWORD, "secret-as-a-name", TOKENS.user, *(s[-32:] for s in secrets)]:
        assert secret not in shown


def test_a_token_works_until_it_is_revoked_or_expires(
    api: TestClient, deployment: Deployment
) -> None:
    ada = person(api, "ada")
    revoked, expiring = issue(ada), issue(ada, lifetime_seconds=3600)
    times = [datetime.fromisoformat(expiring[key]) for key in ("expires_at", "created_at")]
    assert times[0] - times[1] == timedelta(hours=1)
    node = holder(api, issue(api, "node-tokens")["token"])
    assert (who(holder(api, revoked["token"])), node.get("/metrics").status_code) == ("ada", 200)
    assert [bool(token["last_used_at"]) for token in items(ada, "tokens")] == [False, True, True]

    assert ada.delete(f"/api/v1/tokens/{revoked['id']}").status_code == 204
    assert [who(holder(api, t["token"])) for t in (revoked, expiring)] == ["bad_token", "ada"]
    expire(deployment, "tokens")
    assert who(holder(api, expiring["token"])) == "token_expired"
    problem(node.get("/metrics"), 401, "token_expired")


def test_only_an_admin_handles_another_s_tokens(api: TestClient) -> None:
    ada, bob = person(api, "ada"), person(api, "bob")
    [token], node_token = items(ada, "tokens"), issue(api, "node-tokens")
    problem(bob.post("/api/v1/tokens", json={"name": "t", "owner": "ada"}), 403, "not_yours")
    problem(bob.get("/api/v1/tokens", params={"all": True}), 403, "not_yours")
    for other in (token, node_token):
        problem(bob.delete(f"/api/v1/tokens/{other['id']}"), 404, "unknown_token")
    assert [token["owner"] for token in items(api, "tokens", all=True)] == [None, "bob", "ada"]
    api.delete(f"/api/v1/tokens/{token['id']}")
    assert (who(ada), who(bob)) == ("bad_token", "bob")


def test_tokens_are_bounded_and_the_oldest_session_makes_room(
    api: TestClient, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(tokens, "MAX_LIVE_TOKENS", 1)
    ada = person(api, "ada", password=PASSWORD)
    problem(ada.post("/api/v1/tokens", json={"name": "t"}), 409, "too_many_tokens")
    browsers = [session_of(api, "ada") for _ in range(2)]
    assert [who(client) for client in (ada, *browsers)] == ["ada", "bad_token", "ada"]


def test_a_new_role_holds_at_once_and_disabling_ends_every_way_in(api: TestClient) -> None:
    ada = person(api, "ada", password=PASSWORD)
    browser = session_of(api, "ada")
    code = api.post("/api/v1/login/codes", json={}).json()
    ada.post("/api/v1/login/codes/approve", json={"code": code["code"]}).raise_for_status()
    api.patch("/api/v1/users/ada", json={"role": "viewer"})
    problem(ada.post("/api/v1/jobs", json={"spec": spec()}), 403, "wrong_role")

    api.patch("/api/v1/users/ada", json={"disabled": True})
    problem(log_in(visitor(api), "ada"), 403, "disabled")
    api.patch("/api/v1/users/ada", json={"disabled": False})
    assert (who(ada), who(browser)) == ("bad_token", "bad_token")
    collected = api.post("/api/v1/login/codes/collect", json={"secret": code["secret"]})
    problem(collected, 404, "unknown_code")
    assert who(session_of(api, "ada")) == "ada"


def test_a_new_password_needs_the_current_one_and_ends_the_other_sessions(api: TestClient) -> None:
    ada, bob = person(api, "ada", password=PASSWORD), person(api, "bob")
    here, elsewhere = session_of(api, "ada"), session_of(api, "ada")
    route, new = "/api/v1/users/ada/password", {"password": "another long one"}
    problem(here.put(route, json=new), 403, "bad_password")
    problem(bob.put(route, json=new | {"current_password": PASSWORD}), 403, "not_yours")
    problem(bob.put("/api/v1/users/bob/password", json=new), 403, "bad_password")
    assert here.put(route, json=new | {"current_password": PASSWORD}).status_code == 200
    assert [who(client) for client in (here, elsewhere, ada)] == ["ada", "bad_token", "ada"]
    assert [log_in(here, "ada", p).status_code for p in (PASSWORD, new["password"])] == [401, 200]

    api.put(route, json={"password": PASSWORD}).raise_for_status()
    assert who(here) == "bad_token"


def test_an_admin_who_can_log_in_always_remains(api: TestClient) -> None:
    problem(api.patch("/api/v1/users/admin", json={"disabled": True}), 409, "first_admin")
    ada = person(api, "ada", role="admin", password=PASSWORD)
    api.app.state.tokens = Tokens()
    for change in ({"role": "user"}, {"disabled": True}):
        problem(ada.patch("/api/v1/users/ada", json=change), 409, "last_admin")
    person(ada, "bob", role="admin", password=PASSWORD)
    assert ada.patch("/api/v1/users/ada", json={"role": "user"}).json()["role"] == "user"


@pytest.mark.parametrize(
    "wrong",
    [{"name": name} for name in ("Ada", "..", "a/b", "a\n", "a" * 33)]
    + [{"password": "too short"}, {"password": "\ud800" * 12}, {"role": "root"}, {"share": 0}],
)
def test_a_bad_account_is_refused_by_its_place(api: TestClient, wrong: Json) -> None:
    body, headers = json.dumps({"name": "ada", **wrong}), {"Content-Type": "application/json"}
    refusal = problem(api.post("/api/v1/users", content=body, headers=headers), 422, "bad_value")
    assert [refusal["place"]] == list(wrong)
    assert "too short" not in refusal["detail"]


def test_a_quota_binds_the_scheduler_until_it_is_lifted(api: TestClient, cluster: Cluster) -> None:
    cluster.join()
    ada = person(api, "ada", max_cores=1)
    for _ in range(3):
        ada.post("/api/v1/jobs", json={"spec": spec(resources={"cores": 1})})
    assert len(cluster.orders()) == 1
    [standing] = [one for one in items(ada, "standings") if one["name"] == "ada"]
    assert (standing["booked_cores"], standing["waiting_cores"]) == (1, 2)
    assert api.patch("/api/v1/users/ada", json={"share": 2}).json()["max_cores"] == 1
    api.patch("/api/v1/users/ada", json={"max_cores": None})
    assert len(cluster.orders()) == 3


def test_the_trail_has_logins_changes_and_refusals_but_no_reads_or_heartbeats(
    api: TestClient, cluster: Cluster
) -> None:
    ada = person(api, "ada", password=PASSWORD)
    log_in(visitor(api, "127.0.0.7"), "ada", "wrong")
    session_of(api, "ada")
    job_id = ada.post("/api/v1/jobs", json={"spec": spec()}).json()["id"]
    ada.get(f"/api/v1/jobs/{job_id}")
    ada.post("/api/v1/nodes/n%00%1b/drain")
    visitor(api).post("/api/v1/jobs")
    cluster.join()
    cluster.beat()

    trail = items(api, "audit")[::-1]
    assert [(e["user"], e["action"], e["status"], e["code"]) for e in trail] == [
        ("admin", "add_user", 201, None),
        ("admin", "create_token", 201, None),
        ("ada", "log_in_browser", 401, "bad_login"),
        ("ada", "log_in_browser", 200, None),
        ("ada", "submit_job", 201, None),
        ("ada", "drain_node", 403, "wrong_role"),
        (None, "register_node", 200, None),
    ]
    assert trail[2]["address"] == "127.0.0.7"
    assert trail[4]["target"] == f"/api/v1/jobs/{job_id}"
    assert trail[4]["token_id"] == json.loads(trail[1]["detail"])["id"]
    assert trail[5]["target"] == r"/api/v1/nodes/n\x00\x1b/drain"
    assert items(api, "audit", action="submit_job") == [trail[4]]
    cursor = api.get("/api/v1/audit", params={"user": "ada", "limit": 3}).json()["next_cursor"]
    assert items(api, "audit", user="ada", cursor=cursor) == [trail[2]]
