"""Right cores are proved, and wrong ones never are."""

import os
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen.verilog import build_core, core_for
from hwsim.proof import prove_core, prover
from software_ref.catalogue import NETWORKS, QUANTILE_MODELS, load_model
from software_ref.coding import Coding
from software_ref.errors import InputError
from software_ref.front_end import Table
from software_ref.network import ArgMax, Branch, Decision, Network, Quantile, Sum, Term, Votes
from tests.strategies import networks, pairs


def statuses(proof, status):
    return {claim.name for claim in proof.claims if claim.status == status}


def edited(core, pattern, replacement):
    verilog, count = re.subn(pattern, replacement, core.verilog, count=1)
    assert count, f"the core no longer holds {pattern}"
    return verilog


@pytest.mark.parametrize("name", QUANTILE_MODELS)
def test_every_shipped_parallel_core_is_proved(name):
    assert prove_core(build_core(load_model(name))).proved


@pytest.mark.parametrize("name", ["dcl-iy", "aa-ao", *NETWORKS])
def test_shipped_stream_cores_are_proved(name):
    assert prove_core(build_core(load_model(name), arch="stream")).proved


@settings(max_examples=20)
@given(networks() | pairs(max_bins=20), st.integers(0, 4))
def test_any_parallel_core_is_proved(model, pipeline):
    proof = prove_core(build_core(model, pipeline=pipeline))
    assert proof.proved
    assert statuses(proof, "proved") == {"scores", "class", "valid", *["reset"][:pipeline]}


@settings(max_examples=8)
@given(pairs(max_bins=12))
def test_any_pair_is_proved_as_a_stream_core(pair):
    assert prove_core(build_core(pair, arch="stream")).proved


@pytest.mark.parametrize("join", [ArgMax(), Votes(tuple(map(Branch, "abc", "bca")))])
def test_stream_cores_of_every_join_are_proved(join):
    terms = [
        (Term(1, Sum(1, 6)), Term(-2, Sum(5, 7))),
        (Term(3, Sum(2, 3)), Term(-4, Quantile.min(4, 6)), Term(-2, Quantile.bin(9))),
        (Term(1, Quantile(1, 5, 3)), Term(-1, Quantile.max(7, 9))),
    ]
    decisions = tuple(map(Decision, terms, (3, -2, 0)))
    network = Network(decisions, join, ("a", "b", "c"), Table(9), Coding(4, 1.0, 0.0))
    assert prove_core(build_core(network, arch="stream")).proved


RARE = "bin_1 == 90 && bin_7 == 165 && bin_12 == 60 && bin_14 == 3"
RESULT_FAULTS = {
    "a tie": ("parallel", "score_1 > threshold_1", "score_1 >= threshold_1"),
    "a wrong bin": ("parallel", r"\{1'd0, bin_4\}", "{1'd0, bin_3}"),
    "a missing register": ("parallel", r"out_score_1 = \w+", "out_score_1 = score_1"),
    "a rare sum": ("parallel", r"(assign sum_1_5_n1 = )", rf"\1{RARE} ? 0 : "),
    "a rare exchange": ("parallel", r"(assign median_9_15_n\d+ = )", rf"\1{RARE} ? 0 : "),
    "a start value": ("stream", "total_0 <= 99", "total_0 <= 98"),
    "a rare total": (
        "stream",
        r"(total_0 <= )(\(total_0 \+)",
        r"\1total_0 == 1234 && s_axis_tdata == 77 && chain0_1 == 201 ? -2000 : \2",
    ),
}


@pytest.mark.parametrize("fault", RESULT_FAULTS)
def test_a_fault_yields_a_frame_that_fails_against_the_reference(network, fault):
    arch, *edit = RESULT_FAULTS[fault]
    core = build_core(network, arch=arch)
    proof = prove_core(core, verilog=edited(core, *edit), timeout=120)
    assert proof.verdict == "refuted"
    assert not proof.proved
    found = proof.counterexample
    assert found.claim in statuses(proof, "failed")
    assert "valid" in statuses(proof, "proved")
    codes = np.array(found.frames[:1])
    reference = [*network.integer_scores(codes)[0], *network.integer_class(codes)]
    assert found.mismatch.frame == "counterexample frame 1"
    assert found.mismatch.got != found.mismatch.expected in reference
    if RARE in edit[1]:
        assert codes[0, [0, 6, 11, 13]].tolist() == [90, 165, 60, 3]


