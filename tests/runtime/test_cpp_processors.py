"""The C++ interface does what its headers say."""

import shutil
import signal
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
import uproot

from runtime.command import Command, job_on, job_on_files
from runtime.gate import Gate
from runtime.table import Table

PROCESSORS = Path(__file__).parent / "processors"
SKIP = {"on_bad_event": "skip", "max_bad_events": 20}


def _step(file, **parameters):
    return {"processor": str(PROCESSORS / file), "parameters": parameters}


def _tour(mode, **parameters):
    return _step("tour.cpp", mode=mode, **parameters)


def _arrays(outcome):
    with uproot.open(outcome.out / "all.root") as file:
        return file["Events"].arrays()


def _histogram(outcome, name):
    with uproot.open(outcome.out / "histograms.root") as file:
        return file[name]


def _assert_mentions(text, *phrases):
    assert [phrase for phrase in phrases if phrase not in text] == [], text


@pytest.fixture(scope="module")
def events(sample_file):
    with uproot.open(sample_file) as file:
        return file["Events"].arrays()


@pytest.fixture(scope="module")
def mirrored(module_command, inputs):
    """Each of 13 leaf types in 5 shapes, before and after; a filter leaves gaps in each range."""
    source = inputs / "clustered.root"
    outcome = module_command.run(job_on(source, {"filter": "id % 7 != 3"}, _step("mirror.cpp")))
    before = Table.read(source)
    names = [name for name in before.columns if "_" in name]
    assert len(names) == 13 * 5
    return names, before.rows(before["id"] % 7 != 3), Table.read(outcome.out / "all.root")


def _same_bits(rows, expected):
    def bits(arrays):
        return [(array.dtype.str[1:], array.tobytes()) for array in map(np.ravel, arrays)]

    return bits(rows) == bits(expected)


def test_every_type_and_shape_is_read_and_written_bit_for_bit(mirrored):
    names, before, after = mirrored
    assert [name for name in names if not _same_bits(after[f"copy_{name}"], before[name])] == []


def test_every_type_can_be_read_as_double(mirrored):
    names, before, after = mirrored
    for name in names:
        with np.errstate(invalid="ignore"):
            expected = np.concatenate(list(before[name]), axis=None).astype(np.float64)
        found = np.concatenate(list(after[f"wide_{name}"]), axis=None)
        np.testing.assert_array_equal(found, expected, err_msg=name, strict=True)


def test_a_replaced_array_keeps_its_type_and_shape(mirrored):
    names, before, after = mirrored
    for name in names:
        old, new = before.columns[name], after.columns[name]
        assert (new.type_name, new.counter) == (old.type_name, old.counter)
        assert _same_bits(new.values, (np.ravel(row)[::-1] for row in old.values)), name


@pytest.fixture(scope="module")
def jets(module_command, sample_file):
    later = {"define": {"revealed": "_hidden", "hard_sum": "Sum(Hard_index)"}}
    return module_command.run(job_on(sample_file, {"filter": "flag"}, _tour("jets"), later))


@pytest.fixture(scope="module")
def with_hard_jet(events):
    return events[events.flag & ak.any(events.Jet_pt > 40, axis=1)]


def test_dropped_events_are_not_written_and_the_step_is_a_line_of_the_cut_flow(
    jets, events, with_hard_jet
):
    assert _arrays(jets).entry.tolist() == with_hard_jet.id.tolist()
    assert jets.report["cutflow"] == [
        {"name": "flag", "passed": ak.sum(events.flag)},
        {"name": "tour", "passed": len(with_hard_jet)},
    ]


def test_arrays_get_the_counter_that_they_name(jets, with_hard_jet):
    columns = Table.read(jets.out / "all.root").columns
    counters = {"Hard_pt": "nHard", "Hard_index": "nHard", "ends": "nends"}
    counters |= {"Jet_isHard": "nJet", "Jet_twice": "nJet"}
    assert {name: columns[name].counter for name in counters} == counters
    written, pt = _arrays(jets), with_hard_jet.Jet_pt
    assert written.Hard_pt.tolist() == pt[pt > 40].tolist()
    assert written.Hard_index.tolist() == ak.local_index(pt)[pt > 40].tolist()
    assert written.Jet_isHard.tolist() == (pt > 40).tolist()
    assert written.Jet_twice.tolist() == (2 * pt).tolist()


