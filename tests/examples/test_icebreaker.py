import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from software_ref.errors import InputError
from tests.hwsim.digital.parity_stage import parity_core

EXAMPLE = Path(__file__).parents[2] / "examples" / "icebreaker"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return import_module("simulate")


def test_one_command_builds_a_bitstream(tmp_path):
    command = [sys.executable, EXAMPLE / "build.py", "--json"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    facts = json.loads(ended.stdout)
    image = (tmp_path / facts["image"]).read_bytes()
    assert bytes.fromhex("7eaa997e") in image[:64]  # an iCE40 bitstream's preamble
    assert 100_000 < len(image) < 2**17  # so the weights' place is free
    assert facts["fmax_mhz"] > facts["clock_mhz"]
    assert facts["sample_rate"] == pytest.approx(16_000, abs=1)


def test_the_pins_give_the_references_labels_with_weights_from_the_flash(example):
    """Each class is a parity of the codes and the weights, so any wrong sample soon shows."""
    swell = np.random.default_rng(0).normal(size=1200) * np.geomspace(1e-4, 4, 1200)  # it clips
    outcome = example.simulate(example.Board(parity_core(True)), swell)
    assert outcome.passed, outcome
    assert min(map(outcome.received.count, (b"a\r\n", b"b\r\n"))) > 10
    assert outcome.sample_rate == pytest.approx(16_000, abs=2)


def test_a_microphone_word_read_one_bit_late_is_caught(example):
    late = (EXAMPLE / "i2s_microphone.v").read_text().replace("slot == 25", "slot == 26")
    noise = np.random.default_rng(0).normal(0, 0.01, 400)
    outcome = example.simulate(
        example.Board(parity_core(True)), noise, edits={"i2s_microphone.v": late}
    )
    assert len(outcome.received) == len(outcome.expected)
    assert not outcome.passed


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050, 32_000, 44_100, 48_000])
def test_usual_rates_have_a_clock(example, rate):
    clock = import_module("board").choose_clock(rate, 4e6)
    assert clock.sample_rate == pytest.approx(rate, rel=0.005)
    assert 16e6 <= 2 * clock.hertz <= 48e6


@pytest.mark.parametrize(
    ("rate", "hertz", "advice"), [(96_000, 1e6, "--rate 16000"), (16_000, 40e6, "needs .* 40 MHz")]
)
def test_what_the_board_cannot_do_is_refused(example, rate, hertz, advice):
    with pytest.raises(InputError, match=advice):
        import_module("board").choose_clock(rate, hertz)
