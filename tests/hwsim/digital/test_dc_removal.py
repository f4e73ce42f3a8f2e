import re

import pytest
from msgspec.structs import replace

from gen.verilog import core_for
from hwsim.digital.verification import verify_rtl
from software_ref.coding import Coding
from software_ref.front_end import ConstantQ, LogPeriodogram, MelBands
from software_ref.quantile import Quantile, QuantilePair

SMALL = MelBands(bins=4, window_length=21, hop=7, fft_length=32)


def core_of(front_end):
    neurons, coding = (Quantile.bin(2), Quantile.bin(1)), Coding.spanning(-20.0, 30.0)
    model = QuantilePair(*neurons, 0.5, ("a", "b"), replace(front_end, remove_dc=True), coding)
    return core_for(model, takes="pcm")


@pytest.mark.parametrize(
    "front_end",
    [
        SMALL,
        MelBands(bins=2, window_length=2, hop=30, fft_length=8),
        LogPeriodogram(bins=3, window_length=32, hop=32),
        ConstantQ(bins=3, rate=1000, window_length=3, hop=1, bins_per_octave=2),
    ],
    ids=str,
)
def test_a_core_removes_the_offset_as_the_reference_does(front_end, lint):
    core = core_of(front_end)
    result = verify_rtl(core, simulator="icarus")
    assert result.passed, result
    assert lint(core.top, core.verilog) == ""


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"offset_total <= \(offset_total \+ offset_addend\)", "offset_total <= offset_total"),
        (r"offset_total <= 0", "offset_total <= 2"),
        (r"index <= TAIL_START", "index <= TAIL_START - 1"),
        (r"address\[0\] = 1'b1", "address[1] = 1'b1"),
        (r"unmeasured = summing", "unmeasured = idle"),
    ],
)
def test_a_fault_in_removing_the_offset_is_caught(pattern, replacement):
    core = core_of(SMALL)
    faulty, count = re.subn(pattern, replacement, core.verilog)
    assert count == 1
    result = verify_rtl(core, verilog=faulty, simulator="icarus")
    assert result.first_mismatches[0].stream == "frames"
