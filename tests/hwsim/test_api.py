"""`import hwsim`: one small interface, whose functions give what their commands give."""

import inspect
import json
import re
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import hwsim
from hwsim.cli import app

# Small options, so that each kind trains, simulates and synthesises in seconds.
KINDS = {
    "b": {"max_len": 2},
    "owa": {"ranges": "1-2,9-10"},
    "network": {"max_len": 2, "cells": 70},
    "conceptor": {"neurons": 0, "look_ahead": 0, "kilobytes": 2},
    "system": {"neurons": 0, "look_ahead": 0, "kilobytes": 2},
}


def printed(*words):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("recordings"), np.random.default_rng(0)
    for number, speaker in enumerate(["ann", "bob", "cai", "dov"]):
        tone = np.sin(np.arange(1200) * (0.3 + 0.01 * number)) / 4
        sound = np.concatenate([np.zeros(1200), tone]) + random.normal(0, 0.002, 2400)
        (folder / speaker).mkdir()
        soundfile.write(folder / speaker / "take.wav", sound, 2000)
        (folder / speaker / "take.txt").write_text("0\t0.6\tsil\n0.6\t1.2\ttone\n")
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_each_function_equals_its_command(recordings, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    data = hwsim.load_data(recordings)
    model = hwsim.train(data, kind=kind, **KINDS[kind])
    flags = [word for n, v in KINDS[kind].items() for word in (f"--{n.replace('_', '-')}", v)]
    printed("train", recordings, "--model", kind, *flags, "-o", "m.json")
    assert hwsim.load_model("m.json") == model

    scores = json.loads(json.dumps(hwsim.evaluate(model, data).facts()))
    assert scores == printed("evaluate", "m.json", recordings)
    assert scores["accuracy"] > 0.9
    take = recordings / "ann" / "take.wav"
    assert hwsim.predict(model, take).counts == printed("predict", "m.json", take)["counts"]

    core = hwsim.emit_verilog(model, "build/words")
    checked, told = (
        hwsim.verify(core, data, frames=8),
        printed("verify", "m.json", recordings, "--frames", 8),
    )
    assert (checked.passed, checked.frames) == (True, told["frames"])


@pytest.mark.parametrize("name", hwsim.__all__)
def test_each_name_is_documented(name):
    documented = getattr(hwsim, name)
    if name not in ("InputError", "trainer", "overwriting"):
        assert re.search(">>>|Example", inspect.getdoc(documented))


def test_importing_it_loads_nothing_heavy():
    program = "import hwsim, sys; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_errors_name_parameters_and_not_flags(recordings):
    with pytest.raises(
        hwsim.InputError, match="`cells` is for network models; add `kind='network'`"
    ):
        hwsim.train(hwsim.load_data(recordings), "b", cells=9)
    with pytest.raises(hwsim.InputError, match="name the folder that holds those"):
        hwsim.train(hwsim.load_data(recordings, classes=["tone"]))
    with pytest.raises(hwsim.InputError, match="not a QuantilePair"):
        hwsim.verify(hwsim.load_model("dcl-iy"))