CONTROL_FAULTS = [
    ("parallel", "valid", "out_valid = valid_r1", "out_valid = valid_r1 && in_valid"),
    ("parallel", "reset", r"\(in_valid && \(!rst\)\)", "in_valid"),
    ("stream", "restart", r"restart = \(rst \|\| s_axis_tlast\)", "restart = s_axis_tlast"),
    ("stream", "stalls", r"(step = \(rst \|\| \(s_axis_tvalid) && s_axis_tready", r"\1"),
    ("stream", "valid", "s_axis_tvalid && s_axis_tlast", "s_axis_tlast"),
    ("stream", "hold", r"if \(s_axis_tready\)", "if (1)"),
    ("stream", "ready", r"s_axis_tready = .*;", "s_axis_tready = !m_axis_tvalid;"),
    ("stream", "reset", r"owed = \(\(!rst\)", "owed = (1"),
]


@pytest.mark.parametrize(("arch", "claim", "pattern", "replacement"), CONTROL_FAULTS)
def test_each_claim_about_control_can_fail(network, arch, claim, pattern, replacement):
    core = build_core(network, arch=arch)
    proof = prove_core(core, verilog=edited(core, pattern, replacement))
    assert claim in statuses(proof, "failed")
    assert proof.verdict == "refuted"


def test_a_fault_that_the_bench_cannot_reach_is_unproved(network):
    core = build_core(network)
    late = (
        "reg [31:0] age; always @(posedge clk) age <= rst ? 0 : age + 1;\n"
        "assign out_class = age == 4000000000 ? 3 : "
    )
    proof = prove_core(core, verilog=edited(core, "assign out_class = ", late))
    assert (proof.verdict, statuses(proof, "failed")) == ("unproved", {"class"})
    assert "the bench did not" in proof.reason


def test_a_right_core_of_another_shape_is_proved(network):
    core = build_core(network)
    other = "assign max_6_8 = bin_6 >= bin_7 && bin_6 >= bin_8 ? bin_6 : "
    other += "bin_7 >= bin_8 ? bin_7 : bin_8;"
    assert prove_core(core, verilog=edited(core, r"assign max_6_8 = .*;", other)).proved


def test_running_out_of_time_is_never_a_pass():
    """The core is right, but it regroups a long sum, which the solver cannot follow."""
    decision = Decision((Term(1, Sum(1, 40)),), 5000)
    join, coding = Votes((Branch("a", "b"),)), Coding(8, 1.0, 0.0)
    core = build_core(Network((decision,), join, ("a", "b"), Table(40), coding))
    shuffled = " + ".join(f"bin_{7 * k % 40 + 1}" for k in range(40))
    verilog = edited(core, r"assign sum_1_40 = .*;", f"assign sum_1_40 = {shuffled};")
    for timeout in (1e-6, 3):
        proof = prove_core(core, verilog=verilog, timeout=timeout)
        assert (proof.verdict, proof.proved) == ("unproved", False)
        assert "time limit" in proof.reason
        assert statuses(proof, "unproved") >= {"scores", "class"}


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"\[7:0\] +bin_3,", "[6:0] bin_3,", "port bin_3"),
        (r"input  wire +rst,", "input wire rst, input wire spare,", "port spare"),
        ("posedge clk", "negedge clk", "rising edge"),
        ("endmodule", "", "Yosys refuses it"),
        (r"(?s).*", "", "Yosys refuses it"),
    ],
)
def test_a_core_that_cannot_be_read_is_unproved(network, pattern, replacement, cause):
    core = build_core(network)
    proof = prove_core(core, verilog=edited(core, pattern, replacement))
    assert (proof.verdict, statuses(proof, "proved")) == ("unproved", set())
    assert cause in proof.reason