def test_an_array_starts_empty_grows_as_needed_and_is_replaced_by_set(jets, with_hard_jet):
    written = _arrays(jets)
    assert written.ramp.tolist() == [list(range(n % 100)) for n in with_hard_jet.id.tolist()]
    assert written.ends.tolist() == with_hard_jet.Jet_pt[:, [0, -1]].tolist()


def test_a_replaced_number_keeps_its_type(jets, with_hard_jet):
    expected = (1 - with_hard_jet.x.to_numpy().astype(np.float64)).astype(np.float32)
    np.testing.assert_array_equal(_arrays(jets).x.to_numpy(), expected, strict=True)


def test_later_steps_read_new_columns_and_hidden_ones_are_not_written(jets, with_hard_jet):
    written = _arrays(jets)
    assert "_hidden" not in written.fields
    assert written.revealed.tolist() == (3 * with_hard_jet.nJet).tolist()
    assert written.hard_sum.tolist() == ak.sum(written.Hard_index, axis=1).tolist()


def test_histograms_hold_the_fills_of_kept_and_dropped_events(jets, events):
    seen = events[events.flag]
    x, weight = seen.x.to_numpy(), seen.weight.to_numpy()
    edges = [-np.inf, *np.linspace(0.25, 0.75, 5), np.inf]
    even = _histogram(jets, "even")
    assert even.values(flow=True) == pytest.approx(np.histogram(x, edges, weights=weight)[0])
    assert even.variances(flow=True) == pytest.approx(np.histogram(x, edges, weights=weight**2)[0])
    counts, _ = np.histogram(ak.ravel(seen.Jet_pt).to_numpy(), [-np.inf, 20, 30, 100, np.inf])
    assert _histogram(jets, "uneven").values(flow=True).tolist() == counts.tolist()


def test_random_numbers_are_those_of_an_expression_of_the_same_name(command, sample_file):
    draws = "ROOT::RVecD{rng_.uniform(), rng_.normal(5, 2), (rng_.uniform(), rng_.uniform(-3, 3))}"
    job = job_on_files([sample_file], first_event=50, max_events=2000, event_id=["id", "nJet"])
    job["seed"] = 5
    expression = command.run(job | {"steps": [{"define": {"drawn": draws}, "name": "tour"}]})
    expected = _arrays(expression).drawn.tolist()
    assert len({row[0] for row in expected}) == 2000

    by_stem = command.run(job | {"steps": [_tour("draws")]}, workers=0)
    assert _arrays(by_stem).drawn.tolist() == expected
    renamed = command.run(job | {"steps": [_tour("draws") | {"name": "other"}]})
    assert not ak.any(_arrays(renamed).drawn == ak.Array(expected))


def test_a_generator_that_keeps_all_gives_a_cross_section_and_no_cut(command):
    report = command.run(job_on(1000, _tour("draws"))).report
    assert report["cutflow"] == []
    expected = {"value_pb": 1.5, "error_pb": 0, "events": 1000, "sum_of_weights": 500}
    assert report["cross_section"] == pytest.approx(expected, abs=1e-6)


def test_parameters_of_each_kind_arrive(command, tmp_path):
    (tmp_path / "table.txt").write_text("41")
    numbers = {"scale": 2, "truth": True, "small": 255, "count": 1e6}
    numbers |= {"large": 2**64 - 1, "negative": -(2**63)}
    others = {"cuts": {"pt": 0.5}, "edges": [1, 2.5], "rows": [[1], [2, 3]], "absent": None}
    texts = {"label": "µ 'and' e", "year": 2024}
    step = _tour("parameters", table="table.txt", **numbers, **others, **texts)
    outcome = command.run(job_on(1, step))
    [found] = _arrays(outcome).tolist()
    expected = {name: [value] for name, value in numbers.items()}
    expected |= {"nested": [0.5], "edges": [1, 2.5], "row": [2, 3], "absent": [17], "table": [41]}
    texts["source"] = PROCESSORS / "tour.cpp"
    expected |= {name: list(str(text).encode()) for name, text in texts.items()}
    assert {name: found[name] for name in expected} == expected
    [warning] = outcome.report["warnings"]
    _assert_mentions(warning, "tour.cpp", "these numbers are preliminary")


