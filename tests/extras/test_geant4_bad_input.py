"""What Geant4 would crash on, or pass over, is a refusal or a bad event that says why."""

import math

import pytest
from benchmarks.bare_geant4 import GEOMETRY
from extras.simulation import GUN, geant4, particle, write_events, written
from runtime.command import job_on, job_on_files
from runtime.gate import Gate

EXAMPLE = GEOMETRY.read_text()

WORLD = """<?xml version="1.0"?>
<!DOCTYPE gdml [<!ENTITY solids SYSTEM "parts/solids.xml">]>
<gdml xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
      xsi:noNamespaceSchemaLocation="no-such-schema.xsd">
  &solids;
  <structure>
    <volume name="Hall">
      <materialref ref="G4_Galactic"/><solidref ref="HallBox"/>
      <physvol copynumber="7"><file name="parts/block.gdml"/></physvol>
    </volume>
  </structure>
  <setup name="Default" version="1"><world ref="Hall"/></setup>
</gdml>"""
SOLIDS = '<solids>\n<box name="HallBox" x="900" y="900" z="900"/></solids>'
BLOCK = """<gdml>
  <solids><box name="BlockBox" x="150" y="150" z="150"/></solids>
  <structure>
    <volume name="Block0x7f00">
      <materialref ref="G4_W"/><solidref ref="BlockBox"/>
      <auxiliary auxtype="SensDet" auxvalue="/dump/block"/>
    </volume>
  </structure>
  <setup name="Default" version="1"><world ref="Block0x7f00"/></setup>
</gdml>"""


@pytest.fixture
def parts(tmp_path):
    """The folder of what `geometry/world.gdml` includes."""
    folder = tmp_path / "geometry" / "parts"
    folder.mkdir(parents=True)
    (folder.parent / "world.gdml").write_text(WORLD)
    (folder / "solids.xml").write_text(SOLIDS)
    (folder / "block.gdml").write_text(BLOCK)
    return folder


IN_PARTS = geant4(geometry="geometry/world.gdml", gun=GUN)


def _refusal(command, job, *options):
    return " ".join(command.refusal(job, *options).split())


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('<box name="RowBox"', '<box name="RowBox" name="Twice"', "already specified"),
        ('ref="G4_Pb"', 'ref="G4_Kryptonite"', "G4_Kryptonite"),
        ('ref="AbsorberBox"', 'ref="AbsorberBocks"', "AbsorberBocks"),
        ('"2.2 * depth"', '"2.2 * dept"', "2.2 * dept"),
        ('<box name="RowBox"', '<brick name="RowBox"', "brick"),
        ('<solidref ref="TileBox"/>', '<solidref ref="TileBox"/><physvoll/>', "physvoll"),
        ('"TileBox" x="tile_width"', '"TileBox" x="-1"', "TileBox"),
    ],
)
def test_bad_gdml_is_refused_with_its_file_and_line(command, tmp_path, old, new, said):
    (tmp_path / "bad.gdml").write_text(EXAMPLE.replace(old, new))
    line = EXAMPLE[: EXAMPLE.index(old)].count("\n") + 1
    message = _refusal(command, job_on(1, geant4(geometry="bad.gdml", gun=GUN)))
    assert f"bad.gdml:{line}:" in message
    assert said in message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "bad.gdml:1:"),
        ("<html/>", "no GDML"),
        (EXAMPLE[: EXAMPLE.index("</structure>")], "structure"),
        (EXAMPLE[: EXAMPLE.index("<setup")] + "</gdml>", "no world"),
        (EXAMPLE.replace('<materialref ref="G4_Pb"/>', ""), "Absorber"),
        (EXAMPLE.replace('<solidref ref="AbsorberBox"/>', ""), "Absorber"),
        (EXAMPLE.replace("SensDet", "Colour"), "`detectors`"),
    ],
    ids=["empty", "other XML", "cut short", "no setup", "no material", "no solid", "no detector"],
)
def test_incomplete_gdml_is_refused(command, tmp_path, text, said):
    (tmp_path / "bad.gdml").write_text(text)
    assert said in _refusal(command, job_on(1, geant4(geometry="bad.gdml", gun=GUN)))


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("solids.xml", 'z="900"', "z=900", "solids.xml:2:"),
        ("block.gdml", "G4_W", "G4_Tungsten", "block.gdml:5:"),
        (
            "block.gdml",
            "</volume>",
            '<physvol><file name="world.gdml"/></physvol></volume>',
            "itself",
        ),
        ("../world.gdml", "parts/block", "block", "geometry/block.gdml, which is no file"),
        ("../world.gdml", "parts/solids.xml", "file:///parts/solids.xml", "the URL file:"),
    ],
)
def test_a_bad_included_file_is_refused(command, parts, file, old, new, said):
    (parts / file).write_text((parts / file).read_text().replace(old, new))
    assert said in _refusal(command, job_on(1, IN_PARTS))