SCORE = r"assign out_score_0 = (\w+);"
COPY = r"reg signed [31:0] copy; {} assign out_score_0 = copy;"
READ_TWO_WAYS = {
    "whole sensitivity lists": COPY.format(r"always @(rst) copy = \1;"),
    "the rising edge": r"reg spare; always @(negedge clk) spare <= rst; \g<0>",
    "`ifdef": r"\n`ifdef SYNTHESIS\n\g<0>\n`endif\n",
    "translate_off": r"\g<0>\n// synopsys translate_off\nassign out_score_0 = 0;\n"
    r"// synopsys translate_on\n",
    "without delays": r"assign #25 out_score_0 = \1;",
    "reads `t` before": COPY.format(r"reg signed [31:0] t; always @* begin copy = t; t = \1; end"),
    "may read `t` before": COPY.format(
        r"reg signed [31:0] t; always @* begin if (bin_1 != 77) t = \1; copy = t; t = \1; end"
    ),
    "races": r"reg a, b; always @(posedge clk) a = rst; always @(posedge clk) b <= a; \g<0>",
    "full_case": r"reg y; always @* (* full_case *) case (rst) 0: y = 1; endcase \g<0>",
    "`===`": r"assign out_score_0 = rst === 1'bx ? 0 : \1;",
    "function reads `rst`": r"function f(input a); f = rst; endfunction \g<0>",
    "$finish": r"initial $finish; \g<0>",
    "DLATCH": COPY.format(r"always @* if (in_valid) copy = \1;"),
}


@pytest.mark.parametrize("cause", READ_TWO_WAYS)
def test_text_that_simulation_and_synthesis_may_read_differently_is_unproved(network, cause):
    core = build_core(network)
    proof = prove_core(core, verilog=edited(core, SCORE, READ_TWO_WAYS[cause]))
    assert (proof.verdict, statuses(proof, "proved")) == ("unproved", set())
    assert cause in proof.reason


def test_plain_procedures_and_any_words_in_comments_are_proved(network):
    core = build_core(network)
    block = r"always @(*) begin copy = \1; if (copy <= 0) copy = \1; end"
    remark = r"// not `ifdef, #5, always @(a) nor synopsys translate_off\n(* keep *) reg r = 0; "
    assert prove_core(core, verilog=edited(core, SCORE, remark + COPY.format(block))).proved


def test_an_edited_text_must_also_simulate_right(network, monkeypatch):
    monkeypatch.setattr(prover, "ambiguity", lambda text: None)
    core = build_core(network)
    proof = prove_core(core, verilog=edited(core, SCORE, READ_TWO_WAYS["whole sensitivity lists"]))
    assert (proof.verdict, proof.counterexample.mismatch.port) == ("refuted", "out_score_0")


@pytest.mark.parametrize("program", ["yosys", "yosys-abc"])
@pytest.mark.parametrize("ending", ["kill -s KILL $$", "echo ERROR: no library; exit 1", "exit 0"])
def test_a_broken_program_is_not_blamed_on_the_core(
    program, ending, network, tmp_path, monkeypatch
):
    (tmp_path / program).write_text(f"#!/bin/sh\n{ending}\n")
    (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(InputError, match=f"^{program} "):
        prove_core(build_core(network))


def test_other_kinds_of_core_are_refused_by_name():
    with pytest.raises(InputError, match=r"a proof takes only .* a system model"):
        prove_core(core_for(load_model("timit-system"), takes="codes"))
    with pytest.raises(InputError, match="a core with a front end has no proof"):
        prove_core(core_for(load_model("dcl-iy"), takes="pcm"))


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf")])
def test_a_senseless_timeout_is_refused(network, timeout):
    with pytest.raises(InputError, match="timeout must be above 0"):
        prove_core(build_core(network), timeout=timeout)
