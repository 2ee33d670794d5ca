"""Random kills at random moments change no output.

HEPHERD_CHAOS_KILLS and HEPHERD_CHAOS_SEED set the number of kills and their sequence.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter, deque
from contextlib import suppress
from typing import NamedTuple

import awkward as ak
import numpy as np
import psutil
import pytest

from runtime.command import HANG_SECONDS, job_on_files
from runtime.results import content, results
from runtime.small_files import write_file
from runtime.table import cluster_bounds

KILLS = int(os.environ.get("HEPHERD_CHAOS_KILLS") or 20)
SEED = int(os.environ.get("HEPHERD_CHAOS_SEED") or 1)
FILES, FILE_EVENTS = 12, 80_000


class Kill(NamedTuple):
    victim: str
    number: signal.Signals = signal.SIGKILL
    when_publishing: bool = False

    @property
    def ends_the_run(self):
        return self.victim in ("supervisor", "group")

    def __str__(self):
        return f"{self.number.name} {self.victim}" + " when publishing" * self.when_publishing


DECK = [
    *[Kill("worker")] * 8,
    *[Kill("writer")] * 4,
    *[Kill("template")] * 2,
    Kill("supervisor"),
    Kill("supervisor", signal.SIGTERM),
    *[Kill("group")] * 2,
    Kill("group", signal.SIGTERM),
    Kill("group", when_publishing=True),
]


@pytest.fixture
def job(tmp_path):
    generator = np.random.default_rng(0)
    files = []
    for number in range(FILES):
        event = np.arange(FILE_EVENTS) + number * FILE_EVENTS
        counts = generator.integers(0, 4, FILE_EVENTS)
        events = {
            "run": np.full(FILE_EVENTS, 1 + number // 4, np.uint32),
            "luminosityBlock": (1 + event // 7000).astype(np.uint32),
            "event": event,
            "pt": ak.unflatten(generator.integers(0, 99, counts.sum()).astype("f4"), counts),
        }
        path = tmp_path / f"{number}.root"
        files.append(write_file(path, Events=events, Runs={"sumw": [number + 0.5]}))
    mask = tmp_path / "mask.json"
    mask.write_text(json.dumps({"1": [[1, 9], [12, 99]], "2": [[1, 999]], "3": [[1, 130]]}))
    # The pauses stretch the run over many checkpoints, however fast the machine.
    fragile = """
        if (event % 1000 == 0) usleep(3000);
        if (event == 200001) throw std::runtime_error("no calibration");
        if (event == 700001) abort();
        return true;"""
    steps = [
        {"lumi_mask": str(mask)},
        {"define": {"u": "rng_.uniform()", "hard": "pt[pt > 50]"}},
        {"histogram": {"name": "u", "value": "u", "bins": [50, 0, 1], "weight": "npt"}},
        {"filter": fragile, "name": "fragile"},
        {"filter": "rng_.uniform() < 0.9", "name": "prescale"},
        {"histogram": {"name": "pt", "value": "pt", "bins": [20, 0, 80]}},
    ]
    return job_on_files(files, *steps, event_id=["run", "luminosityBlock", "event"]) | {
        "streams": {
            "all": {"compression": "zstd:1"},
            "parts": {"keep": ["event", "u"], "compression": "lz4:1", "max_file_size": "3MB"},
            "rare": {"filter": "u < 0.001"},
        },
        "execution": {"checkpoint_interval": "0.1s", "on_bad_event": "skip"},
    }


def _targets(running, kill):
    if kill.ends_the_run:
        return running.supervisors()
    return running.called(f"hepherd-{kill.victim}")


def _await(running, condition):
    """False if the command ends first."""
    deadline = time.monotonic() + HANG_SECONDS
    while running.process.poll() is None:
        if condition():
            return True
        assert time.monotonic() < deadline, f"the job hangs: {running.named()}"
        time.sleep(0.001)
    return False


def _strike(running, kill, dice):
    """Whether the signal reached a live process; it does unless the job ends first."""
    if kill.when_publishing:
        _await(running, lambda: any(running.out.glob("*.root")))
    else:
        if dice.random() < 0.85:  # the others may land in start-up or recovery
            _await(running, lambda: running.called("hepherd-worker"))
        with suppress(subprocess.TimeoutExpired):
            running.process.wait(dice.uniform(0, 0.5))
    while _await(running, lambda: _targets(running, kill)):
        with suppress(psutil.NoSuchProcess, IndexError):
            target = dice.choice(_targets(running, kill))
            if target.status() == psutil.STATUS_ZOMBIE:
                continue
            if kill.victim == "group":
                running.signal_group(kill.number)
            else:
                target.send_signal(kill.number)
            return True
    return False


def _run_under_fire(command, job, out, kills, dice):
    """One call of the command; takes from `kills` those that hit, and gives them."""
    hits = []
    with command.launch(job, "--resume", "--workers", str(dice.randint(1, 4)), out=out) as running:
        while kills and not any(hit.ends_the_run for hit in hits):
            if not _strike(running, kills[0], dice):
                break
            hits.append(kills.popleft())
        return running.wait(), hits


@pytest.mark.timeout(300 + 15 * KILLS)
def test_random_kills_change_no_output(command, job, tmp_path):
    undisturbed = command.run(job)
    expected = results(undisturbed)
    assert len(cluster_bounds(undisturbed.out / "all.root")) > 3
    assert len(expected["written"]["parts"]) > 2
    assert [event["entry"] for event in expected["skipped"]] == [200_001, 700_001]

    dice = random.Random(SEED)
    decks = (dice.sample(DECK, len(DECK)) for _ in range(0, KILLS, len(DECK)))
    kills = deque([kill for deck in decks for kill in deck][:KILLS])
    out, tally = tmp_path / "out", Counter()
    while kills or out.exists():
        outcome, hits = _run_under_fire(command, job, out, kills, dice)
        tally.update(map(str, hits))
        print(f"exit code {outcome.exit_code} after: {', '.join(map(str, hits)) or 'no kill'}")
        if outcome.exit_code == 0:
            assert results(outcome) == expected
            tally["jobs finished"] += 1
            tally["of those, from a checkpoint"] += outcome.report["events"]["resumed"] > 0
            shutil.rmtree(out)
        else:
            assert any(hit.ends_the_run for hit in hits), outcome.stderr
            assert outcome.exit_code != 2, outcome.stderr
            for path in out.glob("*.root"):
                assert content(path) == expected[path.name]
    print(f"seed {SEED}, {KILLS} kills:", json.dumps(tally, indent=2, sort_keys=True))
