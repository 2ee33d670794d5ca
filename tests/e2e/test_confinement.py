"""What `docs/security.md` promises, tried from inside real jobs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from e2e.harness import Service, alive, eventually

from hepherd.domain.errors import BadJobError
from hepherd.node import confinement
from hepherd.node.launcher import kernel_landlock_abi


@pytest.fixture(scope="module")
def data_root(tmp_path_factory):
    """The state lies inside it, as it does after `hepherd up --state state --data .`."""
    root = tmp_path_factory.mktemp("root")
    (root / "events.txt").write_text("events")
    shutil.copy(Path(__file__).with_name("trespass.py"), root)
    return root


@pytest.fixture(scope="module")
def service(hepherd, data_root):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPERATORS_SECRET", "hush")
        service = Service(hepherd, data_root / "state", "--data", data_root)
    yield service
    service.stop()


def in_a_job(service, data_root, statements):
    return json.loads(
        service.printed(["python", str(data_root / "trespass.py"), json.dumps(statements)])
    )


def test_a_job_is_refused_what_its_unix_user_may_do(service, data_root, tmp_path):
    neighbour = service.submit({"command": ["sh", "-c", "echo $$ $TMPDIR > mine; sleep 600"]})
    theirs = service.state / "jobs" / neighbour / "attempt-1" / "mine"
    pid, scratch = eventually(lambda: theirs.exists() and theirs.read_text().split(), "a job")
    (tmp_path / "private").write_text("private")
    (data_root / "way-out").symlink_to(tmp_path)
    upload = service.state / "jobs" / "uploads" / "other" / "cuts.py"
    upload.parent.mkdir(parents=True)
    upload.touch()
    node, events = service.part("node").pid, data_root / "events.txt"
    forbidden = {
        "read the token": f"open('{service.state}/token')",
        "read the node's token": f"open('{service.state}/node-token')",
        "read the passwords": f"open('{service.state}/secrets.json')",
        "read the node's environment": f"open('/proc/{node}/environ')",
        "look through the node's root": f"open('/proc/{node}/root/{service.state}/token')",
        "list the jobs": f"os.listdir('{service.state}/jobs')",
        "read another job's output": f"open('{theirs}')",
        "list another job's temporary files": f"os.listdir('{scratch}')",
        "read another user's upload": f"open('{upload}')",
        "read outside the data roots": f"open('{tmp_path}/private')",
        "follow a link out of them": f"open('{data_root}/way-out/private')",
        "write to another job's output": f"open('{theirs}', 'a')",
        "write beside its own folder": f"open('{theirs.parents[1]}/new', 'w')",
        "write to the data": f"open('{events}', 'a')",
        "truncate the data": f"os.truncate('{events}', 6)",
        "change the data's mode": f"os.chmod('{events}', 0o644)",
        "change the data's time": f"os.utime('{events}')",
        "write to the software": f"open('{confinement.__file__}', 'a')",
        "reach the API": f"connect(('127.0.0.1', {service.api.base_url.port}))",
        "move another job": f"os.sched_setaffinity({pid}, os.sched_getaffinity({pid}))",
    }
    for part in ("postgres", "redis-server"):
        listening = [c.laddr for c in service.part(part).net_connections("all") if not c.raddr]
        address = next(each for each in listening if each)
        forbidden[f"reach {part}"] = (
            f"connect({address if isinstance(address, str) else address[:]!r})"
        )
    if kernel_landlock_abi() >= 6:
        forbidden["signal another job"] = f"os.kill({pid}, 0)"
        forbidden["signal the node"] = f"os.kill({node}, 0)"

    confined = in_a_job(service, data_root, forbidden)
    command = [sys.executable, data_root / "trespass.py", json.dumps(forbidden)]
    unconfined = json.loads(subprocess.check_output(command))
    service.cancel(neighbour)
    assert unconfined == dict.fromkeys(forbidden, True)
    assert confined == dict.fromkeys(forbidden, False)


def test_a_job_may_do_what_ordinary_programs_do(service, data_root):
    allowed = {
        "read the data": f"open('{data_root}/events.txt')",
        "write its folder": "os.makedirs('a/b'); open('a/b/c', 'w'); os.rename('a/b/c', 'c')",
        "set modes and times": "os.chmod('c', 0o755); os.utime('c', (1, 1))",
        "use a temporary folder": "import tempfile, shutil; shutil.copy2('c', tempfile.mkdtemp())",
        "use its home": "(Path.home() / '.rc').touch()",
        "write to /dev/stderr": "open('/dev/stderr', 'a'); open('/dev/null', 'w')",
        "fork a pool": "import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]",
        "know its user": "import pwd; pwd.getpwuid(os.getuid())",
    }
    assert in_a_job(service, data_root, allowed) == dict.fromkeys(allowed, True)


def test_a_job_has_a_clean_environment(service):
    lines = service.printed(["env"], env={"MINE": "$HOME `x`"}).splitlines()
    variables = dict(line.split("=", 1) for line in lines)
    assert variables.pop("MINE") == "$HOME `x`"
    assert variables.keys() == {
        *("PATH", "HOME", "TMPDIR", "PWD", "LANG", "OMP_NUM_THREADS"),
        *("HEPHERD_JOB_ID", "HEPHERD_CORES", "HEPHERD_MEMORY_BYTES", "HEPHERD_CACHE"),
    }
    assert not Path(variables["TMPDIR"]).exists()


def test_an_expression_is_confined_too(service):
    opens = f'fopen("{service.state}/token", "r") != nullptr'
    steps = [{"filter": opens}, {"define": {"entry": "entry_"}}]
    spec = {"input": {"events": 3}, "steps": steps, "streams": {"all": {}}}
    job = service.ended(service.submit(spec))
    assert job["state"] == "succeeded", job["error"]
    assert job["report"]["cutflow"][0]["passed"] == 0


def test_no_process_outlives_its_job(service):
    job_id = service.submit({"command": ["sh", "-c", "trap '' TERM; setsid sleep 600 & sleep 2"]})

    def sleepers():
        processes = alive(service.part("node").children(recursive=True))
        return processes if len(processes) == 4 else None

    processes = eventually(sleepers, "the launcher, the shell and both its children")
    assert service.ended(job_id)["state"] == "succeeded"
    assert alive(processes) == []


def test_the_node_follows_no_link_that_a_job_leaves(service, tmp_path):
    (tmp_path / "precious").write_text("precious")
    job = service.ended(
        service.submit({"command": ["ln", "-s", str(tmp_path / "precious"), "report.json"]})
    )
    assert job["state"] == "succeeded"
    assert (tmp_path / "precious").read_text() == "precious"


@pytest.mark.parametrize("abi", [0, 1])
def test_a_kernel_that_cannot_confine_is_refused(abi, tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "kernel_landlock_abi", lambda: abi)
    with pytest.raises(BadJobError, match=r"Linux 5\.19.*--unconfined"):
        confinement.Confinement(tmp_path, {}).enforced()
