import json
from types import SimpleNamespace

import pytest

from gen.verilog import build_core, core_for
from hwsim.digital.synthesis import ToolError, count_cells, synthesise
from software_ref.front_end import MelBands
from software_ref.quantile import Quantile, QuantilePair

SHIFT = """module shift(input clk, input d, output q);
reg [{0}:0] r; always @(posedge clk) r <= {{r[{0}-1:0], d}}; assign q = r[{0}];
endmodule"""
LARGE = """module large_one(input clk, input [12:0] at, output reg [15:0] q);
reg [15:0] words [0:8191], word, sum; reg [12:0] last; integer i;
always @(posedge clk) begin
    last <= at; words[last] <= q; word <= words[at]; sum = 0;
    for (i = 1; i < 10; i = i + 1) sum = sum ^ (word + i) * at;
    q <= sum;
end
endmodule"""


def test_each_flip_flop_of_a_shift_register_is_one_cell():
    short, long = (count_cells(SHIFT.format(top), "shift", ("default",)) for top in (3, 23))
    assert long - short == 20


def test_a_design_that_yosys_refuses_is_an_error():
    with pytest.raises(ToolError, match="yosys failed"):
        count_cells("module broken(", "broken")


def test_a_parallel_core_has_too_many_pins_for_the_small_part(example1):
    result = synthesise(build_core(example1), "up5k")
    assert (result.fits, result.fmax_mhz) == (False, None)
    assert result.shortfalls == ["126 pins, of 39"]


def test_the_command_reports_a_stream_core_on_the_small_part(command):
    facts = json.loads(command("hwsim", "synth", "dcl-iy", "--device", "up5k", "--json").stdout)
    assert facts["fits"] is True
    assert 16 < facts["flip_flops"] < facts["cells"] < 70
    assert facts["fmax_mhz"] > 20


def test_a_missing_program_says_how_to_install_it(command):
    ended = command("hwsim", "synth", "dcl-iy", PATH="")
    assert ended.returncode == 2
    assert "yosys is not on the PATH" in ended.stderr


def mel_pair(front_end):
    return QuantilePair(Quantile.max(6, 9), Quantile.bin(1), 1.0, ("a", "b"), front_end)


def test_mel_bands_leave_most_of_the_small_part_free():
    result = synthesise(core_for(mel_pair(MelBands()), takes="pcm"), "up5k")
    assert (result.fits, result.block_rams, result.dsps, result.sprams) == (True, 4, 3, 2)
    assert result.cells < 1300
    assert result.real_time_mhz == pytest.approx(result.clocks_a_frame * 16_000 / 120 / 1e6)
    assert result.margin > 10


def test_a_core_that_is_too_large_is_told_what_it_needs_and_what_there_is():
    result = synthesise(SimpleNamespace(top="large_one", verilog=LARGE), "up5k")
    assert (result.fits, result.shortfalls) == (False, ["32 block RAMs, of 30", "9 DSPs, of 8"])
