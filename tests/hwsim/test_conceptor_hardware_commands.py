"""Conceptor models and systems through the commands that make and check hardware."""

import json
import subprocess

import numpy as np
import pytest
import soundfile

from gen.verilog import core_for
from hwsim.digital.conceptor_fit import rom_blocks, way_out
from hwsim.digital.synthesis import DEVICES
from software_ref.catalogue import load_model
from software_ref.model_file import save_model
from tests.recognisers import gated, model_of, recogniser


@pytest.fixture
def small(tmp_path):
    save_model(model_of(recogniser()), tmp_path / "m.json")
    return "m.json"


def test_the_emitted_core_takes_codes_and_is_the_one_that_is_checked(command, small, tmp_path):
    manifest = json.loads(command("gen.verilog", "--classifier", small, "--json").stdout)
    assert manifest["input"] == {"kind": "codes", "bits": 8, "step": 0.12, "offset": -9}
    assert {"s_axis_tlast", "m_axis_tready"} < set(manifest["ports"])
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 404), 16_000)
    ended = command("hwsim", "verify", small, "a.wav", "--core", "build/m", "--json")
    result = json.loads(ended.stdout)
    assert (ended.returncode, result["frames"], result["mismatches"]) == (0, 50, 0)


def test_a_system_is_verified_from_samples_on_the_test_split(command, tmp_path):
    save_model(gated(model_of(recogniser())), tmp_path / "s.json")
    for seed, (split, samples) in enumerate((("train", 2000), ("test", 244))):
        path = tmp_path / "data" / split / split / "take.wav"
        path.parent.mkdir(parents=True)
        soundfile.write(path, np.random.default_rng(seed).normal(0, 0.1, samples), 16_000)
        path.with_suffix(".txt").write_text("0\t0.005\tc0\n0.005\t0.01\tc1\n")
    result = json.loads(command("hwsim", "verify", "s.json", "data", "--json").stdout)
    assert (result["frames"], result["mismatches"]) == (30, 0)
    assert {"spectrum", "heard", "evidence"} < set(result["streams"])


def test_synth_chooses_the_up5k(command, small):
    result = json.loads(command("hwsim", "synth", small, "--json").stdout)
    assert (result["device"], result["fits"], result["sprams"]) == ("up5k", True, 2)
    assert result["dsps"] == 3


def test_the_shipped_system_leaves_the_board_its_block_ram(tmp_path):
    """Yosys maps memories early, so this need not wait for the rest."""
    model = load_model("timit-system")
    core = core_for(model)
    (tmp_path / "core.v").write_text(core.verilog)
    script = DEVICES["up5k"].yosys_script("core.v", core.top, "-run :map_ffram")
    counts = {"SB_RAM40_4K": 4 + rom_blocks(model), "SB_SPRAM256KA": 4}
    script += "".join(f"; select -assert-count {n} t:{cell}" for cell, n in counts.items())
    subprocess.run(["yosys", "-q", "-p", script], cwd=tmp_path, check=True)
    assert rom_blocks(model) <= 25


def test_a_model_too_large_is_refused_with_the_way_out(command, tmp_path):
    save_model(model_of(recogniser(classes=100, groups=100, dimensions=50)), tmp_path / "m.json")
    ended = command("hwsim", "synth", "m.json")
    assert ended.returncode == 2
    assert "need 44 block RAMs, and the device has 30" in ended.stderr
    assert "--model conceptor --kilobytes 12.8" in ended.stderr


def test_a_core_that_just_misses_is_told_what_would_fit():
    model = load_model("timit-system")
    assert "--kilobytes 11.7`" in way_out(model, "up5k", 32)
    assert "--device up5k" in way_out(model, "hx8k", 60)
    assert way_out(load_model("dcl-iy"), "up5k", 32) is None


@pytest.mark.parametrize(
    "line",
    [
        "hwsim prove timit-system",
        "hwsim sweep timit-system esl",
        "hwsim verify timit-system --target spice",
        "gen.spice --classifier timit-system",
    ],
)
def test_jobs_for_quantile_models_refuse_it(command, line):
    ended = command(*line.split())
    assert ended.returncode == 2
    assert "is not a quantile pair or a network" in ended.stderr


def test_the_list_of_models_states_their_terms(command):
    text = command("hwsim", "models").stdout
    assert text.index("CC BY-NC-SA: no commercial use") < text.index("timit-system")
    assert text.strip().endswith("TERMS.md")
