"""Prints, as JSON, what each process sees of its own life."""

import gc
import json
import os
import signal
import sys
import threading
from pathlib import Path

import numpy as np

CALLS = ["import"]
os.register_at_fork(after_in_child=lambda: CALLS.append("forked"))


def private_bytes():
    lines = Path("/proc/self/smaps_rollup").read_text().splitlines()
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith("Private_Dirty"))


class Processor:
    def __init__(self, setup):
        self.label = setup.parameter("label", str)
        self.table = np.ones(setup.parameter("table_bytes", 0) // 8)
        self.objects = [[i] for i in range(len(self.table) // 16)]
        self.seen = False
        np.ones((300, 300)) @ np.ones((300, 300))
        CALLS.append(f"construct {self.label}")

    def start_worker(self):
        CALLS.append(f"start {self.label}")
        self.seen = False
        thread = threading.Thread(target=__import__, args=["colorsys"])
        thread.start()
        thread.join()

    def before_fork(self):
        CALLS.append(f"before_fork {self.label}")

    def process(self, events):
        if not self.seen:
            self.seen = True
            gc.collect()
            facts = {
                "label": self.label,
                "calls": CALLS,
                "sum": self.table.sum(),
                "private_bytes": private_bytes(),
                "threads": len(list(Path("/proc/self/task").iterdir())),
                "interrupt_is_caught": bool(caught_signals() >> (signal.SIGINT - 1) & 1),
                "path": sys.path,
                "text": "µ",
            }
            print(json.dumps(facts, ensure_ascii=False))


def caught_signals():
    return int(Path("/proc/self/status").read_text().split("SigCgt:")[1].split()[0], 16)
