"""What the client uploads with a job, and where the job then finds it."""

import os
from pathlib import Path

import pytest
from backend.served import files_in, serving, write

from hepherd.client import HepherdError
from hepherd.client.bundle import SMALL_BYTES
from hepherd.domain.validation import parse_spec
from hepherd.inputs import resolve_inputs

MASK = '{"1": [[1, 2]]}'


@pytest.fixture
def served(api):
    with serving(api) as served:
        yield served


@pytest.fixture
def submit(served, tmp_path):
    """Returns the job as it is stored, and what was sent. Its folder is `ana` by default."""

    def submit(job, folder=tmp_path / "ana", **options):
        sent = []
        rest = {} if "command" in job else {"input": {"events": 1}, "streams": {"all": {}}}
        queued = served.client.submit(rest | job, folder=folder, on_upload=sent.append, **options)
        return queued.spec, sent[0] if sent else None

    return submit


def test_a_processor_goes_with_what_it_names_and_nothing_else(submit, tmp_path):
    needed = {
        "ana/smear.cpp": '#include <vector>\n#include "../lib/a.h"\n#include "TH1.h"\n',
        "lib/a.h": '  # include "deep/b.inc"\nauto path = setup.use_file("fixed.txt");',
        "lib/deep/b.inc": '#include "../a.h"',
        "ana/fixed.txt": "",
        "ana/py/tag.py": "import numpy, json, beside\ndef f():\n  from pkg.sub import x",
        "ana/py/beside.py": "from loose.inner import y",
        "ana/py/loose/inner.py": "from . import near",
        "ana/py/loose/near.py": "a syntax error",
        "ana/py/pkg/__init__.py": "",
        "ana/py/pkg/by_computed_name.py": "",
        "ana/py/pkg/sub/__init__.py": "",
        "ana/models/m.onnx": "model",
        "elsewhere/sf.json": "{}",
        "ana/gains.bin": "1234",
        "ana/gold.json": MASK,
    }
    others = ["ana/notes.txt", "ana/py/json.py", "ana/py/unused.py", "ana/py/loose/far.py"]
    write(tmp_path, needed | dict.fromkeys(others, "private"))
    parameters = {"a": [{"model": "models/m.onnx"}], "sf": tmp_path / "elsewhere/sf.json"}
    job = {
        "conditions": {"gains": [{"runs": (1, 2), "file": "gains.bin"}]},
        "steps": [
            {"processor": "smear.cpp"},
            {
                "processor": "py/tag.py",
                "parameters": parameters | {"mode": "py", "long": "x" * 999},
            },
            {"lumi_mask": "gold.json"},
        ],
    }
    stored, sent = submit(job)
    there = Path(sent.folder)
    assert {name: (there / name).read_text() for name in files_in(there)} == needed
    assert stored["conditions"]["gains"][0]["file"] == f"{there}/ana/gains.bin"
    assert stored["steps"][1] == {
        "processor": f"{there}/ana/py/tag.py",
        "folder": f"{there}/ana",
        "parameters": {
            "a": [{"model": "models/m.onnx"}],
            "sf": f"{there}/elsewhere/sf.json",
            "mode": "py",
            "long": "x" * 999,
        },
    }

    again, repeat = submit(job)
    assert (again, repeat.new_bytes) == (stored, 0)
    (tmp_path / "ana/gains.bin").write_text("5678")
    assert submit(job)[1].new_bytes == 4
    assert (there / "ana/gains.bin").read_text() == "1234"
    assert submit(stored) == (stored, None)  # a copy of a job names the same upload


def test_geometries_and_command_files_go_with_their_parts(submit, tmp_path):
    needed = {
        "geo/main.xml": """<!DOCTYPE gdml [<!ENTITY m SYSTEM 'parts/m.xml'>]>
            <!-- <file name="old.gdml"/> --><physvol><file name="mod/a.gdml"/></physvol>""",
        "geo/parts/m.xml": '<!ENTITY % n SYSTEM "n.xml">',
        "geo/parts/n.xml": "",
        "geo/mod/a.gdml": '<file volname="v" name="mod/b.gdml"/>',
        "geo/mod/b.gdml": "",
        "cards/z.cmnd": "\ufeffInclude = tune/t.cmnd ! why\r\n/*\ninclude = old.cmnd\n*/\n",
        "cards/tune/t.cmnd": "SLHA:file = s.slha\ninclude = /etc/passwd",
        "cards/tune/s.slha": "",
        "more.cmnd": "",
    }
    ana = write(tmp_path / "ana", needed | {"geo/old.gdml": "", "cards/old.cmnd": ""})
    settings = [f"include = {ana}/more.cmnd", "Beams:eCM = 1"]
    stored, sent = submit(
        {
            "input": {
                "pythia8": {"events": 1, "command_file": "cards/z.cmnd", "settings": settings}
            },
            "steps": [{"processor": "geant4", "parameters": {"geometry": "geo/main.xml"}}],
        }
    )
    assert files_in(sent.folder) == sorted(needed)
    assert stored["input"]["pythia8"]["settings"] == ["include = more.cmnd", "Beams:eCM = 1"]
    assert stored["input"]["pythia8"]["folder"] == stored["steps"][0]["folder"] == sent.folder
    [note] = sent.notes
    assert "'/etc/passwd' is not sent" in note


def test_a_built_in_needs_no_file_and_no_data_root(submit, tmp_path):
    write(tmp_path / "ana", {"notes.txt": ""})
    stored, _ = submit({"input": {"pythia8": {"events": 1}}})
    assert list(Path(stored["input"]["pythia8"]["folder"]).iterdir()) == []


