"""What `hepherd run` prints of a report."""

from pathlib import Path

from hepherd.cli.local_views import print_summary


def test_the_summary_names_each_skip_and_fill_and_rates_only_this_run(capsys):
    event = {"entry": 7, "file": "a.root", "file_entry": 2, "step": "cut", "cause": "[b]\x1b"}
    damage = {"file": "b.root", "cause": "corrupt", "entries": [0, 10]}
    report = {
        "name": "job",
        "events": {"read": 1000, "resumed": 900, "skipped": [event] * 12},
        "inputs": {
            "skipped": [damage],
            "filled": [{"column": "HLT_Mu", "value": False, "file_count": 2}],
        },
        "lumis": {"1": [[1, 3], [5, 5]]},
        "side_objects": {"names": ["Runs"], "cover_more_than_read": True},
        "time": {"wall_seconds": 2},
        "memory": {"peak_pss_bytes": 0},
        "workers": [{}],
        "cutflow": [],
        "streams": {},
    }
    print_summary(report, Path("out"))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0].startswith("job: 100 events in 2.0 s (50/s)")
    assert lines[2 : lines.index("", 2)] == [
        "Resumed 900 events from an earlier run",
        *["Skipped event 7 (entry 2 of a.root) in cut: [b]\\x1b"] * 10,
        "Skipped and 2 more: see report.json",
        "Skipped b.root: entries 0 to 9: corrupt",
        "Filled HLT_Mu = false in 2 files",
        "Lumis 4 in 1 run",
        "Side objects Runs; they cover more than was read",
    ]
