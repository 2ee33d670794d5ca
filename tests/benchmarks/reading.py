"""What the shared reader and further streams cost, on the grown NanoAOD."""

import json
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import uproot
from runtime.command import Job, job_on

from benchmarks.case import TIMES, Row, Setting, WrongOutputError
from benchmarks.measure import timed
from benchmarks.nanoaod import grown_nanoaod
from benchmarks.toolchain import HEPHERD, WORK

WORKERS = 16
STREAMS = 10
_HALF = {"filter": "entry_ % 2 == 0"}
_FAST = {"compression": "zstd:1"}
# About a millisecond, which is little for reconstruction or simulation.
_WORK = """
    double x = MET_pt + Sum(Jet_pt);
    for (int i = 0; i < 50000; ++i) x = std::sin(x) + 1;
    return x;"""


def shared_reader(setting: Setting, repeats: int) -> list[Row]:
    """All of the reader's CPU time counts as cost, though workers would else do its unpacking."""
    source = grown_nanoaod(round(setting.events * setting.scale / 5))
    steps = [{"define": {"x": _WORK}}, _HALF]
    job = job_on(source, *steps, streams={"all": _FAST})
    costs, whole_costs = [], []
    for pair in range(repeats):
        ways = sorted(["shared", "per_worker"], reverse=pair % 2 == 1)
        runs = {way: _run(job, WORKERS, way) for way in ways}
        (shared, report), (own, own_report) = runs["shared"], runs["per_worker"]
        if report["streams"]["all"]["events"] != own_report["streams"]["all"]["events"]:
            raise WrongOutputError("the two readers gave different events")
        costs.append(100 * (_beside_workers(report) - _beside_workers(own_report)) / own)
        whole_costs.append(100 * (shared / own - 1))
    basis = (
        f"median of {repeats} paired ({min(costs):.1f} to {max(costs):.1f}%) in {own:.0f} CPU s;"
        f" whole commands differ by {min(whole_costs):.1f} to {max(whole_costs):.1f}%"
    )
    title = f"CPU time added by the shared reader, for {WORKERS} busy workers"
    skim = job_on(whole := grown_nanoaod(setting.events), _HALF, streams={"all": _FAST})
    return [
        Row(title, median(costs), 2, "%", basis),
        _unpacked("that job, shared reader", report, source, 1.05),
        _unpacked("that job, a reader in each worker", own_report, source, None),
        _unpacked("a skim, shared reader", _run(skim, WORKERS, "shared")[1], whole, 1.05),
        _unpacked(
            "a skim, a reader in each worker", _run(skim, WORKERS, "per_worker")[1], whole, 1.05
        ),
    ]


def many_streams(setting: Setting, repeats: int) -> list[Row]:
    """The streams share out the one stream's events, so reading is spread over no more output."""
    source = grown_nanoaod(setting.events)
    ratios = []
    for pair in range(repeats):
        cost = {}
        for count in sorted([1, STREAMS], reverse=pair % 2 == 1):
            cuts = (f"entry_ / 2 % {count} == {number}" for number in range(count))
            streams = {f"s{number}": _FAST | {"filter": cut} for number, cut in enumerate(cuts)}
            cpu_seconds, report = _run(job_on(source, _HALF, streams=streams), setting.cores)
            files = [file for stream in report["streams"].values() for file in stream["files"]]
            if sum(file["events"] for file in files) != (setting.events + 1) // 2:
                raise WrongOutputError(f"{count} streams do not hold half of the events")
            cost[count] = cpu_seconds / sum(file["bytes"] for file in files)
        ratios.append(cost[STREAMS] / cost[1])
    basis = (
        f"median of {repeats} paired ({min(ratios):.2f} to {max(ratios):.2f});"
        f" {cost[STREAMS] * 1e9:.0f} against {cost[1] * 1e9:.0f} CPU s a GB"
    )
    title = f"CPU time for each output byte with {STREAMS} streams, against one"
    return [Row(title, median(ratios), 1.2, TIMES, basis, "at most")]


def _run(job: Job, workers: int, reader: str = "auto") -> tuple[float, dict[str, Any]]:
    """The whole command's CPU seconds, and its report."""
    with TemporaryDirectory(dir=WORK) as name:
        folder = Path(name)
        execution = {"workers": workers, "reader": reader}
        (folder / "job.json").write_text(json.dumps(job | {"execution": execution}))
        timing = timed([[[HEPHERD, "run", "job.json", "--out", "out"]]], folder)
        return timing.cpu_seconds, json.loads((folder / "out" / "report.json").read_text())


def _beside_workers(report: dict[str, Any]) -> float:
    return report["time"]["cpu_seconds"] - sum(each["cpu_seconds"] for each in report["workers"])


def _unpacked(subject: str, report: dict[str, Any], source: Path, bound: float | None) -> Row:
    with uproot.open(source) as file:
        once = sum(branch.uncompressed_bytes for branch in file["Events"].branches)
    unpacked = report["reading"]["decompressed_bytes"]
    basis = f"{unpacked / 1e6:,.0f} MB against {once / 1e6:,.0f} MB in the file's baskets"
    return Row(f"Bytes decompressed: {subject}", unpacked / once, bound, TIMES, basis, "at most")