@pytest.mark.parametrize(
    ("parameters", "phrases"),
    [
        ({}, ["parameters.scale", "required", "a number"]),
        ({"scale": "big"}, ["parameters.scale", "expected a number"]),
        ({"scale": 1, "small": 256}, ["parameters.small", "from 0 to 255"]),
        ({"scale": 1, "count": 1.5}, ["parameters.count", "a whole number"]),
        ({"scale": 1, "edges": [1, "two"]}, ["parameters.edges", "each item is a number"]),
        ({"scale": 1, "lable": "x"}, ["parameters.lable", "no such parameter", "'label'"]),
        ({"scale": 1, "cuts": {"eta": 1}}, ["parameters.cuts.eta", "no such parameter"]),
        ({"scale": 1, "table": "gone.txt"}, ["parameters.table", "gone.txt"]),
    ],
)
def test_a_bad_parameter_refuses_the_job_by_name(command, parameters, phrases):
    message = command.refusal(job_on(1, _tour("parameters", **parameters)))
    _assert_mentions(message, "steps[0]", *phrases)


DECLARATIONS = {
    "throw": ["tour.cpp", "no geometry"],
    "refuse": ["parameters.mistake", "choose another"],
    "unknown column": ["tour.cpp", "'Jet_ptt'", "'Jet_pt'"],
    "array as number": ["'Jet_pt'", "float32[nJet]"],
    "fraction as whole": ["'x'", "int32", "float32"],
    "counter": ["'nJet'", "cannot be replaced"],
    "other shape": ["'x'", "replacement"],
    "bad name": ["'two words'"],
    "edges": ["'falling'", "edges"],
    "twice": ["'again'", "twice"],
}


@pytest.mark.parametrize("mistake", DECLARATIONS)
def test_a_bad_declaration_refuses_the_job(command, sample_file, mistake):
    message = command.refusal(job_on(sample_file, _tour("declares", mistake=mistake)))
    _assert_mentions(message, "steps[0]", *DECLARATIONS[mistake])


def test_a_crash_in_the_constructor_names_the_processor(command):
    outcome = command.attempt(job_on(1, _tour("declares", mistake="crash")))
    assert outcome.exit_code in (1, 2)
    _assert_mentions(outcome.stderr, "tour.cpp", "SIGSEGV")


FAULTS = {
    "throw": "no calibration",
    "throw a number": "exception",
    "crash": "SIGSEGV",
    "abort": "SIGABRT",
    "index": "Jet_pt[99] does not exist",
    "token": "token",
    "unset": "'number' was not set",
    "overflow": "'narrow' stays int32",
    "longer": "'Jet_beside'",
    "unequal": "'Pair_second'",
    "drop": "keeps_all",
    "unreadable": "'narrow' has a value",
}
FAULT_ENTRIES = {fault: 100 + 150 * number for number, fault in enumerate(FAULTS)}


def _faulty(files, entries, **settings):
    narrow = {"define": {"narrow": f"entry_ == {entries.get('unreadable', -1)} ? 256 : 255"}}
    step = _tour("faults", faults={str(entry): fault for fault, entry in entries.items()})
    return job_on_files(files, narrow, step, **settings)


@pytest.fixture(scope="module")
def skipping(module_command, sample_file):
    job = _faulty([sample_file], FAULT_ENTRIES, max_events=2000)
    return module_command.run(job | {"execution": SKIP})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_blamed_on_its_event_and_processor(skipping, fault):
    skipped = {event["entry"]: event for event in skipping.report["events"]["skipped"]}
    event = skipped[FAULT_ENTRIES[fault]]
    assert FAULTS[fault] in event["cause"]
    _assert_mentions(event["step"], "steps[1]", "tour.cpp")


def test_a_skipped_event_leaves_nothing_and_costs_no_other(skipping, events):
    good = [entry for entry in range(2000) if entry not in FAULT_ENTRIES.values()]
    written = _arrays(skipping)
    assert written.id.tolist() == good
    assert written.Jet_beside.tolist() == events.Jet_pt[good].tolist()
    assert _histogram(skipping, "seen").values().tolist() == [len(good)]


def test_a_stack_trace_names_the_processors_own_function(skipping):
    logs = "".join(log.read_text() for log in (skipping.out / "logs").glob("worker-*.log"))
    _assert_mentions(logs, "write_through_null()", "tour.so")


