import pytest
from backend.cluster import spec

from hepherd.data_roots import permitted_inputs, roots_needed
from hepherd.domain.errors import BadJobError
from hepherd.domain.validation import parse_spec


def test_the_roots_found_for_a_job_admit_its_globs_and_links(tmp_path):
    for folder in ("runs/a", "runs/b", "links", "store"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("runs/a/x.root", "runs/b/x.root", "store/y.root"):
        (tmp_path / file).touch()
    (tmp_path / "links/y.root").symlink_to(tmp_path / "store/y.root")
    job = parse_spec(spec(input={"files": [f"{tmp_path}/runs/*/x.root", f"{tmp_path}/links/*"]}))
    roots = roots_needed(job)
    assert roots == [tmp_path / "runs", tmp_path / "links", tmp_path / "store"]
    assert len(permitted_inputs(job, roots).files) == 3


def test_the_roots_found_for_a_job_admit_its_list_and_its_masks(tmp_path):
    for file, text in {"lists/l": "../store/a.root", "store/a.root": "", "masks/m": "{}"}.items():
        (tmp_path / file).parent.mkdir()
        (tmp_path / file).write_text(text)
    steps = [{"lumi_mask": f"{tmp_path}/masks/m"}]
    job = parse_spec(spec(input={"file_list": f"{tmp_path}/lists/l"}, steps=steps))
    roots = roots_needed(job)
    assert roots == [tmp_path / "lists", tmp_path / "store", tmp_path / "masks"]
    assert permitted_inputs(job, roots).lumi_masks == {0: []}


def test_the_roots_found_for_a_job_admit_its_code_and_its_payloads(tmp_path):
    for file in ("gains/a.bin", "code/smear.cpp", "job/calo.gdml"):
        (tmp_path / file).parent.mkdir()
        (tmp_path / file).touch()
    step = {"processor": f"{tmp_path}/code/smear.cpp", "folder": f"{tmp_path}/job"}
    conditions = {"gains": [{"runs": [1, 1], "file": f"{tmp_path}/gains/a.bin"}]}
    job = parse_spec(spec(steps=[step], conditions=conditions))
    assert roots_needed(job) == [tmp_path / "gains", tmp_path / "code", tmp_path / "job"]


def test_a_hidden_file_in_a_data_root_is_not_read_even_as_a_list(tmp_path):
    (tmp_path / "token").write_text("a-secret")
    job = parse_spec(spec(input={"file_list": f"{tmp_path}/token"}))
    with pytest.raises(BadJobError) as caught:
        permitted_inputs(job, [tmp_path], hidden=[tmp_path / "token"])
    assert caught.value.code == "outside_data_roots"
    assert "a-secret" not in caught.value.message
