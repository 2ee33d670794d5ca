"""The hardware and versions that the figures belong to."""

import os
import platform
import re
from pathlib import Path

import psutil

from benchmarks.toolchain import TOOLS, compiler, output_of
from hepherd import __version__


def describe_machine() -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "CPU": model[1] if model else platform.machine(),
        "Cores": f"{len(os.sched_getaffinity(0))} of {os.cpu_count()}",
        "Memory": f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
        "Linux": platform.release(),
        "ROOT": output_of(TOOLS / "root-config", "--version"),
        "g++": output_of(compiler(), "-dumpfullversion"),
        "hepherd": __version__,
    }
