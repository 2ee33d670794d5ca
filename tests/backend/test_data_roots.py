from backend.cluster import spec

from hepherd.data_roots import permitted_inputs, roots_needed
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
