"""The dashboard, in a real Chromium, against the real service."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest
import uproot
from e2e.chromium import PATIENCE_MS, chromium
from e2e.harness import Service, counting_job, eventually
from playwright.sync_api import Browser, Locator, Page, expect
from runtime.gate import Gate

EXAMPLE = Path(__file__).parents[2] / "examples" / "z-to-muons.yaml"

ENDLESS_JOB = """
name: endless
input: {events: 1e12}
steps:
  - histogram: {name: x, value: "rng_.normal(0, 1)", bins: [10, -5, 5]}
execution: {workers: 2}
"""

QUARTER_JOB = """
input: {events: 1000}
steps:
  - {filter: entry_ % 4 == 0, name: every fourth}
  - define: {number: entry_}
streams: {kept: {}}
"""

# Whether a chart's canvas holds more than stray pixels in the colour of a legend's entry.
IS_DRAWN = """([chart, entry]) => {
    const canvas = chart.querySelector("canvas");
    if (!canvas?.width) return false;
    const color = getComputedStyle(entry.firstElementChild).color.match(/\\d+/g).map(Number);
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
        count += color.every((channel, offset) => Math.abs(data[at + offset] - channel) < 4);
    }
    return count > 100;
}"""

# How far along a histogram's axis, from 0 to 1, its topmost blue pixel is.
HIGHEST_POINT = """(chart) => {
    const canvas = chart.querySelector("canvas");
    if (!canvas?.width) return false;
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const at = data.findIndex((red, i) => i % 4 == 0 && data[i + 2] - red > 100);
    const axis = chart.querySelector(".u-over");
    return at >= 0 && ((at / 4) % canvas.width - axis.offsetLeft) / axis.offsetWidth;
}"""


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as browser:
        yield browser


@pytest.fixture
def signed_out_page(browser: Browser, service: Service) -> Iterator[Page]:
    """Fails its test if a script throws or anything is asked of another host."""
    faults: list[str] = []
    requests: list[str] = []
    with browser.new_context(base_url=service.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert faults == []
    assert [url for url in requests if not url.startswith(service.url)] == []


@pytest.fixture
def page(signed_out_page: Page, service: Service) -> Page:
    signed_out_page.goto(service.login_url)
    return signed_out_page


def submit(page: Page, text: str | None = None) -> None:
    page.get_by_role("navigation").get_by_role("link", name="Submit").click()
    if text is not None:
        page.get_by_role("textbox", name="Job file").fill(text)
    page.get_by_role("button", name="Submit").click()


def expect_state(page: Page, state: str) -> None:
    expect(page.get_by_role("status", name="State")).to_have_text(state)


def expect_drawn(panel: Locator, series: str) -> None:
    """Shows the series alone, so that no other can cover it, and looks at the pixels."""
    entry = panel.get_by_role("button", name=series)
    expect(entry).to_have_text(re.compile(rf"{re.escape(series)} [\d.,]*[1-9]"))
    entry.click()
    expect(entry).to_have_attribute("aria-pressed", "true")
    handles = [panel.get_by_role("img").element_handle(), entry.element_handle()]
    panel.page.wait_for_function(IS_DRAWN, arg=handles, polling=100)


def test_a_running_job_draws_each_worker_live_and_can_be_cancelled(page: Page) -> None:
    submit(page, ENDLESS_JOB)
    try:
        expect_state(page, "running")
        throughput = page.get_by_role("region", name="Throughput")
        for series in ["Worker 0", "Worker 1"]:
            expect_drawn(throughput, series)
        memory = page.get_by_role("region", name="Memory")
        for series in ["Shared, once", "Worker 0 private", "Worker 1 private", "Whole job (PSS)"]:
            expect_drawn(memory, series)

        page.mouse.move(0, 0)
        latest_time = throughput.get_by_text(re.compile(r"^At \d"))
        expect(latest_time).not_to_have_text(latest_time.inner_text())
    finally:
        page.get_by_role("button", name="Cancel job").click()
        page.get_by_role("button", name="Stop it").click()
    expect_state(page, "cancelled")


def test_the_prefilled_example_runs_and_keeps_its_charts(page: Page) -> None:
    submit(page)
    expect_state(page, "succeeded")
    page.reload()
    expect(page.get_by_role("region", name="Throughput").get_by_role("img")).to_be_visible()
    expect(page.get_by_role("region", name="Memory").get_by_role("img")).to_be_visible()


def test_the_example_of_make_run_shows_the_z_peak(
    browser: Browser, hepherd: Path, tmp_path: Path
) -> None:
    example = tmp_path / "z.yaml"
    example.write_text(re.sub(r"events: \d+", "events: 400", EXAMPLE.read_text(), count=1))
    service = Service(hepherd, tmp_path / "state", "--submit", example)
    try:
        with browser.new_context() as context:
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.goto(re.findall(r"Open (\S+)", service.log.read_text())[0])
            expect_state(page, "succeeded")
            expect(page.get_by_role("row", name="Cross-section")).to_contain_text("from 400 events")
            panel = page.get_by_role("region", name="Dimuon mass")
            expect(panel).to_contain_text(re.compile(r"Highest from 9[01] to 9[12]: "))
            chart = panel.get_by_role("img").element_handle()
            peak = page.wait_for_function(HIGHEST_POINT, arg=chart, polling=100).json_value()
            assert 89.5 < 60 + 60 * peak < 92.5
        eventually(lambda: "succeeded" in service.log.read_text(), "up to say so")
    finally:
        service.stop()
    assert re.search("Dimuon mass: highest from 9[01] to .*\n {30,31}█", service.log.read_text())


def test_a_picked_file_gives_its_cut_flow_and_its_output(page: Page, tmp_path: Path) -> None:
    job_file = tmp_path / "quarter.yaml"
    job_file.write_text(QUARTER_JOB)
    page.goto("/submit")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a file").click()
    chooser.value.set_files(job_file)
    expect(page.get_by_role("textbox", name="Job file")).to_have_value(QUARTER_JOB)
    page.get_by_role("button", name="Submit").click()

    cut = page.get_by_role("row", name="every fourth")
    expect(cut.get_by_role("cell")).to_have_text(["every fourth", "250", "25%", "25%"])
    with page.expect_download() as download:
        page.get_by_role("link", name="kept.root").click()
    download.value.save_as(tmp_path / "kept.root")
    with uproot.open(tmp_path / "kept.root") as file:
        assert file["Events"]["number"].array(library="np").tolist() == list(range(0, 1000, 4))


def test_a_bad_job_file_is_refused_with_the_place_and_the_nearest_name(page: Page) -> None:
    text = "input: {events: 10}\nstreams: {out: {fliter: 'true'}}"
    submit(page, text)
    expect(page.get_by_role("alert")).to_contain_text("Mistake at streams.out")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'filter'?")
    expect(page.get_by_role("textbox", name="Job file")).to_have_value(text)


def test_a_failed_job_leads_with_its_cause(page: Page) -> None:
    submit(page, QUARTER_JOB.replace("entry_ % 4", "no_such_column"))
    cause = page.get_by_role("alert", name="Why it failed")
    expect(cause).to_contain_text("steps[0].filter")
    expect(cause).to_contain_text("no_such_column")


def test_a_cancelled_job_is_retried_and_shows_what_it_resumed_and_skipped(
    page: Page, service: Service, tmp_path: Path
) -> None:
    gate = Gate(tmp_path, 90_000)
    spec = counting_job(100_000) | {"execution": {"on_bad_event": "skip"}}
    thrower = 'if (entry_ == 7) throw std::runtime_error("<b>no</b>"); return true;'
    spec["steps"] += [{"filter": thrower, "name": "picky"}, gate.step]
    job_id = service.submit(spec)
    service.working(job_id)
    service.cancel(job_id)
    gate.open()

    page.goto(f"/jobs/{job_id}")
    page.get_by_role("button", name="Retry").dblclick()
    expect_state(page, "succeeded")
    assert service.job(job_id)["attempt"] == 2
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    books = page.get_by_role("region", name="Bookkeeping")
    expect(books.get_by_role("row", name="Resumed")).to_contain_text("from an earlier attempt")
    expect(books.get_by_role("row", name="Event 7")).to_contain_text("<b>no</b>")
    expect(page.get_by_role("alert", name="Warnings")).to_contain_text("skipped 1 bad event")
    expect(page.get_by_role("link", name="histograms.root")).to_be_visible()
    attempts = page.get_by_role("region", name="Attempts").get_by_role("row")
    expect(attempts).to_have_text([re.compile(text) for text in ("Outcome", "^1", "^2.*Succeeded")])


def test_html_in_a_job_name_stays_text(page: Page) -> None:
    name = "<img src=x alt=injected><b>bold</b>"
    submit(page, f"name: '{name}'{QUARTER_JOB}")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect_state(page, "succeeded")
    page.get_by_role("navigation").get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("table").get_by_role("link", name=name)).to_have_text(name)
    expect(page.get_by_role("img", name="injected")).to_have_count(0)


def test_new_jobs_appear_live_and_push_older_ones_to_the_next_page(
    page: Page, service: Service
) -> None:
    page.goto("/")
    for number in range(26):
        spec = counting_job(1) | {"name": f"paged {number}"}
        job = service.api.post("/api/v1/jobs", json={"spec": spec}).raise_for_status().json()
        service.api.post(f"/api/v1/jobs/{job['id']}/cancel")
    names = page.get_by_role("table").get_by_role("link")
    expect(names).to_have_text([f"paged {number}" for number in range(25, 0, -1)])
    page.get_by_role("link", name="Older jobs").click()
    expect(names.first).to_have_text("paged 0")
    page.reload()
    expect(names.first).to_have_text("paged 0")


def test_a_visitor_with_no_login_is_told_how_to_get_in(signed_out_page: Page) -> None:
    signed_out_page.goto("/")
    expect(signed_out_page.get_by_role("heading", level=1)).to_have_text("Log in")
    expect(signed_out_page.get_by_role("main")).to_contain_text("login link")


def test_an_unknown_job_is_said_not_to_exist(page: Page) -> None:
    page.goto("/jobs/nothing")
    expect(page.get_by_role("heading", level=1)).to_have_text("No such job")


def test_a_lost_connection_is_shown_and_mends_without_a_reload(page: Page) -> None:
    page.goto("/")
    notice = page.get_by_role("alert", name="The service does not answer")
    page.context.set_offline(True)
    expect(notice).to_be_visible()
    page.context.set_offline(False)
    expect(notice).to_be_hidden()
