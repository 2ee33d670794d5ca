"""ROOT's own readers and `hadd` accept an output, without a warning."""

import json

import numpy as np

from runtime.command import job_on
from runtime.root_program import run_macro, run_program
from runtime.table import Table, cluster_bounds

HARD = {"define": {"hard": "Jet_pt[Jet_pt > 50]"}}


def test_root_reads_the_same_values(command, sample_file, sample):
    copies = 20  # enough for a second cluster
    where = {"files": [str(sample_file)] * copies}
    path = command.run(job_on(0, {"filter": "flag"}, HARD, input=where)).out / "all.root"
    hard = np.array([(pt > 50).sum() for pt in sample["Jet_pt"][sample["flag"]]])
    assert json.loads(run_macro("read_back", path, sample_file)) == {
        "entries": copies * len(hard),
        "clusters": len(cluster_bounds(path)) - 1,
        "differing": 0,
        "drawn": copies * hard.sum(),
        "drawn_defined": copies * hard.sum(),
        "frame": copies * np.count_nonzero(hard),
    }


def test_hadd_joins_outputs(command, sample_file, sample, tmp_path):
    cuts = {"first": "id < 9000", "empty": "false", "rest": "id >= 9000"}
    streams = {name: {"filter": cut} for name, cut in cuts.items()}
    out = command.run(job_on(sample_file, streams=streams)).out
    parts = [out / f"{name}.root" for name in cuts]
    for name, options in {"copied": ["-ff"], "refilled": ["-ff", "-O"]}.items():
        run_program("hadd", *options, tmp_path / f"{name}.root", *parts)
        assert Table.read(tmp_path / f"{name}.root").differences(sample) == []
