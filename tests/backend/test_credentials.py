"""Stored credentials, and the hosts that the service's jobs may read from."""

import base64
import json
import time
from dataclasses import replace

import pytest
from backend.cluster import problem, spec
from backend.people import all_stored, expire, items, person
from backend.served import serving
from runtime.authority import Authority
from sqlalchemy import text

from hepherd.domain.callers import Caller, Role
from hepherd.domain.credentials import MAX_CREDENTIALS, HandedCredential
from hepherd.domain.heartbeat import Assignment
from hepherd.domain.validation import parse_spec
from hepherd.node.job_inputs import inputs_of
from hepherd.node.wallet import Wallet
from hepherd.services import probes
from hepherd.services.vault import Vault

URL = "https://a.site.test/a.root"


@pytest.fixture
def deployment(deployment):
    return replace(deployment, remote_hosts=("*.site.test",), vault=Vault("key"))


def store(client, name="cms", secret="hush", kind="token", hosts=("*.site.test",)):
    body = {"kind": kind, "secret": secret, "hosts": hosts}
    return client.put(f"/api/v1/credentials/{name}", json=body)


def submit(client, **source):
    return client.post("/api/v1/jobs", json={"spec": spec(input=source, resources={"cores": 1})})


def web_token(expiry):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expiry}).encode()).decode()
    return f"e30.{claims.rstrip('=')}.hush"


def handed(cluster):
    return {
        run["job_id"]: [one["secret"] for one in run["credentials"]] for run in cluster.orders()
    }


def test_a_secret_is_its_owner_s_alone_and_never_comes_back(api, deployment):
    ada, bob = person(api, "ada"), person(api, "bob")
    answers = [store(ada), store(ada, secret=web_token(4102444800), hosts=["b", "a"])]
    [listed] = items(ada, "credentials")
    assert (listed["hosts"], listed["usable"]) == (["a", "b"], True)
    assert listed["expires_at"].startswith("2100-01-01")
    for other in (bob, api):
        assert items(other, "credentials") == []
        problem(other.delete("/api/v1/credentials/cms"), 404, "unknown_credential")
    with deployment.database.transaction() as session:
        sealed = session.scalar(text("SELECT sealed FROM credentials"))
    assert "hush" not in f"{[a.text for a in answers]}{listed}{all_stored(deployment)}{sealed}"
    assert len(items(api, "audit", action="store_credential")) == 2
    assert ada.delete("/api/v1/credentials/cms").status_code == 204
    assert items(ada, "credentials") == []


def test_what_is_no_credential_is_refused_without_being_repeated(api, app, deployment, tmp_path):
    authority = Authority(tmp_path / "authority")
    proxy = authority.proxy().read_text()
    wrong_key = authority.certificate.read_text() + authority.host_key.read_text()
    for kind, secret, words in [
        ("token", "hush hush", "one word"),
        ("token", web_token(time.time() - 5), "expired at"),
        ("proxy", "hush", "voms-proxy-init"),
        ("proxy", wrong_key, "voms-proxy-init"),
        ("proxy", authority.proxy(hours_left=-1).read_text(), "expired at"),
    ]:
        refusal = problem(store(api, secret=secret, kind=kind), 422, "bad_credential")["detail"]
        assert words in refusal
        assert "hush" not in refusal
    for wrong in ({"hosts": []}, {"hosts": ["https://a/"]}, {"secret": "hush" * 10_000}):
        assert "hush" not in problem(store(api, **wrong), 422, "bad_value")["detail"]

    as_saved = "\ufeff" + proxy.replace("\n", " \r\n")
    for number in range(MAX_CREDENTIALS):
        assert store(api, f"p{number}", as_saved, "proxy").json()["usable"]
    problem(store(api), 409, "too_many_credentials")
    assert store(api, "p0").json()["kind"] == "token"
    app.state.deployment = replace(deployment, vault=None)
    problem(store(api, "p0"), 409, "no_credential_key")


def test_a_node_gets_them_only_for_their_owner_s_remote_work(api, cluster, deployment):
    ada, bob = person(api, "ada"), person(api, "bob")
    store(ada).raise_for_status()
    cluster.join(cores=8, memory_bytes=2**40)
    local = f"{deployment.data_roots[0]}/a.root"
    remote, friendly, plain, bobs = (
        submit(owner, **source).json()["id"]
        for owner, source in [
            (ada, {"files": [URL]}),
            (ada, {"files": [local], "friends": [{"files": [URL]}]}),
            (ada, {"files": [local]}),
            (bob, {"files": [URL]}),
        ]
    )
    assert handed(cluster) == {remote: ["hush"], friendly: ["hush"], plain: [], bobs: []}

    for owner, path in [("ada", URL), ("ada", local), ("bob", URL)]:
        probes.ask_about_file(deployment, Caller(owner, Role.USER), path)
    asked = cluster.send_heartbeat().json()["probes"]
    assert [len(probe["credentials"]) for probe in asked] == [1, 0, 0]
    assert "hush" not in all_stored(deployment)

    store(ada, secret="renewed").raise_for_status()
    assert handed(cluster)[remote] == ["renewed"]
    expire(deployment, "credentials")
    assert (handed(cluster)[remote], items(ada, "credentials")[0]["usable"]) == ([], False)


