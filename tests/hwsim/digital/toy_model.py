"""A kind of model that hwsim knows nothing of: one step, and one registration."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from myhdl import always, always_comb, block

from gen.verilog import Stage, to_rtl
from rtl.axis import bits
from software_ref.coding import Coding
from software_ref.front_end import FrontEnd, MelBands
from software_ref.model import Model
from software_ref.step import Format, Frames


@dataclass(frozen=True)
class LastBinLookUp:
    answers: tuple[int, ...]  # for each code of the last bin

    output = Format(0, 3)

    def __call__(self, codes):
        return Frames(np.array(self.answers)[codes.values[:, -1:]])


class LookUpModel(Model, frozen=True, tag="toy-look-up"):
    classes: tuple[str, ...] = ("a", "b", "c", "d")
    front_end: FrontEnd = MelBands(bins=4, window_length=12, hop=8, fft_length=16)
    coding: Coding = Coding(4, 2.0, -9.0)

    def steps(self):
        return {"classes": LastBinLookUp(tuple(code * 7 // 3 % 4 for code in range(16)))}


@block
def table(result, index, answers):
    @always_comb
    def read():
        result.next = answers[int(index)]

    table.verilog_code = """\
reg [1:0] answers [0:15];
initial $$readmemh("answers.hex", answers);
assign $result = answers[$index];"""
    result.driven, index.read = "wire", True
    return read


@block
def look_up(clk, rst, s_axis, m_axis, answers):
    found = bits(2)

    @always_comb
    def ready():
        s_axis.tready.next = not m_axis.tvalid

    @always(clk.posedge)
    def answer():
        if m_axis.tready:
            m_axis.tvalid.next = False
        if s_axis.tvalid and s_axis.tready and s_axis.tlast:
            m_axis.tvalid.next = True
            m_axis.tdata.next = found
        if rst:
            m_axis.tvalid.next = False

    return table(found, s_axis.tdata, answers), ready, answer


@to_rtl.register
def _(step: LastBinLookUp, name: str) -> Stage:
    stage = Stage.of(step, name, "A table.", partial(look_up, answers=step.answers), clocks=5)
    return replace(stage, tables={"answers.hex": bytes(step.answers).hex("\n").encode()})
