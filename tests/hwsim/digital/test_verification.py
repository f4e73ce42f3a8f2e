import re
from dataclasses import replace

import pytest
from hypothesis import given, settings

from gen.netlist import Op
from gen.verilog import build_core
from hwsim.digital.verification import verify_rtl
from software_ref.catalogue import NETWORKS, PAIRS, load_model
from tests.strategies import pairs


@pytest.fixture(scope="module")
def core():
    return build_core(load_model("dcl-iy"), pipeline=2)


def with_fault(core, pattern, replacement, **options):
    faulty, count = re.subn(pattern, replacement, core.verilog, count=1)
    assert count == 1
    result = verify_rtl(core, verilog=faulty, **options)
    assert not result.passed
    return result


@pytest.mark.parametrize("name", [*PAIRS, *NETWORKS])
def test_shipped_models_equal_the_reference_on_all_of_esl(esl, name):
    result = verify_rtl(build_core(load_model(name)), esl)
    assert (result.passed, result.frames, result.mismatches) == (True, 4509, 0)
    assert result.corners > 150


@settings(max_examples=8)
@given(pairs(max_bins=16))
def test_random_models_equal_the_reference(model):
    result = verify_rtl(build_core(model, pipeline=model.coding.bits % 4))
    assert (result.passed, result.generated, result.first_mismatches) == (True, True, [])


@pytest.mark.parametrize(
    ("pattern", "replacement", "node"),
    [
        pytest.param(r"(max_62_74_n4 = \(\w+) >", r"\1 <", "max_62_74_n4", id="min for max"),
        pytest.param("9'sd38", "9'sd39", "threshold", id="threshold one high"),
        pytest.param("9'sd38", "9'sd37", "threshold", id="threshold one low"),
        pytest.param(r"\(score > ", "(score >= ", "above", id="tie the wrong way"),
        pytest.param(r"(score = \(.*\));", r"\1 & 9'hff;", "score", id="dropped carry"),
        pytest.param(r"assign max_62_74 = .*", "assign max_62_74 = 8'bx;", "max_62_74", id="X"),
        pytest.param(r"assign out_class = .*", "", "out_class", id="Z"),
    ],
)
def test_a_wrong_node_is_caught_and_named(core, pattern, replacement, node):
    result = with_fault(core, pattern, replacement)
    first = result.first_mismatches[0]
    assert result.mismatches > 0
    assert first.node == node
    assert re.match(rf"(generated frame|corner: .*) \d+: out_.* to differ is {node} ", str(first))


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        pytest.param("out_valid = valid_r2", "out_valid = valid_r1", "latency", id="early valid"),
        pytest.param("out_valid = valid_r2", "out_valid = 1'b0", "latency", id="never valid"),
        pytest.param(r"\(valid_r1 && \(!rst\)\)", "valid_r1 === 1'b1", "reset", id="no reset"),
        pytest.param("1'd0, bin_1_r1", "1'd0, bin_1", "register is missing", id="short path"),
    ],
)
def test_wrong_timing_is_caught(core, pattern, replacement, cause):
    assert cause in with_fault(core, pattern, replacement).first_mismatches[0].cause


@pytest.mark.parametrize("latency", [1, 3])
def test_a_core_of_another_latency_is_caught(core, latency):
    result = verify_rtl(core, verilog=build_core(core.model, pipeline=latency).verilog)
    assert not result.passed
    assert "the latency is not 2" in result.first_mismatches[0].cause


def test_a_wrong_netlist_is_caught_since_the_reference_judges(core):
    nodes = [replace(n, op=Op.MIN) if n.name == "max_62_74" else n for n in core.netlist.nodes]
    result = verify_rtl(replace(core, netlist=replace(core.netlist, nodes=tuple(nodes))))
    assert not result.passed
    assert "hwsim built wrongly" in result.first_mismatches[0].cause


@pytest.mark.parametrize(
    ("statement", "failure"),
    [
        ("initial #900 $finish;", "the simulator stopped before the bench finished"),
        ("initial #900 $fatal;", "the simulator stopped before the bench finished"),
        ("this is not Verilog", "the simulator could not compile the core"),
    ],
)
def test_a_core_that_stops_the_simulator_is_a_failure(core, statement, failure):
    result = with_fault(core, "endmodule", f"{statement}\nendmodule")
    assert (result.frames, result.failure) == (0, failure)


def test_a_hung_simulator_is_stopped(core):
    loop = "reg spin = 0; initial #20 forever spin = !spin;\nendmodule"
    assert "hung" in with_fault(core, "endmodule", loop, timeout=2).failure


def test_comparing_no_frames_is_a_failure(core, esl):
    result = verify_rtl(core, esl.subset("train").subset("test", []))
    assert (result.passed, result.frames) == (False, 0)
    assert "nothing was compared" in result.failure
