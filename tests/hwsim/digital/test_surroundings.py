"""Faults of the machine, the data that a core can use, and the folders that it lies in."""

import os
import shutil
import subprocess
import sys

import msgspec
import numpy as np
import pytest
import soundfile

from gen.verilog import core_for, emit_verilog
from hwsim import programs
from hwsim.digital import simulation
from hwsim.digital.verification import verify_rtl
from hwsim.report import make_report
from hwsim.report.sections import verification
from software_ref.data import Spectra, load_data
from software_ref.errors import InputError
from tests.hwsim.digital.small_cores import PAIR, small_core


def stand_in(folder, monkeypatch, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("program", "script", "message"),
    [
        ("vvp", "kill -9 $$", "icarus was killed"),
        ("vvp", "kill -9 $PPID", "the bench was killed"),
        ("vvp", "echo cannot load libpython; exit 1", "cannot load libpython"),
        ("vvp", "sleep 30", "less busy"),
        ("iverilog", "echo ivl: not found; exit 127", "could not build the bench"),
    ],
)
def test_a_broken_simulator_is_not_a_failing_core(tmp_path, monkeypatch, program, script, message):
    stand_in(tmp_path, monkeypatch, program, script)
    with pytest.raises(InputError, match=message):
        verify_rtl(small_core("stream"), frames=5, timeout=2 if "sleep" in script else None)


def test_a_missing_compiler_is_not_a_failing_core(tmp_path, monkeypatch):
    verilator = programs.VERILATOR.require()
    stand_in(tmp_path, monkeypatch, "verilator", f'exec "{verilator}" "$@"')
    stand_in(tmp_path, monkeypatch, "make", "echo 'make: g++: No such file or directory'; exit 2")
    monkeypatch.setattr(programs, "_TOOLS", tmp_path)
    with pytest.raises(InputError, match=r"needs make and a C\+\+ compiler"):
        verify_rtl(small_core("stream"), frames=5, simulator="verilator")


def test_the_kept_folder_runs_alone_on_both_simulators_under_any_name(tmp_path):
    kept = tmp_path / "un cœur à l'essai"
    assert verify_rtl(small_core("parallel"), frames=50, output=kept).passed
    environment = os.environ | {"PATH": programs.VERILATOR.search_path, "TMPDIR": str(kept)}
    for options in (["--waves"], ["--simulator", "verilator"]):
        command = [sys.executable, kept / "bench.py", *options]
        ended = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert (ended.returncode, ended.stdout[:5]) == (0, "PASS:"), ended.stderr
        assert (kept / "sim_build" / "waves.fst").exists() == (options == ["--waves"])


def test_an_emitted_core_is_checked_as_it_is_on_disk_and_its_edits_are_kept(tmp_path, monkeypatch):
    core = emit_verilog(PAIR, tmp_path, top="Mine")
    source = tmp_path / "Mine.v"
    source.write_text(edits := source.read_text().replace("(score > ", "(score >= "))
    assert not verify_rtl(core, frames=5, output=tmp_path).passed
    monkeypatch.setattr(simulation, "scratch_folder", None)  # a refusal comes before any simulator
    with pytest.raises(InputError, match=r"Mine\.v"):
        verify_rtl(core_for(PAIR, top="Mine"), output=tmp_path)
    with pytest.raises(InputError, match=r"Mine\.v"):
        emit_verilog(PAIR, tmp_path, top="Mine")
    assert source.read_text() == edits


def test_a_folder_that_has_gone_or_holds_another_core_is_not_a_failing_core(tmp_path):
    core = emit_verilog(PAIR, tmp_path / "core")
    emit_verilog(PAIR, tmp_path / "core", pipeline=2)
    with pytest.raises(InputError, match="other options"):
        verify_rtl(core)
    shutil.rmtree(tmp_path / "core")
    with pytest.raises(InputError, match="does not hold a whole core"):
        verify_rtl(core)


def test_a_staged_folder_belongs_to_its_model_whatever_the_terms(tmp_path):
    emit_verilog(PAIR, tmp_path, takes="pcm")
    assert core_for(msgspec.structs.replace(PAIR, terms="Ours."), folder=tmp_path).takes == "pcm"
    with pytest.raises(InputError, match="another model"):
        core_for(msgspec.structs.replace(PAIR, threshold=3.0), folder=tmp_path)


@pytest.fixture
def clips(tmp_path):
    random = np.random.default_rng(0)
    for split in ("train", "test"):
        for name in "ab":
            (tmp_path / split / name).mkdir(parents=True)
            soundfile.write(tmp_path / split / name / "1.wav", random.normal(0, 0.1, 800), 16_000)
    return load_data(tmp_path)


@pytest.mark.parametrize(("kind", "recordings"), [("stream", 0), ("pcm", 2), ("conceptor", 2)])
def test_every_core_takes_a_sample_of_recordings(clips, kind, recordings):
    result = verify_rtl(small_core(kind), clips, split="test", frames=120)
    assert (result.passed, result.generated, result.frames) == (True, False, 120)
    assert result.recordings == recordings
    assert 120 < result.available <= 200


def test_rows_serve_a_core_that_takes_codes_and_no_other():
    core = small_core("conceptor")
    values = np.random.default_rng(0).normal(5, 5, (30, core.model.front_end.bins))
    rows = Spectra.from_arrays(values, ["c0", "c1"] * 15)
    assert verify_rtl(core, rows).frames == 30
    with pytest.raises(InputError, match="not audio"):
        verify_rtl(small_core("pcm"), rows)


def test_the_report_plays_a_sample_of_the_recordings_and_says_so(clips, monkeypatch):
    monkeypatch.setattr(verification, "MOST_FRAMES_OF_SOUND", 110)
    model = msgspec.structs.replace(small_core("conceptor").model, classes=("a", "b", "c"))
    result = make_report(model, clips, only="verification").results["verification"]
    assert result.summary == "Staged core: 0 mismatches in 110 of 198 frames, from 2 recordings."
    assert result.repeats[0].command == "hwsim verify MODEL DATA --split test --frames 110"
