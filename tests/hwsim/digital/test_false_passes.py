"""Verilog that a plain simulation would pass, though the hardware made from it is wrong."""

import re

import msgspec
import pytest

from gen.verilog import core_for
from hwsim.digital.synthesis_views import refusal, synthesis_views
from hwsim.digital.verification import verify_rtl
from software_ref.catalogue import load_model
from tests.hwsim.digital.small_cores import KINDS, small_core


def edited(kind, pattern, replacement):
    core = small_core(kind)
    text, count = re.subn(pattern, replacement, core.verilog, count=1)
    assert count == 1
    return verify_rtl(core, verilog=text, frames=50)


ANSWER = r"(assign out_class = .*|m_axis_tdata <= (?:answer|tally_full).*);"


@pytest.mark.parametrize("kind", ["parallel", "stream", "pcm", "conceptor"])
def test_a_fault_that_only_synthesis_reads_fails(kind):
    result = edited(kind, ANSWER, r"\n`ifdef SYNTHESIS\n\1 ^ 1;\n`else\n\1;\n`endif\n")
    assert not result.passed
    assert "with SYNTHESIS defined" in result.failure
    assert result.first_mismatches[0].stream == "classes"


@pytest.mark.parametrize("kind", ["parallel", "stream", "pcm", "conceptor"])
def test_an_output_register_on_the_falling_edge_fails(kind):
    """It is clocked by an inverted net, and no rising edge sees anything amiss."""
    core, port = small_core(kind), "out_class" if kind == "parallel" else "m_axis_tdata"
    inner = core.verilog.replace(f"module {core.top} (", "module inner (")
    ports = core.verilog.partition(f"module {core.top} (")[2].partition(");")[0]
    wrapper = f"""module {core.top} ({ports.replace(" reg ", " wire ")});
        wire [{core.ports[port] - 1}:0] early;
        reg [{core.ports[port] - 1}:0] late;
        wire falling = !clk;
        always @(posedge falling) late <= early;
        assign {port} = late;
        inner inner (.{port}(early), .*);
    endmodule"""
    if core.arch == "staged":  # the bench reads the top module's own nets
        inner, wrapper = (
            "",
            re.sub(r"\.m_axis_tdata\(m_axis_tdata.*\),", ".m_axis_tdata(early),", core.verilog),
        )
        wrapper = re.sub(
            r"assign m_axis_tdata\[7:(\d)\] = 0;",
            r"""wire [\1-1:0] early;
            reg [7:0] late; wire falling = !clk; always @(posedge falling) late <= early;
            assign m_axis_tdata = late;""",
            wrapper,
        )
    result = verify_rtl(core, verilog=inner + wrapper, frames=50)
    assert not result.passed
    assert "only on the rising edge" in str(result.first_mismatches[0])


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        (
            ANSWER,
            r"\1 ^ 1\n// synopsys translate_off\n^ 1\n// synopsys translate_on\n;",
            "without what is under translate_off",
        ),
        (ANSWER, r"\n`ifndef __ICARUS__\n\1 ^ 1;\n`else\n\1;\n`endif\n", "no macro defined"),
        (ANSWER, r"\n`ifdef ASIC\n\1 ^ 1;\n`else\n\1;\n`endif\n", "with ASIC defined"),
        (
            r"assign out_valid = valid_r1;",
            "assign #2 out_valid = in_valid_before;\nwire #0 unused = 0;\n"
            "reg in_valid_before; always @(clk) if (clk) in_valid_before <= valid_r1_next;\n"
            "wire valid_r1_next = in_valid && !rst;",
            "with whole sensitivity lists",
        ),
        (
            r"assign out_class = .*",
            "reg later; always @* later <= #11 above; assign out_class = later & valid_r1;",
            "without delays",
        ),
        (
            r"assign out_class = (.*);",
            r"reg on = 1; always @(posedge clk) on <= on; assign out_class = \1 & on;",
            "without initial values",
        ),
        (
            r"assign out_class = (.*);",
            r"reg half; always @(negedge clk) half <= clk; assign out_class = \1;",
            r"line \d+: `negedge clk`",
        ),
    ],
    ids=["translate_off", "simulator", "other macro", "sensitivity", "delay", "initial", "negedge"],
)
def test_other_differences_from_synthesis_fail(pattern, replacement, reason):
    result = edited("parallel", pattern, replacement)
    assert not result.passed
    assert re.search(reason, result.failure)