@pytest.mark.parametrize(("fault", "workers"), [("throw", 0), ("crash", 2)])
def test_a_fault_fails_the_job_with_processor_file_and_entry(
    command, sample_file, tmp_path, fault, workers
):
    files = [sample_file, shutil.copy(sample_file, tmp_path / "second.root")]
    job = _faulty(files, {fault: 30_500}, first_event=29_000, max_events=2000)
    message = command.attempt(job, "--workers", str(workers)).failure("bad_event")
    _assert_mentions(message, "steps[1]", "tour.cpp", "second.root", "30500", FAULTS[fault])


def _in_ranges(sample_file, **parameters):
    step = _step("many_at_once.cpp", **parameters)
    return job_on_files([sample_file], {"filter": "id % 3 != 0"}, step, max_events=3000)


def _assert_ranges_gave(outcome, events):
    kept = events[(events.id % 3 != 0) & (events.nJet > 0)]
    written = _arrays(outcome)
    assert written.id.tolist() == kept.id.tolist()
    assert written.Jet_samePt.tolist() == kept.Jet_pt.tolist()
    assert written["sum"].tolist() == [sum(row) for row in kept.Jet_pt.tolist()]
    counts, _ = np.histogram(ak.ravel(kept.Jet_pt).to_numpy(), [0, 40, 1000])
    assert _histogram(outcome, "pt").values().tolist() == counts.tolist()
    assert outcome.report["cutflow"][-1] == {"name": "many_at_once", "passed": len(kept)}


def test_a_range_processor_reads_writes_keeps_fills_and_draws(command, sample_file, events):
    outcome = command.run(_in_ranges(sample_file))
    _assert_ranges_gave(outcome, events[:3000])
    draw = {"define": {"drawn": "rng_.uniform()"}, "name": "many_at_once"}
    expected = _arrays(command.run(job_on(3000, draw))).drawn
    written = _arrays(outcome)
    assert written.drawn.tolist() == expected[written.id].tolist()


@pytest.mark.parametrize(
    ("fault", "cause"), [("throw", "no calibration"), ("abort", "SIGABRT"), ("short", "sum has")]
)
def test_a_failed_range_is_narrowed_to_its_event(command, sample_file, events, fault, cause):
    outcome = command.run(_in_ranges(sample_file, fault=fault, at=1234) | {"execution": SKIP})
    [skipped] = outcome.report["events"]["skipped"]
    assert skipped["entry"] == 1234
    assert cause in skipped["cause"]
    _assert_ranges_gave(outcome, events[(events.id < 3000) & (events.id != 1234)])


def test_a_failure_that_no_single_event_has_blames_none(command, sample_file):
    job = _in_ranges(sample_file, fault="groups") | {"execution": SKIP}
    message = command.attempt(job, "--workers", "2").failure("fails_only_in_groups")
    _assert_mentions(message, "many_at_once.cpp", "one at a time")


@pytest.fixture(scope="module")
def interrupted(hepherd, sample_file, tmp_path_factory):
    """A job, and the folder with its processor's files and its unfinished output."""
    gate = Gate(tmp_path_factory.mktemp("gate"), 20_000)
    folder = tmp_path_factory.mktemp("interrupted")
    for name in ("constant.cpp", "constant.h"):
        shutil.copy(PROCESSORS / name, folder)
    (folder / "table.txt").write_text("41")
    steps = [{"processor": "constant.cpp"}, _tour("parameters", scale=1, table="table.txt")]
    job = job_on(sample_file, *steps, gate.step, streams={"all": {"keep": ["id", "value"]}})
    with Command(hepherd, folder).launch(job, "--workers", "1", out=folder / "out") as running:
        gate.next_arrival(running)
        running.process.send_signal(signal.SIGTERM)
        assert running.wait().report["status"] == "interrupted"
    gate.open()
    return job, folder


def test_a_job_resumes_after_its_folder_has_moved(command, interrupted, tmp_path):
    job, folder = interrupted
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    outcome = command.resume(job, tmp_path / "out")
    assert outcome.report["events"]["resumed"] > 0
    assert _arrays(outcome).tolist() == [{"id": n, "value": 100} for n in range(30_000)]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("constant.cpp", "100", "200"), ("constant.h", "= 1", "= 2"), ("table.txt", "41", "42")],
)
def test_resume_refuses_a_changed_source_header_or_file(
    command, interrupted, tmp_path, name, old, new
):
    job, folder = interrupted
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text((folder / name).read_text().replace(old, new))
    outcome = command.attempt(job, "--resume", out=tmp_path / "out")
    assert outcome.exit_code == 2
    assert name in outcome.stderr
