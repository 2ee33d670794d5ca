"""Jobs whose results show whether anything was lost or repeated."""

import io
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import uproot
from cluster.site import Site
from e2e.harness import Json, eventually

EVENTS = 4000


class EventJob:
    """Its events take 1 ms without using a core. One of them waits while `barrier` exists."""

    def __init__(self, barrier: Path) -> None:
        self.barrier = barrier
        wait = f'while (entry_ == 1500 && access("{barrier}", F_OK) == 0) usleep(20000);'
        self.spec: Json = {
            "input": {"events": EVENTS},
            "steps": [
                {"filter": f"{wait} usleep(1000); return entry_ % 3 != 0;", "name": "slow"},
                {"define": {"entry": "entry_", "x": "rng_.uniform()"}},
                {"histogram": {"name": "x", "value": "x", "bins": [10, 0, 1]}},
            ],
            "streams": {"kept": {}},
            "execution": {"checkpoint_interval": "100ms"},
        }

    def on(self, **resources: object) -> Json:
        return self.spec | {"resources": {"cores": 1, **resources}}

    def submit_until_checkpoint(self, site: Site, count: int = 1, **resources: object) -> list[str]:
        self.barrier.touch()
        job_ids = [site.submit(self.on(**resources)) for _ in range(count)]
        for job_id in job_ids:
            eventually(lambda job_id=job_id: site.job(job_id)["events_done"], "a sample")
            saved = site.storage / job_id / "attempt-1" / ".work" / "checkpoint"
            eventually(saved.exists, "a checkpoint")
        return job_ids


def results(site: Site, job_id: str) -> Json:
    report = site.succeeded(job_id)["report"]
    events, histograms = (
        uproot.open(io.BytesIO(site.output(job_id, f"{name}.root")))
        for name in ("kept", "histograms")
    )
    return {
        "events": events["Events"].arrays().tolist(),
        "histogram": histograms["x"].values(flow=True).tolist(),
        "cutflow": report["cutflow"],
    }


@contextmanager
def under_load(site: Site, label: str) -> Iterator[list[str]]:
    """Submits small jobs all the while. In the end, each was queued once and succeeded once."""
    job_ids: list[str] = []
    enough = threading.Event()

    def submit() -> None:
        while not enough.wait(0.4):
            spec = {"command": ["sh", "-c", f"sleep 0.3; echo {len(job_ids)} > number"]}
            job_ids.append(site.submit(spec, labels={"load": label}))

    with ThreadPoolExecutor(1) as thread:
        submitting = thread.submit(submit)
        try:
            yield job_ids
        finally:
            enough.set()
        submitting.result()
    listed = site.call("GET", "/jobs", params={"label": f"load={label}", "limit": 1000}).json()
    assert [job["id"] for job in listed["items"]] == job_ids[::-1]
    for number, job_id in enumerate(job_ids):
        site.succeeded(job_id)
        assert site.causes(job_id).count(None) == 1
        assert site.output(job_id, "number") == f"{number}\n".encode()
