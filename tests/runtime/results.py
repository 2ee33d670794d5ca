"""All that a job yields, in a form that is equal between runs if their physics is."""

import hashlib
import json
from pathlib import Path
from typing import Any

import awkward as ak
import uproot

from runtime.command import Outcome

PROVENANCE = "hepherd.provenance"


def provenance(path: Path) -> dict[str, Any]:
    with uproot.open(path) as file:
        return json.loads(str(file[PROVENANCE]))


def results(outcome: Outcome) -> dict[str, Any]:
    """Histograms are compared exactly, so their weights must sum exactly in any order."""
    report = outcome.report
    return {path.name: content(path) for path in outcome.out.glob("*.root")} | {
        "names": sorted(path.name for path in outcome.out.iterdir() if path.name != "logs"),
        "read": report["events"]["read"],
        "skipped": report["events"]["skipped"],
        "written": {
            name: [(file["path"], file["events"]) for file in stream["files"]]
            for name, stream in report["streams"].items()
        },
        **{key: report.get(key) for key in ("cutflow", "inputs", "lumis", "side_objects")},
    }


def content(path: Path) -> dict[str, Any]:
    """Every object of one file: trees by their clusters and a digest of each branch."""
    books = provenance(path)
    found = {key: books[key] for key in ("seed", "cutflow", "skipped_events", "side_objects")}
    with uproot.open(path, handler=uproot.MemmapSource, array_cache=None) as file:
        for name, item in file.items(filter_classname=["TTree", "TH1*"]):
            if isinstance(item, uproot.TTree):
                found[f"{name} clusters"] = item.common_entry_offsets()
                found |= {f"{name} {branch.name}": _digest(branch) for branch in item.branches}
            else:
                sums = item.values(flow=True).tolist(), item.variances(flow=True).tolist()
                found[name] = (*sums, item.member("fEntries"))
    return found


def _digest(branch: uproot.TBranch) -> str:
    values = branch.array()
    digest = hashlib.sha256(ak.ravel(values).to_numpy().tobytes())
    if values.ndim > 1:
        digest.update(ak.num(values).to_numpy().tobytes())
    return f"{branch.typename} {digest.hexdigest()}"
