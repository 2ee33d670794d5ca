"""What `hepherd run` prints of a report."""

from pathlib import Path

import pytest

from hepherd.cli.books import books
from hepherd.cli.local_views import print_summary
from hepherd.cli.plots import plots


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
        "memory": {"peak_pss_bytes": 0, "worker_replacements": 3},
        "threads": 2,
        "workers": [{}],
        "cutflow": [],
        "streams": {},
    }
    print_summary(report, Path("out"))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0].startswith("job: 100 events in 2.0 s (50/s) on 1 worker of 2 threads;")
    assert lines[2 : lines.index("", 2)] == [
        "Resumed 900 events from an earlier run",
        *["Skipped event 7 (entry 2 of a.root) in cut: [b]\\x1b"] * 10,
        "Skipped and 2 more: see report.json",
        "Skipped b.root: entries 0 to 9: corrupt",
        "Filled HLT_Mu = false in 2 files",
        "Lumis 4 in 1 run",
        "Side objects Runs; they cover more than was read",
        "Replaced 3 workers over max_private_memory",
    ]


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (1234.567, 12.34, "1,235 ± 12"),
        (0.0123456, 0.000234, "0.01235 ± 0.00023"),
        (52.5, 0, "52.5"),
    ],
)
def test_a_cross_section_has_the_digits_that_its_error_allows(value, error, shown):
    report = {"cross_section": {"value_pb": value, "error_pb": error, "events": 2000}}
    assert list(books(report)) == [("Cross-section", f"{shown} pb from 2,000 events")]


def _plotted(*histograms):
    previews = [
        {"name": "h", "title": "", "edges": list(range(len(values) + 1)), "values": values}
        for values in histograms
    ]
    names = ["h"] * len(previews)
    return plots({"histograms": {"path": "h.root", "names": names, "previews": previews}})


def test_a_plot_has_each_bin_at_its_height():
    bars = ["  █ "] * 3 + ["  █▄", "  ██", "  ██"]
    assert _plotted([None, -3, 12, 5]).splitlines() == [
        "h: highest from 2 to 3, at 12",
        *("".join(character * 18 for character in row).rstrip() for row in bars),
        f"0 {'─' * 68} 4",
        "",
    ]


def test_a_narrow_peak_survives_in_a_plot_of_many_bins():
    lines = _plotted([0] * 199 + [1]).splitlines()
    assert lines[1] == " " * 66 + "█"


def test_only_the_first_histograms_are_plotted_and_empty_ones_say_so():
    expected = "h: no bin is above 0\n\n" * 3 + "and 2 more histograms in h.root\n\n"
    assert _plotted(*[[0, 0]] * 5) == expected
