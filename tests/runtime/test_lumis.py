"""`lumi_mask` keeps the certified events, and the report lists the lumis processed."""

import json

import numpy as np
import pytest

from runtime.command import job_on, job_on_files
from runtime.small_files import write_file
from runtime.table import Table

GOLDEN_2017 = "Cert_294927-306462_13TeV_EOY2017ReReco_Collisions17_JSON.txt"
GOLDEN_2018 = "Cert_314472-325175_13TeV_Legacy2018_Collisions18_JSON.txt"
ENTRIES = np.arange(600)
RUNS, LUMIS = 1 + ENTRIES // 200, 1 + ENTRIES % 200 // 10
ENTRY = {"define": {"entry": "entry_"}}


def _write_events(path, entries=slice(None)):
    columns = {"run": RUNS, "luminosityBlock": LUMIS}
    return write_file(path, Events={k: v[entries].astype(np.uint32) for k, v in columns.items()})


@pytest.fixture
def events(tmp_path):
    """Runs 1 to 3, each of lumis 1 to 20, each of 10 events."""
    return _write_events(tmp_path / "events.root")


@pytest.fixture
def mask(tmp_path):
    def step(runs, name="mask.json"):
        (tmp_path / name).write_text(json.dumps(runs))
        return {"lumi_mask": name}

    return step


def _entries(outcome):
    return Table.read(outcome.out / "all.root")["entry"].tolist()


def test_a_mask_keeps_both_ends_of_its_ranges_and_is_a_line_of_the_cut_flow(command, events, mask):
    step = mask({"1": [[3, 5], [20, 20]], "3": [[19, 400]], "4": [[1, 9]]})
    outcome = command.run(job_on(events, step, ENTRY), workers=3)
    assert _entries(outcome) == [*range(20, 50), *range(190, 200), *range(580, 600)]
    assert [cut["passed"] for cut in outcome.report["cutflow"]] == [60]
    assert outcome.report["lumis"] == {"1": [[3, 5], [20, 20]], "3": [[19, 20]]}


def test_lumis_pass_every_mask_and_do_not_depend_on_other_cuts(command, events, mask):
    steps = [{"filter": "false"}, mask({"2": [[1, 10]]}), mask({"2": [[8, 15]]}, "other.json")]
    assert command.run(job_on(events, *steps)).report["lumis"] == {"2": [[8, 10]]}


@pytest.mark.parametrize("masked", [False, True])
def test_first_event_and_max_events_count_entries_before_any_mask(command, events, mask, masked):
    steps = [mask({"1": [[6, 20]], "2": [[1, 20]]})] * masked
    outcome = command.run(job_on_files([events], *steps, ENTRY, first_event=100, max_events=100))
    assert _entries(outcome) == list(range(100, 200))
    assert outcome.report["events"]["read"] == 100
    assert outcome.report["lumis"] == {"1": [[11, 20]]}


def test_a_mask_on_events_without_lumis_is_refused(command, sample_file, mask):
    message = command.refusal(job_on(sample_file, mask({"1": [[1, 1]]})))
    assert [words for words in ("steps[0]", "run") if words not in message] == []


@pytest.mark.parametrize(
    ("golden", "kept", "lumis"), [(GOLDEN_2017, 0, {}), (GOLDEN_2018, 40, {"315267": [[205, 205]]})]
)
def test_real_data_passes_only_the_golden_json_of_its_year(command, data, golden, kept, lumis):
    outcome = command.run(job_on(data / "nano_dimuon.root", {"lumi_mask": str(data / golden)}))
    assert len(Table.read(outcome.out / "all.root")["run"]) == kept
    assert outcome.report["lumis"] == lumis


def test_a_mask_of_one_lumi_keeps_its_events_of_a_real_file(command, data, mask):
    path, lumi = data / "Run2012B_SingleMu_1000.root", {"194711": [[299, 299]]}
    outcome = command.run(job_on(path, mask(lumi)))
    source, written = Table.read(path), Table.read(outcome.out / "all.root")
    assert len(written["run"]) == 693
    assert written.differences(source.rows(source["run"] == 194711)) == []
    assert outcome.report["lumis"] == lumi


def test_a_job_file_list_and_mask_as_people_save_them_mean_the_same(command, tmp_path):
    folder = tmp_path / "données brutes"
    _write_events(folder / "été 1.root", slice(250))
    _write_events(folder / "été 2.root", slice(250, None))
    texts = {
        folder / "ma liste.txt": "# summer\n\nété 1.root\n  \n# autumn\nété 2.root  \n",
        folder / "mon masque.json": '\n{\n  "2": [[5, 6]],\n\n  "3": [[1, 1]]\n}\n\n',
        tmp_path / "mon travail.yaml": """
input:
  file_list: données brutes/ma liste.txt   # from the catalogue

  max_events: 1e6
steps:
  - lumi_mask: données brutes/mon masque.json
  - define: {entry: entry_}
streams:
  all: {max_file_size: 4 GB}
resources: {memory: 4GiB}
""",
    }
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    outcome = command.call("run", tmp_path / "mon travail.yaml", "--out", "mes résultats")
    assert outcome.exit_code == 0, outcome.stderr
    [file] = outcome.report["streams"]["all"]["files"]
    written = Table.read(outcome.out / file["path"])
    assert written["entry"].tolist() == [*range(240, 260), *range(400, 410)]
