"""The geant4 processor against Geant4 alone, on the example calorimeter.

Start-up is left out on every side. A peer times its second run, after a short first one. hepherd's
time is its report's `wall_seconds` less `initialise_seconds`, and so has the forks and the output.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uproot

from benchmarks.bare_geant4 import BareRun, Showers, shower_job
from benchmarks.case import TIMES, Row, Setting, WrongOutputError
from benchmarks.toolchain import HEPHERD, WORK

PARTICLE, GEV = "e-", 2
SHOWERS_PER_CORE = 1000
PLUGIN = HEPHERD.parents[1] / "libexec" / "plugins" / "geant4.so"


@dataclass(frozen=True)
class _Run:
    showers_per_second: float
    showers: Showers
    worker_private_bytes: int = 0
    worker_cpu_seconds: float = 0


def _hepherd(folder: Path, cores: int, each: int) -> _Run:
    job, out = folder / "job.yaml", folder / "out"
    job.write_text(json.dumps(shower_job(PARTICLE, GEV, cores * each)))
    command = [HEPHERD, "run", job, "--out", out, "--workers", str(cores)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise WrongOutputError(ended.stderr)
    report = json.loads((out / "report.json").read_text())
    with uproot.open(out / "showers.root") as file:
        columns = file["Events"].arrays(library="np")
    seconds = report["time"]["wall_seconds"] - report["time"]["initialise_seconds"]
    private_bytes = max(worker["peak_private_bytes"] for worker in report["workers"])
    cpu_seconds = sum(worker["cpu_seconds"] for worker in report["workers"])
    rate = len(columns["Lead_energy"]) / seconds
    return _Run(rate, Showers.of_columns(columns), private_bytes, cpu_seconds)


def _independent_loops(folder: Path, cores: int, each: int) -> _Run:
    """Their rates are added, so none is charged for waiting for another."""
    runs = [BareRun(folder, PARTICLE, GEV, each, seed=1 + core) for core in range(cores)]
    ended = [run.wait() for run in runs]
    return _Run(sum(each / seconds for seconds, _ in ended), ended[0][1])


def _threads(folder: Path, cores: int, each: int) -> _Run:
    seconds, showers = BareRun(folder, PARTICLE, GEV, cores * each, threads=cores).wait()
    return _Run(cores * each / seconds, showers)


def _cpu_ratio(cores: int, each: int) -> float:
    """Both sides share the cores at once, so that a slow spell of the machine hits both."""
    with TemporaryDirectory(dir=WORK) as name:
        peers = [BareRun(Path(name), PARTICLE, GEV, each, seed=1 + core) for core in range(cores)]
        ours = _hepherd(Path(name), cores, each)
        for peer in peers:
            peer.wait()
    return sum(peer.cpu_seconds for peer in peers) / ours.worker_cpu_seconds


_CONTENDERS: dict[str, Callable[[Path, int, int], _Run]] = {
    "hepherd": _hepherd,
    "independent bare loops": _independent_loops,
    "Geant4's own threads": _threads,
}


def showers(setting: Setting, repeats: int) -> list[Row]:
    if not PLUGIN.exists():
        print("The Geant4 case is skipped: run 'make geant4' first.", file=sys.stderr)
        return []
    each = max(20, round(SHOWERS_PER_CORE * setting.scale))
    WORK.mkdir(parents=True, exist_ok=True)
    runs: dict[str, list[_Run]] = {name: [] for name in _CONTENDERS}
    names = list(_CONTENDERS)
    for repeat in range(repeats):
        first = repeat % len(names)  # in turns, against the machine's drift
        for name in names[first:] + names[:first]:
            with TemporaryDirectory(dir=WORK) as folder:
                runs[name].append(_CONTENDERS[name](Path(folder), setting.cores, each))
            rate = runs[name][-1].showers_per_second
            print(f"Geant4: {name}: {rate:.1f} showers/s", file=sys.stderr)

    ours = runs.pop("hepherd")
    rows = [_throughput(name, ours, theirs) for name, theirs in runs.items()]
    ratios = [_cpu_ratio(setting.cores, each) for _ in range(repeats)]
    basis = f"median of {repeats}, run at once ({min(ratios):.2f} to {max(ratios):.2f})"
    title = "Geant4: showers for each CPU second, against independent bare loops"
    rows.append(Row(title, median(ratios), 0.95, TIMES, basis, "at least"))
    private_mb = max(run.worker_private_bytes for run in ours) / 1e6
    return [*rows, Row("Geant4: a worker's private memory", private_mb, None, " MB", "the peak")]


def _throughput(peer: str, ours: list[_Run], theirs: list[_Run]) -> Row:
    if found := ours[0].showers.disagreements(theirs[0].showers):
        raise WrongOutputError(f"hepherd's showers differ from those of {peer}: {found}")
    rates = [[run.showers_per_second for run in runs] for runs in (ours, theirs)]
    ratios = [one / other for one, other in zip(*rates, strict=True)]
    basis = (
        f"{median(rates[0]):.0f} against {median(rates[1]):.0f} showers/s;"
        f" median of {len(ratios)} paired ({min(ratios):.2f} to {max(ratios):.2f})"
    )
    return Row(f"Geant4: throughput against {peer}", median(ratios), 0.95, TIMES, basis, "at least")