@pytest.mark.parametrize("change", ["key", "hosts = '[\"*\"]'", "name = 'other'"])
def test_a_secret_opens_only_with_its_key_and_its_scope(api, app, cluster, deployment, change):
    store(api).raise_for_status()
    if change == "key":
        app.state.deployment = replace(deployment, vault=Vault("another key"))
    else:
        with deployment.database.transaction() as session:
            session.execute(text(f"UPDATE credentials SET {change}"))
    cluster.join()
    job_id = submit(api, files=[URL]).json()["id"]
    assert (handed(cluster), items(api, "credentials")[0]["usable"]) == ({job_id: []}, False)


def test_a_running_fetcher_gets_a_renewal_but_not_one_for_other_hosts(tmp_path):
    def credential(secret, host="a"):
        return [HandedCredential(name="cms", kind="token", hosts=[host], secret=secret)]

    wallet = Wallet(credential("first"))
    [offer] = wallet.lay_out(tmp_path)
    [file] = tmp_path.iterdir()
    assert (offer.host, offer.token_file, file.stat().st_mode & 0o777) == ("a", str(file), 0o600)
    wallet.renew(credential("second"))
    assert file.read_text() == "second"
    wallet.renew(credential("third", "b"))
    assert list(tmp_path.iterdir()) == []


def test_urls_and_friends_are_held_to_what_the_operator_allows(api, deployment, tmp_path):
    [root], elsewhere = deployment.data_roots, "https://other.test/a.root"
    (root / "list").write_text(f"{URL}\n{elsewhere}\n")
    (tmp_path / "outside.root").touch()
    for source, code, place in [
        ({"files": [URL, elsewhere]}, "host_not_allowed", "input.files[1]"),
        ({"file_list": f"{root}/list"}, "host_not_allowed", "input.file_list"),
        ({"files": [URL], "friends": [{"files": [elsewhere]}]}, "host_not_allowed", None),
        (
            {"files": [URL], "friends": [{"files": [f"{tmp_path}/*.root"]}]},
            "outside_data_roots",
            None,
        ),
    ]:
        found = problem(submit(api, **source), 422, code)
        assert found["place"] == (place or "input.friends[0].files[0]")
    problem(api.get("/api/v1/data/file", params={"path": elsewhere}), 422, "host_not_allowed")


def test_only_its_owner_sees_the_secrets_in_a_job_s_urls(api):
    ada, eve = person(api, "ada"), person(api, "eve", role="viewer")
    files = [f"{URL}?authz=hush"]
    job = f"/api/v1/jobs/{submit(ada, files=files, friends=[{'files': files}]).json()['id']}"
    for route in (job, f"{job}/job-file"):
        seen = [client.get(route).text for client in (ada, eve, api)]
        assert [(each.count(URL), each.count("hush")) for each in seen] == [(2, 2), (2, 0), (2, 0)]
    assert "hush" not in api.post(f"{job}/cancel").text


def test_later_attempts_read_the_friends_that_the_first_found(api, cluster, deployment):
    [root] = deployment.data_roots
    cluster.join()
    submit(api, files=[f"{URL}?authz=hush"], friends=[{"tree": "t"}, {"files": [f"{root}/*"]}])
    [assignment] = map(Assignment.model_validate, cluster.orders())
    (folder := deployment.job_folder(assignment.job_id)).mkdir(exist_ok=True)
    first = inputs_of(assignment, parse_spec(assignment.spec), [])
    (root / "c.root").touch()
    assert inputs_of(assignment, parse_spec(assignment.spec), []) == first
    assert first.friend_files == [[], [f"{root}/a.root", f"{root}/b.root"]]
    assert "hush" not in (folder / ".inputs" / "files.json").read_text()


def test_the_python_client_stores_lists_and_deletes(api):
    with serving(api) as served:
        stored = served.client.store_credential("cms", "hush\n", hosts="*.Site.test")
        assert (served.client.credentials(), stored.hosts) == ([stored], ["*.site.test"])
        served.client.delete_credential("cms")
        assert served.client.credentials() == []