def test_included_files_are_read_and_must_not_change_before_a_resume(command, parts, tmp_path):
    gate = Gate(tmp_path, entry=15)
    job = job_on(20, IN_PARTS, gate.step)
    with command.launch(job, "--workers", "1") as running:
        gate.next_arrival(running)
        running.process.terminate()
        out = running.wait().out
    gate.open()
    for name, text in (("solids.xml", SOLIDS), ("block.gdml", BLOCK)):
        (parts / name).rename(parts / "kept")
        (parts / name).write_text(text.replace("0", "00", 1))
        refused = command.attempt(job, "--resume", out=out)
        assert refused.exit_code == 2
        assert name in refused.stderr
        (parts / "kept").replace(parts / name)
    table = written(command.resume(job, out))
    assert list(table.flat("dump_blockHit_copy")) == [7] * 20
    assert table["dump_block_energy"].mean() > 0.095


@pytest.mark.parametrize(
    ("parameters", "said"),
    [
        ({"geometry": "missing.gdml"}, "missing.gdml"),
        ({"physics_list": "FTFP_BART"}, "QGSP_BIC"),
        ({"physics_list": "FTFP_BERT_EMQ"}, "_EMZ"),
        ({"range_cut": 0}, "range_cut"),
        ({"magnetic_field": [2]}, "three numbers"),
        ({"detectors": {"Tiles": {}}}, "It has Absorber, Calorimeter, Layer"),
        ({"detectors": {"Tile": {"cell": {}}}}, "not `cell`"),
        ({"detectors": {"Absorber": {"cells": {"row": "Row"}}}}, "'Absorber' is placed outside"),
        ({"detectors": {"Lead": {}, "Absorber": {}}}, "one detector only"),
        ({"gun": None}, "nothing to simulate"),
        ({"gun": GUN | {"particle": "electron"}}, "e-, gamma"),
        ({"gun": GUN | {"particle": 21}}, "cannot track '21'"),
        ({"gun": GUN | {"energy": -1}}, "gun.energy"),
        ({"gun": GUN | {"position": [0, 0, -5000]}}, "outside the world"),
        ({"gun": GUN | {"direction": [0, 0, 0]}}, "gun.direction"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_refused(command, parameters, said):
    assert said in _refusal(command, job_on(1, geant4(**{"gun": GUN} | parameters)))


def test_a_second_geant4_step_is_refused(command):
    job = job_on(1, geant4(gun=GUN), geant4(gun=GUN) | {"name": "again"})
    assert "only one geant4 step" in _refusal(command, job)


def test_threads_are_refused(command):
    assert "own event loop" in _refusal(command, job_on(1, geant4(gun=GUN)), "--threads", "2")


def test_a_warning_of_geant4s_at_start_up_is_in_the_report(command, tmp_path):
    (tmp_path / "odd.gdml").write_text(EXAMPLE.replace("<solids>", "<extension/><solids>"))
    [warning] = command.run(job_on(1, geant4(geometry="odd.gdml", gun=GUN))).report["warnings"]
    assert "extensions" in str(warning)


@pytest.mark.parametrize("workers", [0, 2])
def test_an_event_that_cannot_be_simulated_is_bad_and_changes_no_other(command, tmp_path, workers):
    good = [[particle(-211, 1)]] * 9
    bad = {
        2: ([particle(11, 1), particle(21, 5)], "pdgId is 21"),
        4: ([particle(11, math.nan)], "Particle_pz[0] is not a finite number"),
        6: ([particle(11, 1), particle(2212, 1e7), particle(11, 1)], "Geant4's had"),
    }
    mixed = [bad[n][0] if n in bad else event for n, event in enumerate(good)]

    def simulate(events):
        job = job_on_files([write_events(tmp_path / "events.root", events)], geant4())
        return command.run(job | {"execution": {"on_bad_event": "skip"}}, workers)

    outcome = simulate(mixed)
    skipped = {event["entry"]: event["cause"] for event in outcome.report["events"]["skipped"]}
    assert skipped.keys() == bad.keys()
    for entry, (_, said) in bad.items():
        assert said in skipped[entry]
    others = [n for n in range(len(good)) if n not in bad]
    assert written(outcome).differences(written(simulate(good)).rows(others)) == []
