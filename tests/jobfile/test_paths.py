"""Which files a job file names."""

import json
from pathlib import Path

import pytest

from hepherd import inputs
from hepherd.domain.errors import BadJobError
from hepherd.inputs import resolve_inputs
from hepherd.jobfile import load_job


def _job(folder, patterns, existing=(), **execution):
    for name in existing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    path = folder / "skim.yaml"
    job = {"input": {"files": patterns}, "streams": {"all": {}}, "execution": execution}
    path.write_text(json.dumps(job))
    return path


def _names(job):
    return [str(Path(file).relative_to(job.parent)) for file in resolve_inputs(load_job(job)).files]


def test_paths_start_at_the_job_file_not_the_working_folder(tmp_path, monkeypatch):
    _job(tmp_path / "jobs", ["a.root"], ["a.root"])
    (tmp_path / "a.root").touch()
    monkeypatch.chdir(tmp_path)
    assert resolve_inputs(load_job(Path("jobs/skim.yaml"))).files == [
        str(tmp_path / "jobs" / "a.root")
    ]


def test_a_job_is_named_after_its_file(tmp_path):
    assert load_job(_job(tmp_path, ["a.root"])).name == "skim"


def test_globs_are_sorted_within_the_order_of_the_list(tmp_path):
    existing = ["z.root", "d/b.root", "d/c/x.root", "d/a.root", "d/a.txt"]
    job = _job(tmp_path, ["z.root", "d/**/*.root"], existing)
    assert _names(job) == ["z.root", "d/a.root", "d/b.root", "d/c/x.root"]


@pytest.mark.parametrize("folder", ["my jobs", "données", "run[1]", "what?*"])
@pytest.mark.parametrize("pattern", ["é 1.root", "*.root"])
def test_the_name_of_the_job_folder_is_never_a_pattern(tmp_path, folder, pattern):
    assert _names(_job(tmp_path / folder, [pattern], ["é 1.root"])) == ["é 1.root"]


def test_a_file_with_glob_characters_in_its_name_is_taken_literally(tmp_path):
    assert _names(_job(tmp_path, ["a[1].root"], ["a[1].root", "a1.root"])) == ["a[1].root"]


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert _names(_job(tmp_path, ["~/a.root"], ["home/a.root"])) == ["home/a.root"]


@pytest.mark.parametrize(
    ("pattern", "code", "said"),
    [
        ("data/muosn.root", "missing_file", "Did you mean 'muons.root'?"),
        ("dtaa/muons.root", "missing_file", "Did you mean 'data'?"),
        ("dtaa/*.root", "no_match", "Did you mean 'data'?"),
        ("data/*.lhe", "no_match", "*.lhe"),
        ("data", "bad_path", "data/*.root"),
        ("data/muons.root/x", "missing_file", "muons.root/x"),
        pytest.param("x" * 300, "bad_path", "too long", id="long name"),
    ],
)
def test_a_bad_path_is_refused_at_its_place(tmp_path, pattern, code, said):
    job = _job(tmp_path, ["data/muons.root", pattern], ["data/muons.root"])
    with pytest.raises(BadJobError) as caught:
        _names(job)
    assert (caught.value.code, caught.value.place) == (code, "input.files[1]")
    assert said in caught.value.problem


@pytest.mark.parametrize("folder", ["jobs", "run[1]"])
def test_skipping_passes_on_a_missing_file_but_not_an_empty_glob(tmp_path, folder):
    job = _job(tmp_path / folder, ["gone.root", "a.root"], ["a.root"], on_bad_file="skip")
    assert _names(job) == ["gone.root", "a.root"]
    with pytest.raises(BadJobError, match="no file matches"):
        _names(_job(tmp_path / folder, ["gone*.root"], on_bad_file="skip"))


def test_skipping_does_not_hide_a_path_that_cannot_be_reached(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(BadJobError, match="cannot reach"):
        _names(_job(tmp_path, ["loop/a.root"], on_bad_file="skip"))


def test_a_job_is_the_same_from_whichever_folder_it_is_named(tmp_path):
    job = _job(tmp_path / "jobs", ["a.root"], ["a.root"])
    assert load_job(tmp_path / "jobs" / ".." / "jobs" / job.name) == load_job(job)


def test_a_file_whose_name_is_not_utf_8_is_refused_by_name(tmp_path):
    with pytest.raises(BadJobError, match=r"udce9.root' is not UTF-8"):
        _names(_job(tmp_path, ["*.root"], ["\udce9.root"]))


def test_the_limit_on_files_spans_all_patterns(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_INPUT_FILES", 3)
    assert len(_names(_job(tmp_path, ["*.root", "a.root"], ["a.root", "b.root"]))) == 3
    with pytest.raises(BadJobError, match=r"files\[1\]: a job may read at most"):
        _names(_job(tmp_path, ["*.root", "*.root"]))


@pytest.mark.parametrize("pattern", ["closed/secret.root", "closed/secrte.root", "closed/*.root"])
def test_a_refused_folder_gives_away_no_names(tmp_path, pattern):
    def guard(path, place):
        if path.is_relative_to(tmp_path / "closed"):
            raise BadJobError("forbidden", "not allowed.", place)

    spec = load_job(_job(tmp_path, [pattern], ["closed/secret.root"]))
    with pytest.raises(BadJobError, match=r"^input.files\[0\]: not allowed.$"):
        resolve_inputs(spec, guard)


@pytest.mark.parametrize(("name", "said"), [("skmi.yaml", "mean 'skim.yaml'"), (".", "directory")])
def test_an_unreadable_job_file_is_refused(tmp_path, name, said):
    _job(tmp_path, ["a.root"])
    with pytest.raises(BadJobError, match=f"cannot read the job file.*{said}"):
        load_job(tmp_path / name)
