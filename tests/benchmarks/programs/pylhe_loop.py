"""LHE to ROOT with pylhe and uproot. Flat lists are quicker than pylhe's own `to_awkward`.

Usage: pylhe_loop.py INPUT OUTPUT ZSTD_LEVEL
"""

import sys

import awkward as ak
import numpy as np
import pylhe
import uproot


def main(source: str, output: str, level: str) -> None:
    weights, counts, rows = [], [], []
    for event in pylhe.LHEFile.fromfile(source, with_attributes=False).events:
        weights.append(event.eventinfo.weight)
        counts.append(len(event.particles))
        rows += [(p.id, p.status, p.px, p.py, p.pz, p.e, p.m) for p in event.particles]
    kinds = [("pdgId", "i4"), ("status", "i4")]
    kinds += [(name, "f8") for name in ("px", "py", "pz", "e", "mass")]
    flat = np.array(rows, dtype=kinds)
    particles = ak.zip({name: ak.unflatten(flat[name].copy(), counts) for name, _ in kinds})
    with uproot.recreate(output, compression=uproot.ZSTD(int(level))) as file:
        tree = file.mktree("Events", {"weight": "f8", "Particle": particles.type.content})
        tree.extend({"weight": np.array(weights), "Particle": particles})


if __name__ == "__main__":
    main(*sys.argv[1:])
