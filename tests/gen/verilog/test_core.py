import json
import os
import re
import subprocess
import sys

import msgspec
import numpy as np
import pytest

from gen.verilog import build_core, core_for, emit_verilog
from gen.verilog.names import module_name
from software_ref.catalogue import QUANTILE_MODELS, load_model
from software_ref.errors import InputError
from tests.recognisers import model_of, recogniser


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", QUANTILE_MODELS)
def test_shipped_models_lint_clean(lint, name):
    core = build_core(load_model(name))
    assert lint(core.top, core.verilog) == ""


def test_the_linter_would_notice(lint, example1):
    core = build_core(example1)
    assert "WIDTH" in lint(
        core.top, core.verilog.replace("wire [7:0] max_62_74;", "wire [6:0] max_62_74;")
    )


def test_the_header_tells_a_reviewer_what_they_need(example1):
    header = build_core(example1, pipeline=3, bits=6).verilog.partition("`timescale")[0]
    for fact in ("max(s62..s74) - s1", "1937.5 to 2312.5 Hz", "0, 63)", "Latency: 3", "out_valid"):
        assert fact in header


def test_the_manifest_gives_the_coding(tmp_path, example1):
    emit_verilog(example1, tmp_path, bits=5)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["classes"] == ["dcl", "iy"]
    assert f"module {manifest['top']} (" in (tmp_path / manifest["sources"][0]).read_text()
    assert manifest["input"] == {"bits": 5, "step": pytest.approx(40 / 31), "offset": -8}


def test_the_same_bytes_every_run(command, tmp_path):
    for seed in "12":
        command("gen.verilog", "--classifier", "aa-ao", "-o", seed, PYTHONHASHSEED=seed)
    build_core(load_model("iy-sh")).files()  # MyHDL keeps state between conversions
    emit_verilog(load_model("aa-ao"), tmp_path / "3")
    assert contents(tmp_path / "1") == contents(tmp_path / "2") == contents(tmp_path / "3")
    assert not any(str(tmp_path).encode() in text for text in contents(tmp_path / "1").values())


def test_the_bench_runs_without_hwsim_and_can_fail(tmp_path, example1):
    folder = tmp_path / 'a "cœur"'
    emit_verilog(example1, folder)
    for package in ("gen", "hwsim", "myhdl", "numpy", "rtl", "software_ref"):
        (tmp_path / f"{package}.py").write_text("raise ImportError")

    def bench():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        ended = subprocess.run(
            [sys.executable, folder / "bench.py"], env=environment, capture_output=True, text=True
        )
        return ended.returncode, ended.stdout + ended.stderr

    status, output = bench()
    assert status == 0
    assert re.fullmatch(r"PASS: 1\d\d\d frames, 0 mismatches\n", output)
    source = folder / "dcl_iy_core.v"
    source.write_text(source.read_text().replace("(score > ", "(score >= "))
    status, output = bench()
    assert status == 1
    assert "out_class is 1, expected 0" in output
    for name, nothing in {"runs.json": "[]", "input.hex": "", "classes.hex": ""}.items():
        (folder / name).write_text(nothing)
    assert bench() == (1, "FAIL: 0 frames, 0 mismatches\n")


def test_users_can_simulate_the_myhdl_design(example1):
    codes = np.random.default_rng(0).integers(0, 256, (20, 256))
    design = build_core(example1, pipeline=2).design
    for _ in range(2):
        assert np.array_equal(design.simulate(codes)["score"], example1.integer_score(codes))


@pytest.mark.parametrize(
    "name", ["h#", "module", "3", "", "verilator", "é*/\nendmodule\\", "synthesis translate_off"]
)
def test_users_text_stays_text(lint, example1, name):
    core = build_core(msgspec.structs.replace(example1, classes=("x", name or "y")), name)
    assert lint(core.top, core.verilog) == ""
    assert core.verilog.isascii()
    assert core.verilog.count("\nendmodule") == 1
    assert "*/" not in core.verilog


def test_module_names():
    assert [module_name(name) for name in ("dcl-iy", "2 Ünï")] == [
        "dcl_iy_core",
        "model_2_uni_ff46f5a2_core",
    ]


def test_users_own_files_are_never_replaced(tmp_path, example1):
    (tmp_path / "bench.py").write_text("mine")
    with pytest.raises(InputError, match="hwsim did not write it"):
        emit_verilog(example1, tmp_path)
    assert contents(tmp_path) == {"bench.py": b"mine"}

    (tmp_path / "bench.py").rename(tmp_path / "notes.txt")
    for bits in (4, 5):
        emit_verilog(example1, tmp_path, bits=bits)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("options", [{}, {"arch": "stream"}, {"takes": "pcm"}], ids=str)
def test_the_top_module_can_be_named_and_is_found_again(tmp_path, example1, lint, options):
    core = emit_verilog(example1, tmp_path / "out", top="Vowel_2", bits=5, **options)
    assert "module Vowel_2 (" in (tmp_path / "out" / "Vowel_2.v").read_text()
    assert lint("Vowel_2", core.verilog) == ""
    assert all(bits % 8 == 0 for port, bits in core.ports.items() if port.endswith("tdata"))
    assert core_for(example1, folder=tmp_path / "out").manifest == core.manifest


@pytest.mark.parametrize("top", ["", "2x", "a b", "../a", "é", "a\n", "logic", "hwsim_player"])
def test_a_top_that_is_no_identifier_is_refused(example1, top):
    with pytest.raises(InputError, match=r"identifier|reserved"):
        core_for(example1, top=top)


def test_the_delay_and_the_terms_travel_with_the_core(tmp_path):
    model = msgspec.structs.replace(model_of(recogniser(lag=2)), terms="Ours.\n`define X */")
    core = emit_verilog(model, tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["delay"] == model.delay > 0
    assert manifest["delay_seconds"] == model.delay * 8 / 16_000
    assert manifest["terms"] == model.terms == (tmp_path / "TERMS.txt").read_text().strip()
    header = core.verilog.partition("`timescale")[0]
    assert f"// Delay: {model.delay} frames ({model.delay / 2:g} ms)" in header
    assert "// Terms: Ours. `define X \\x2a/\n" in header
