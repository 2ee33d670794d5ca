"""The tutorial's commands work as they are written, and give the physics that it claims."""

import json
import os
import re
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
import uproot

from runtime.command import job_on
from runtime.table import Table

PROJECT = Path(__file__).resolve().parents[2]
TUTORIAL = (PROJECT / "docs" / "tutorial.md").read_text()
SUMMARY = re.compile(r"(\d+) pairs; median ([\d.]+) GeV; half lie within ([\d.]+) GeV")


def _blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page, flags=re.MULTILINE | re.DOTALL)


def _summaries(text):
    return [tuple(map(float, numbers)) for numbers in SUMMARY.findall(text)]


@pytest.fixture(scope="module")
def followed(hepherd, tmp_path_factory):
    """The reader's folder, and what was printed. The suite's own build stands for `make`."""
    home = tmp_path_factory.mktemp("home")
    make, *commands = "".join(_blocks(TUTORIAL, "sh")).splitlines()
    assert make.startswith("make build")
    done = subprocess.run(
        ["sh", "-e", "-c", "\n".join(commands)],
        cwd=PROJECT,
        env={"HOME": str(home), "PATH": os.defpath},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return home / "z-peak", done.stdout


def test_it_shows_each_file_as_it_is():
    link = r"\(\.\./examples/tutorial/([\w.]+)\):\n\n```\w+\n(.*?)```"
    files = [path for path in (PROJECT / "examples" / "tutorial").iterdir() if path.is_file()]
    shown = dict(re.findall(link, TUTORIAL, flags=re.DOTALL))
    assert shown == {path.name: path.read_text() for path in files}


def test_the_detector_keeps_about_two_fifths_and_nothing_warns(followed):
    folder, _ = followed
    reports = [json.loads(path.read_text()) for path in folder.glob("*/report.json")]
    assert [report["warnings"] for report in reports] == [[]] * 5
    [cut] = json.loads((folder / "detected" / "report.json").read_text())["cutflow"]
    assert cut["name"] == "muons"
    assert cut["passed"] / 2000 == pytest.approx(0.4, abs=0.05)


def test_the_peak_is_just_below_the_z_mass_as_shown(followed):
    pairs, median, width = _summaries(followed[1])[0]
    assert 90 < median < 91.2
    # Another CPU's rounding may give Pythia other events.
    [(shown_pairs, shown_median, shown_width)] = _summaries(TUTORIAL)
    assert pairs == pytest.approx(shown_pairs, rel=0.15)
    assert median == pytest.approx(shown_median, abs=0.7)
    assert width == pytest.approx(shown_width, rel=0.3)


def test_the_mass_is_that_of_the_two_hardest_muons(followed):
    with uproot.open(followed[0] / "analysed" / "pairs.root") as file:
        events = file["Events"].arrays()
    two = ak.argsort(events.Muon_pt, ascending=False)[:, :2]
    pt, eta, phi, charge = (
        events[f"Muon_{name}"][two].to_numpy().astype(float)
        for name in ("pt", "eta", "phi", "charge")
    )
    e, *p = ((pt * f).sum(axis=1) for f in (np.cosh(eta), np.cos(phi), np.sin(phi), np.sinh(eta)))
    assert events.mass.to_numpy() == pytest.approx(np.sqrt(e**2 - np.square(p).sum(0)), rel=1e-3)
    assert not charge.sum(axis=1).any()


def test_other_workers_give_the_same_pairs_and_a_coarse_detector_a_wider_peak(followed):
    folder, printed = followed
    first, again = (Table.read(folder / name / "pairs.root") for name in ("analysed", "again"))
    assert again.differences(first) == []
    fine, _, coarse = (width for _, _, width in _summaries(printed))
    assert coarse > 2 * fine


def test_the_example_of_the_cpp_reference_runs(command, sample_file, sample, tmp_path):
    [source] = _blocks((PROJECT / "docs" / "processors.md").read_text(), "cpp")
    (tmp_path / "smear.cpp").write_text(source)
    step = {"processor": "smear.cpp", "parameters": {"resolution": 0.02}}
    written = Table.read(command.run(job_on(sample_file, step)).out / "all.root")
    assert written["id"].tolist() == sample["id"][sample["nMuon"] > 0].tolist()
    ratio = written.flat("Muon_smearedPt") / written.flat("Muon_pt")
    assert (ratio.mean(), ratio.std()) == pytest.approx((1, 0.02), abs=0.001)
