"""Prints the mass peak that a job left in the folder that is named."""

import sys

import numpy as np
import uproot

folder = sys.argv[1]
counts, edges = uproot.open(f"{folder}/histograms.root")["mass"].to_numpy()
for low, count in zip(edges[:-1], counts, strict=True):
    print(f"{low:3.0f} GeV {'#' * round(40 * count / counts.max())}")

mass = uproot.open(f"{folder}/pairs.root")["Events"]["mass"].array(library="np")
first, median, third = np.percentile(mass, [25, 50, 75])
print(f"{len(mass)} pairs; median {median:.1f} GeV; half lie within {third - first:.1f} GeV")