@pytest.mark.parametrize("name", ["lists", "run [1] #2"])
def test_a_list_s_relative_lines_start_at_its_folder_here(submit, deployment, name):
    [root] = deployment.data_roots
    text = "\ufeff# mine\r\n../b.root  # first\r\n\r\nc.root\r\nd*.root"
    folder = write(root / name, {"files.txt": text, "c.root": "", "d1.root": ""})
    stored, sent = submit({"input": {"file_list": "files.txt"}}, folder)
    (folder / "files.txt").write_text("gone.root")
    files = resolve_inputs(parse_spec(stored)).files
    assert list(map(os.path.realpath, files)) == [
        str(path) for path in (root / "b.root", folder / "c.root", folder / "d1.root")
    ]
    assert files_in(sent.folder) == ["files.txt"]


def test_a_refusal_names_the_user_s_own_file_and_line(submit, tmp_path):
    ana = write(tmp_path / "ana", {"files.txt": "# mine\n\nhere.root", "here.root": "", "m": "{"})
    for job, code, says in [
        ({"input": {"file_list": "files.txt"}}, "outside_data_roots", f"'{ana}/files.txt', line 3"),
        ({"input": {"files": "here.root"}}, "outside_data_roots", "input.files[0]"),
        ({"steps": [{"lumi_mask": "m"}]}, "bad_syntax", f"steps[0].lumi_mask: '{ana}/m'"),
        ({"input": {"file_list": "file.txt"}}, "missing_file", "Did you mean 'files.txt'?"),
    ]:
        with pytest.raises(HepherdError) as refusal:
            submit(job)
        assert (refusal.value.code, says in str(refusal.value)) == (code, True), refusal.value


def test_in_a_data_root_small_files_are_sent_and_large_ones_stay(submit, deployment):
    root = write(deployment.data_roots[0], {"p.py": "", "big.onnx": "", "tables/t": ""})
    os.truncate(root / "big.onnx", SMALL_BYTES + 1)
    job = {"steps": [{"processor": "p.py", "parameters": {"m": "big.onnx", "t": "./tables/"}}]}
    stored, sent = submit(job, root)
    assert list(sent.files) == ["p.py"]
    assert stored["steps"][0]["parameters"] == {"m": f"{root}/big.onnx", "t": f"{root}/tables"}
    stored, sent = submit(job, root, upload=False)
    assert (stored["steps"][0]["processor"], sent) == (f"{root}/p.py", None)


def test_a_command_s_program_and_files_go_but_not_the_system_s(submit, tmp_path):
    ana = write(tmp_path / "ana", {"run.sh": "#!/bin/sh", "cfg/a": "a", "cfg/.git/x": "", "x": "x"})
    (ana / "run.sh").chmod(0o755)
    (ana / "cfg/link").symlink_to("../x")
    (ana / "cfg/up").symlink_to("..")
    os.mkfifo(ana / "cfg/pipe")
    stored, sent = submit({"command": ["./run.sh", "cfg"], "files": ["cfg"]})
    there = Path(sent.folder)
    assert (stored["command"], stored["files"]) == ([f"{there}/run.sh", "cfg"], [f"{there}/cfg"])
    assert files_in(there) == ["cfg/a", "cfg/link", "run.sh"]
    assert [os.access(there / name, os.X_OK) for name in files_in(there)] == [False, False, True]
    assert ((there / "cfg/link").is_symlink(), (there / "cfg/link").read_text()) == (False, "x")
    assert len(sent.notes) == 2
    assert submit({"command": ["/bin/true"]})[1] is None


def test_upload_adds_a_folder_without_its_event_files(submit, deployment):
    root = write(deployment.data_roots[0], {"p.py": "", "tables/t.csv": ""})
    _, sent = submit(
        {"input": {"files": "*.root"}, "steps": [{"processor": "p.py"}]}, root, upload="."
    )
    assert list(sent.files) == ["p.py", "tables/t.csv"]


def test_a_folder_in_the_parameters_goes_only_when_asked_for(submit, tmp_path):
    ana = write(tmp_path / "ana", {"p.py": "", "tables/t.csv": ""})
    job = {"steps": [{"processor": "p.py", "parameters": {"tables": ana / "tables"}}]}
    _, sent = submit(job)
    assert (list(sent.files), "--upload" in sent.notes[0]) == (["p.py"], True)
    stored, sent = submit(job, upload=["tables"])
    assert (files_in(stored["steps"][0]["parameters"]["tables"]), sent.notes) == (["t.csv"], [])
    assert stored["steps"][0]["parameters"]["tables"].startswith(sent.folder)


def test_a_home_folder_or_too_much_is_refused_before_anything_is_sent(
    submit, served, tmp_path, monkeypatch
):
    home = write(tmp_path / "ana", {"p.py": "", "secret": "", "huge": ""})
    os.truncate(home / "huge", 2**31)
    monkeypatch.setenv("HOME", str(home))
    for job, upload, says in [
        ({"command": ["ls"], "files": ["."]}, True, "whole home folder"),
        ({}, ["~"], "whole home folder"),
        ({}, [".."], "whole home folder"),
        ({}, ["huge"], "huge' alone has 2 GiB"),
    ]:
        with pytest.raises(HepherdError, match=says):
            submit(job, upload=upload)
    assert {method for method, _, _ in served.requests} == {"GET"}
    assert list(submit({"steps": [{"processor": "p.py"}]})[1].files) == ["p.py"]
