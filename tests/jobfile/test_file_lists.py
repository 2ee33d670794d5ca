"""A file list means the same however it was saved, and a bad one is refused by line."""

import os
from pathlib import Path

import pytest

from hepherd.domain.errors import BadJobError
from hepherd.domain.job import MAX_INPUT_FILES
from hepherd.inputs import resolve_inputs
from hepherd.jobfile import load_job

FILES = ["z.root", "été 2018/a #1.root", "été 2018/b.root", "run#2.root"]
CLEAN = "z.root\nété 2018/*.root\nrun#2.root\n"
SAVED = {
    "clean": CLEAN,
    "BOM": f"\ufeff{CLEAN}",
    "BOM before a comment": f"\ufeff# muons\n{CLEAN}",
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "blank lines": CLEAN.replace("\n", "\n\n \t\n"),
    "comment lines": CLEAN.replace("\n", "\n#gone.root\n  # gone.root\n"),
    "trailing comments": CLEAN.replace("\n", "\t# 2 GB # checked\n"),
    "whitespace": CLEAN.replace("\n", " \N{NO-BREAK SPACE}\n\t"),
    "a spreadsheet's quotes": "".join(f'"{line}"\r\n' for line in CLEAN.splitlines()),
    "a Python list's lines": "".join(f"  '{line}',\n" for line in CLEAN.splitlines()),
}


@pytest.fixture
def folder(tmp_path):
    """The list's, which is not the job's, and has glob characters in its name."""
    folder = tmp_path / "lists[1]"
    (folder / "été 2018").mkdir(parents=True)
    for name in FILES:
        (folder / name).touch()
    return folder


def _listed(folder, text, on_bad_file="fail"):
    if text is not None:
        (folder / "files.txt").write_bytes(text)
    job = folder.parent / "job.yaml"
    job.write_text(
        f"input: {{file_list: '{folder.name}/files.txt'}}\n"
        f"streams: {{all: }}\nexecution: {{on_bad_file: {on_bad_file}}}"
    )
    return [str(Path(file).relative_to(folder)) for file in resolve_inputs(load_job(job)).files]


def _refusal(folder, text, **options):
    with pytest.raises(BadJobError) as caught:
        _listed(folder, text, **options)
    assert caught.value.place == "input.file_list"
    return caught.value


@pytest.mark.parametrize("way", SAVED)
def test_the_way_a_list_was_saved_does_not_change_its_files(folder, way):
    assert _listed(folder, SAVED[way].encode()) == FILES


@pytest.mark.parametrize("scheme", ["file:", "file://"])
def test_a_line_may_be_a_file_url(folder, scheme):
    assert _listed(folder, f"{scheme}{folder}/z.root".encode()) == ["z.root"]


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        (b"# a\r\n\r\nzz.root", "missing_file", "line 3: there is no file"),
        (b"z.root\n*.lhe", "no_match", "line 2: no file matches"),
        (b"z.root\n.", "bad_path", "is a folder"),
        (b"x" * 100_000, "bad_path", "line 1: the path is too long."),
        ("z.root\nété.root".encode("latin-1"), "bad_syntax", "line 2: not UTF-8"),
        (CLEAN.encode("utf-16"), "bad_syntax", "save the list as UTF-8"),
        (b"root\0\0\xf7", "bad_syntax", "line 1: not UTF-8"),
        (b"# nothing yet\n", "no_match", "names no file"),
        (None, "missing_file", "there is no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_list_is_refused_by_its_name_and_line(folder, text, code, said):
    error = _refusal(folder, text)
    assert error.code == code
    assert f"'{folder}/files.txt'" in error.message
    assert said in error.message


def test_skipping_passes_on_a_listed_file_that_is_missing_but_needs_the_list(folder):
    assert _refusal(folder, None, on_bad_file="skip").code == "missing_file"
    assert _listed(folder, b"gone.root\nz.root", on_bad_file="skip") == ["gone.root", "z.root"]


def test_over_a_million_files_are_refused_before_any_is_looked_for(folder):
    error = _refusal(folder, b"gone\n" * (MAX_INPUT_FILES + 1))
    assert error.code == "too_large"
    assert "a million files" in error.message


def test_a_pipe_is_refused_and_not_waited_for(folder):
    os.mkfifo(folder / "files.txt")
    assert "not a regular file" in _refusal(folder, None).message
