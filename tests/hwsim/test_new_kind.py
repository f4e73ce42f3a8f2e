"""A kind of model that this file alone defines goes the whole way, with no edit to hwsim."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from myhdl import always, always_comb, block

import hwsim
from gen.verilog import Stage, to_rtl
from software_ref.coding import Coding
from software_ref.data import Spectra, split_rows
from software_ref.front_end import FrontEnd
from software_ref.model import Model
from software_ref.step import Format, Frames


@dataclass(frozen=True)
class LastBinAbove:
    level: int

    output = Format(0, 1)

    def __call__(self, codes):
        return Frames((codes.values[:, -1:] > self.level).astype(np.int64))


class Hiss(Model, frozen=True, tag="hiss"):
    classes: tuple[str, ...]
    front_end: FrontEnd
    coding: Coding
    level: int

    def steps(self):
        return {"classes": LastBinAbove(self.level)}


@hwsim.trainer("hiss")
def train_hiss(data, classes, bits=6):
    frames = data.spectra(classes)
    coding = Coding.covering(frames.subset("train").values, bits)
    middle = np.mean([frames.training_frames(name)[:, -1].mean() for name in classes])
    return Hiss(tuple(classes), frames.front_end, coding, int(coding.encode(middle)))


@block
def last_bin_above(clk, rst, s_axis, m_axis, level):
    @always_comb
    def ready():
        s_axis.tready.next = not m_axis.tvalid

    @always(clk.posedge)
    def answer():
        if m_axis.tready:
            m_axis.tvalid.next = False
        if s_axis.tvalid and s_axis.tready and s_axis.tlast:
            m_axis.tvalid.next = True
            m_axis.tdata.next = s_axis.tdata > level
        if rst:
            m_axis.tvalid.next = False

    return ready, answer


@to_rtl.register
def _(step: LastBinAbove, name: str) -> Stage:
    return Stage.of(step, name, "Hiss.", partial(last_bin_above, level=step.level), clocks=8)


def test_it_trains_scores_emits_verifies_and_is_reported(tmp_path):
    values = np.random.default_rng(0).normal(size=(80, 4))
    values[1::2, -1] += 9
    data = Spectra.from_arrays(values, ["hum", "sss"] * 40)
    data = split_rows(data, speakers=np.arange(80) // 10)

    hwsim.save_model(hwsim.train(data, "hiss", bits=5), tmp_path / "hiss.json")
    model = hwsim.load_model(tmp_path / "hiss.json")
    assert (type(model), model.coding.bits, model.heard is None) == (Hiss, 5, False)
    scores = hwsim.evaluate(model, data)
    assert (scores.frames, scores.accuracy) == (20, 1)
    core = hwsim.emit_verilog(model, tmp_path / "core")
    checked = hwsim.verify(core, data)
    assert (checked.passed, checked.frames) == (True, 80)

    report = hwsim.write_report(model, data, tmp_path / "report.html")
    statuses = {key: result.status for key, result in report.results.items()}
    assert [statuses[key] for key in ("scores", "verification", "synthesis")] == [
        "done",
        "passed",
        "passed",
    ]
    assert report.passed
    assert "100.00% of 20 test frames are right" in (tmp_path / "report.html").read_text()
    with pytest.raises(hwsim.InputError, match=r"hiss|LastBinAbove"):
        hwsim.emit_spice(model, tmp_path / "circuit")
    with pytest.raises(hwsim.InputError, match="hiss"):
        hwsim.prove(core)
