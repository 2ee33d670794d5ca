"""What the tests of remote input share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest
import uproot

from runtime.command import Job, Outcome
from runtime.table import Table

# Columns that lie apart in each cluster of the sample, so that a range of events is many of bytes.
KEPT = ["id", "x", "nJet", "Jet_eta", "nMuon", "Muon_charge"]


def forget_credentials(patch: pytest.MonkeyPatch, folder: Path) -> None:
    """Those of whoever runs the tests. It also makes the wait for a dead server short."""
    for name in ("BEARER_TOKEN", "BEARER_TOKEN_FILE", "HEPHERD_BEARER_HOSTS", "X509_CERT_DIR"):
        patch.delenv(name, raising=False)
    patch.setenv("XDG_RUNTIME_DIR", str(folder))
    patch.setenv("X509_USER_PROXY", str(folder / "no-proxy"))
    patch.setenv("HEPHERD_REMOTE_PATIENCE", "0.1s")


def skim_of(urls: Sequence[str], *steps: Job, **execution: object) -> Job:
    """Skips bad files, so that a failure which is mistaken for one shows."""
    return {
        "input": {"files": list(urls)},
        "steps": [*steps, {"filter": "x > 0.75"}],
        "streams": {"all": {"keep": KEPT, "compression": "none"}},
        "execution": {"on_bad_file": "skip", **execution},
    }


def differences(outcome: Outcome, sample: Table, copies: int = 1) -> list[str]:
    """Of the output of `skim_of` so many copies of the sample."""
    assert outcome.exit_code == 0, outcome.stderr
    expected = sample.only(KEPT).rows(sample["x"] > 0.75)
    return Table.read(outcome.out / "all.root").differences(Table.joined([expected] * copies))


def write_large(path: Path) -> np.ndarray:
    """The column `big` is one basket that is larger than one fetch; `id` numbers the entries."""
    values = np.random.default_rng(1).random((2500, 1000))
    with uproot.recreate(path, compression=None) as file:
        tree = file.mktree("Events", {"id": np.int64, "big": np.dtype((np.float64, 1000))})
        tree.extend({"id": np.arange(len(values)), "big": values})
    return values


def all_that_it_left(outcome: Outcome) -> bytes:
    """With provenance as text, since it is compressed in the file."""
    left = [outcome.stdout.encode(), outcome.stderr.encode()]
    for path in filter(Path.is_file, outcome.out.rglob("*")):
        left.append(path.read_bytes())
        if path.parent == outcome.out and path.suffix == ".root":
            with uproot.open(path) as file:
                left += [str(text).encode() for text in file.values(filter_classname="TObjString")]
    return b"".join(left)
