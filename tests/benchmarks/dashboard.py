"""How soon the dashboard answers, with 100,000 jobs and with a job of 128 workers and 24 hours.

Each time is from the browser's input event to the first frame after the answer is on the page,
which was loaded anew, so that no answer is in its cache. The wide job's samples are made up, and
reach the service as a node's would.
"""

import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import batched, count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from e2e.chromium import chromium
from e2e.harness import Json, Service, counting_job, eventually
from e2e.pages import watched_page
from playwright.sync_api import Page

from benchmarks.case import Row, Setting
from benchmarks.many_jobs import FEW, MANY, stock
from benchmarks.toolchain import HEPHERD

WORKERS, SECONDS = 128, 86400
_SENT_EVERY_SECONDS = 64  # the service keeps still fewer

_START_CLOCK = """() => {
    const main = document.querySelector("main");
    const rows = () => [...main.querySelectorAll("tbody a")].map((link) => link.href).join();
    const [oldRows, oldText] = [rows(), main.textContent];
    const has = (selector, count = 1) => main.querySelectorAll(selector).length >= count;
    window.answered = new Promise((resolve) => {
        const start = ({timeStamp}) => {
            const look = () => (%s)
                ? setTimeout(() => resolve(performance.now() - timeStamp))
                : requestAnimationFrame(look);
            requestAnimationFrame(look);
        };
        addEventListener("%s", start, {once: true, capture: true});
    });
}"""
_NEW_ROWS = "rows() !== oldRows"
_NEW_TEXT = "main.textContent !== oldText"


class _Interaction(NamedTuple):
    path: str
    event: str
    act: Callable[[Page], object]
    is_answered: str


def _click(role: str, name: str) -> Callable[[Page], object]:
    return lambda page: page.get_by_role(role, name=name, exact=True).click()


def _fill(label: str, text: str) -> Callable[[Page], object]:
    return lambda page: page.get_by_label(label).fill(text)


def _interactions(wide: str) -> dict[str, _Interaction]:
    job = f"/jobs/{wide}"
    found = {
        "Search for a rare name": ("/", "input", _fill("Name or ID", "wide"), _NEW_ROWS),
        "Search for two letters": ("/", "input", _fill("Name or ID", "wi"), _NEW_ROWS),
        "Filter by an old label": ("/", "input", _fill("Labels", "set=2"), _NEW_ROWS),
        "Filter by state": (
            "/",
            "click",
            lambda page: page.get_by_text("failed").click(),
            _NEW_ROWS,
        ),
        "Sort by name": ("/", "click", _click("button", "Name"), _NEW_ROWS),
        "Sort by run time": ("/", "click", _click("button", "Run time"), _NEW_ROWS),
        "Next page": ("/?sort=name", "click", _click("link", "Next page"), _NEW_ROWS),
        "Select all": ("/", "click", _click("checkbox", "Select all"), "has(':checked', 26)"),
        "Open the cluster": ("/", "click", _click("link", "Cluster"), "has('table', 3)"),
        "Open the wide job": (
            "/?search=wide",
            "click",
            _click("link", "wide"),
            "has('canvas[width]', 3)",
        ),
        "Point at its memory": (
            job,
            "mousemove",
            lambda page: page.locator(".u-over").nth(1).hover(),
            _NEW_TEXT,
        ),
        "Show one of its workers": (
            job,
            "input",
            lambda page: page.get_by_label("Worker", exact=True).first.select_option("Worker 77"),
            _NEW_TEXT,
        ),
        "Switch its theme": (
            job,
            "click",
            _click("button", "Use the dark theme"),
            "document.documentElement.dataset.mantineColorScheme == 'dark'",
        ),
        "Type in the form": (
            "/submit",
            "input",
            _fill("Job name", "typed"),
            "has('[value=typed]')",
        ),
    }
    return {name: _Interaction(*parts) for name, parts in found.items()}


def interactions(setting: Setting, repeats: int) -> list[Row]:
    many = max(FEW, round(MANY * setting.scale))
    with TemporaryDirectory() as name, chromium() as browser:
        service = Service(HEPHERD, Path(name, "state"))
        try:
            wanted = _interactions(_run_wide_job(service))
            stock(service, many)
            with watched_page(browser, service, viewport={"width": 1440, "height": 900}) as page:
                page.goto(service.login_url)
                rounds = [
                    [_milliseconds(page, each) for each in wanted.values()]
                    for _ in range(3 * repeats)
                ]
        finally:
            service.stop()
    return [
        Row(
            title,
            median(times),
            200,
            " ms",
            f"of {len(times)}, {min(times):.0f} to {max(times):.0f}; {many:,} jobs",
        )
        for title, times in zip(wanted, zip(*rounds, strict=True), strict=True)
    ]


def _milliseconds(page: Page, interaction: _Interaction) -> float:
    page.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
    page.goto(interaction.path)
    page.locator("tbody a, .u-over, .cm-line").first.wait_for()
    page.wait_for_timeout(2500 if interaction.path == "/submit" else 700)
    page.evaluate(_START_CLOCK % (interaction.is_answered, interaction.event))
    interaction.act(page)
    return float(page.evaluate("() => window.answered"))


def _run_wide_job(service: Service) -> str:
    token = {"Authorization": f"Bearer {(service.state / 'node-token').read_text().strip()}"}

    def send(route: str, **body: object) -> Json:
        answer = service.api.post(
            f"/api/v1/internal/{route}", json={"name": "wide", **body}, headers=token
        )
        return dict(answer.raise_for_status().json())

    epoch = send(
        "registrations", cores=WORKERS, memory_bytes=2**38, metrics_url="http://127.0.0.1:9/metrics"
    )["epoch"]
    sequence = count(1)

    def beat(*attempts: Json, **fields: object) -> Json:
        return send("heartbeats", epoch=epoch, sequence=next(sequence), attempts=attempts, **fields)

    job_id = service.submit(
        counting_job(10**11, WORKERS) | {"name": "wide", "streams": {"all": {}}}
    )
    eventually(lambda: beat()["run"], "the wide job to be placed")
    began = (datetime.now(UTC) - timedelta(seconds=SECONDS)).isoformat()
    report = {"job_id": job_id, "number": 1, "started_at": began, "samples": {}, "outcome": None}
    dice = random.Random(1)
    for serials in batched(range(0, SECONDS + 1, _SENT_EVERY_SECONDS), 100, strict=False):
        beat(report | {"samples": {serial: _sample(dice, serial) for serial in serials}})
    beat(report | {"outcome": {"status": "succeeded"}}, leaving=True)
    return job_id


def _sample(dice: random.Random, serial: int) -> Json:
    workers = [
        {
            "worker": slot,
            "events": serial * (8000 + 10 * slot) + dice.randrange(200_000),
            "cpu_seconds": serial * dice.uniform(0.98, 0.99),
            "private_bytes": 2 * 10**8 + 1000 * serial + dice.randrange(10**7),
            "shared_bytes": 4 * 10**9 + dice.randrange(10**7),
            "pss_bytes": 3 * 10**8 + dice.randrange(10**7),
        }
        for slot in range(WORKERS)
    ]
    return {
        "elapsed_seconds": serial + 20.5,
        "events_done": sum(worker["events"] for worker in workers),
        "events_total": 10**11,
        "pss_bytes": 4 * 10**9 + sum(worker["private_bytes"] for worker in workers),
        "writer_bytes": serial * 10**7,
        "writer_backlog_bytes": dice.randrange(10**8),
        "worker_restarts": serial // 30_000,
        "payload_loads": serial // 7200,
        "workers": workers,
    }