def test_harmless_code_for_simulators_passes():
    watch = "`ifndef SYNTHESIS\nalways @(negedge clk) if (rst === 1'bz) $fatal;\n`endif\nendmodule"
    assert edited("stream", "endmodule", watch).passed


@pytest.mark.parametrize(
    ("text", "view"),
    [
        ("assign #3 a = b;", "assign a = b;"),
        ("always @(posedge clk) a <= #(1.5) b;", "always @(posedge clk) a <= b;"),
        ("if (2'b0x) a = 4'hf;", "if ({2{1'b1}}) a = 4'hf;"),
        ("always @(a or b) y = a & b & c;", "always @* y = a & b & c;"),
        ("a /* synthesis translate_off */ b /* synthesis translate_on */ c", "a c"),
        (
            "reg a = 0, k = 1; always @(posedge clk) a <= k;",
            "reg a , k = 1; always @(posedge clk) a <= k;",
        ),
        (
            "initial begin rom[0] = 1; a = 0; end always @(posedge clk) if (b) a <= rom[0];",
            "initial begin rom[0] = 1; begin end end always @(posedge clk) if (b) a <= rom[0];",
        ),
        (
            "initial for (i = 0; i < 4; i = i + 1) m[i] = 0; always @(posedge clk) m[k] <= 1;",
            "initial for (i = 0; i < 4; i = i + 1) begin end always @(posedge clk) m[k] <= 1;",
        ),
        ("`ifdef SYNTHESIS `define B\n`endif `ifdef B b `elsif C c `else d `endif", "`define B b"),
    ],
)
def test_what_synthesis_reads(text, view):
    assert next(iter(synthesis_views(text).values())).split() == view.split()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("always @(posedge clk or posedge rst) a <= 0;", "posedge rst"),
        ("part part (.clk(~clk));", "rising edge"),
        ("\nassign a = b === 1'bx;", "line 2: `===`"),
        ("assign a = $time > 9;", "$time"),
        ("case (a) // synopsys full_case", "full_case"),
        ("(* parallel_case *) case (a)", "parallel_case"),
        ("reg a; always @(posedge clk) a = b; always @(posedge clk) c <= a;", "sets `a` with ="),
        ("always @* begin y = t; t = a; end", "reads `t` before"),
        ("wire g; function f(input a); f = a & g; endfunction", "reads `g`"),
        ("".join(f"`ifdef M{k} a `endif " for k in range(5)), "5 macros"),
    ],
)
def test_what_no_simulation_can_show_is_refused(text, reason):
    assert reason in refusal(text)


@pytest.mark.parametrize("kind", [*KINDS, "timit-system"])
def test_generated_verilog_reads_one_way(kind):
    text = small_core(kind).verilog if kind in KINDS else core_for(load_model(kind)).verilog
    text += "// | 'synthesis translate_off', #3, `ifdef A, negedge\nsub #(.N(3)) sub (.clk(clk));"
    text += """wire g; reg t, y; always @* begin t = g; y = t; end
        function f(input a); reg t; begin t = a; f = t; end endfunction"""
    assert (synthesis_views(text), refusal(text)) == ({}, None)


@pytest.mark.parametrize("kind", ["pcm", "system"])
@pytest.mark.parametrize("step", [-1, 1])
def test_a_threshold_one_code_off_fails_deep_in_a_core_without_data(kind, step):
    pattern = r"(assign (?:threshold|\w*limit\w*) = -?\d+'s?d)(\d+)"
    result = edited(kind, pattern, lambda found: f"{found[1]}{int(found[2]) + step}")
    assert not result.passed
    assert result.first_mismatches[0].stream in ("classes", "heard")


def test_without_data_a_staged_core_is_led_to_classes_that_its_corners_lack():
    core = core_for(load_model("timit-system"))

    def classes(playbacks):
        return {k for own in playbacks for k in core.expected(own.given)["classes"].values.flat}

    assert len(classes(core.generated(2000)) - classes(core.corners)) >= 5


def test_classes_that_were_never_the_answer_are_named():
    never = msgspec.structs.replace(small_core("stream").model, threshold=1e3)
    assert verify_rtl(core_for(never), frames=5).unseen_classes == ["b"]
