"""A friend gives the input's events further columns, entry for entry."""

import numpy as np
import pytest
import uproot

from runtime.command import job_on_files
from runtime.parts import SplitJob, assert_as_unsplit
from runtime.small_files import write_file

IDS = np.arange(100)


def _scores(ids):
    return {"score": ids * 0.5, "hits": [[each] * (each % 3) for each in ids.tolist()], "id": -ids}


@pytest.fixture
def files(tmp_path):
    return [
        write_file(tmp_path / f"main{number}.root", Events={"id": ids}, Scores=_scores(ids))
        for number, ids in enumerate(np.split(IDS, [30]))
    ]


def _assert_joined(outcome, prefix):
    with uproot.open(outcome.out / "all.root") as file:
        assert "Scores" not in file or prefix != "Scores"
        written = file["Events"].arrays()
    kept = IDS[IDS > 20]
    assert written.id.tolist() == kept.tolist()
    assert written[f"{prefix}_id"].tolist() == (-kept).tolist()
    assert written.hits.tolist() == _scores(kept)["hits"]


def test_a_friend_may_be_in_the_input_s_own_files(command, files):
    cut = {"filter": "score > 10 && Scores.id == -id"}
    _assert_joined(command.run(job_on_files(files, cut, friends=[{"tree": "Scores"}])), "Scores")


def test_a_friend_may_be_cut_into_other_files_also_in_a_split_job(files, tmp_path):
    for number, ids in enumerate(np.split(IDS, [7, 64])):
        write_file(tmp_path / "friends" / f"{number}.root", Tagger=_scores(ids))
    friend = {"files": ["friends/*.root"], "name": "nn"}
    job = job_on_files(files, {"filter": "nn.score > 10"}, friends=[friend])
    split = SplitJob(job | {"split": {"tasks": 2}, "execution": {"reader": "shared"}}, tmp_path)
    whole = split.run(None)
    _assert_joined(whole, "nn")
    assert_as_unsplit(split.join(split.run_parts()), whole)


def test_a_friend_with_other_entries_or_in_another_order_is_refused(command, files):
    for its_files, phrase in [(files[:1], "it has 30 entries"), (files[::-1], "has 70 entries")]:
        friend = {"files": list(map(str, its_files)), "tree": "Scores"}
        assert phrase in " ".join(command.refusal(job_on_files(files, friends=[friend])).split())
