"""The parts that a proof trusts: reading Verilog, arithmetic on words, and checking lemmas."""

import itertools
import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen.stimulus import corner_frames, random_frames
from hwsim.proof import words
from hwsim.proof.elaboration import UnreadableError, elaborate
from hwsim.proof.lemmas import Lemma, check
from hwsim.proof.logic import FALSE, TRUE, LogicGraph
from hwsim.proof.problem import bin_ports
from hwsim.proof.samples import Samples
from hwsim.proof.solver import FOR_LEMMAS, FOR_WHOLE_CORES, Deadline, Solver, question
from hwsim.proof.specification import CLASS, TOP, Specification
from tests.strategies import networks


def proved(circuit, *goals, seconds=60):
    found = check(circuit, goals, Solver(), Deadline(seconds)).proved
    return [goal in found for goal in goals]


def module(body):
    text = f"module m (input clk, input a, input b, output y);\n{body}\nendmodule"
    return elaborate(text, "m", Deadline(60))


@given(st.integers(-300, 300), st.integers(-300, 300), st.integers(-9, 9))
def test_words_do_exact_arithmetic(a, b, weight):
    circuit, x, y = LogicGraph(), words.constant(a), words.constant(b)
    assert words.combination(circuit, [(1, x), (weight, y)]) == words.constant(a + weight * b)
    assert words.larger(circuit, x, y) == words.constant(max(a, b))
    assert words.at_least(circuit, x, y) == (a >= b)
    assert words.equal(circuit, x, y) == (a == b)
    assert words.equal(circuit, x, words.resized(x, 12)) == TRUE


def test_operators_keep_the_signs_and_widths_of_verilog():
    operators = {"+": operator.add, "-": operator.sub, ">": operator.gt, "<": operator.lt}
    operators |= {">=": operator.ge, "==": operator.eq, "^": operator.xor}
    cases = list(itertools.product(operators, ["a", "$signed(a)"], ["b", "$signed(b)"], [2, 6]))
    wires = (f"wire [{n - 1}:0] y{k} = {a} {op} {b};" for k, (op, a, b, n) in enumerate(cases))
    text = f"module m (input [2:0] a, input [3:0] b); {' '.join(wires)} endmodule"
    circuit = LogicGraph()
    clock = elaborate(text, "m", Deadline(60)).place(circuit, {})
    codes = np.array(list(itertools.product(range(8), range(16))))
    samples = Samples.of_frames(circuit, {1: clock["a"][:-1], 2: clock["b"][:-1]}, codes)
    for k, (op, a, b, width) in enumerate(cases):
        signs = np.array([4, 8]) * ("signed" in a and "signed" in b)
        expected = operators[op](*(codes - 2 * (codes & signs)).T).astype(int) % 2**width
        assert samples.numbers(clock[f"y{k}"]).tolist() == expected.tolist(), cases[k]


def test_an_index_picks_its_bits_and_beyond_the_end_picks_anything():
    text = "module m (input [2:0] a); wire [5:0] t = 6'b101100; wire [1:0] y = t[a +: 2]; endmodule"
    table = elaborate(text, "m", Deadline(60))
    picked = [
        table.place(LogicGraph(), {"a": words.resized(words.constant(a), 3)}) for a in range(8)
    ]
    assert [clock["y"] for clock in picked[:5]] == [words.constant(y) for y in (0, 2, 3, 1, 2)]
    assert all(clock["y"][1] not in (FALSE, TRUE) for clock in picked[5:])


@settings(max_examples=20)
@given(networks(), st.booleans())
def test_the_specification_answers_as_the_reference(network, bin_by_bin):
    specification, circuit = Specification(network, bin_by_bin), LogicGraph()
    frame = {number: circuit.variables(network.coding.bits) for number in specification.bins}
    clock = elaborate(specification.verilog, TOP, Deadline(60)).place(circuit, bin_ports(frame))
    codes = (random_frames(network, 200) + corner_frames(network)).codes
    samples = Samples.of_frames(circuit, frame, codes)
    scores = [samples.numbers(clock[score]) for score in specification.scores]
    assert np.array_equal(np.column_stack(scores), network.integer_scores(codes))
    assert np.array_equal(samples.numbers(clock[CLASS]), network.integer_class(codes))


@pytest.mark.parametrize("method", sorted({*FOR_LEMMAS, *FOR_WHOLE_CORES}))
def test_every_method_tells_the_possible_from_the_impossible(method):
    circuit = LogicGraph()
    x, y = (words.unsigned(circuit.variables(6)) for _ in range(2))
    total = words.add(circuit, x, y)
    rare, never = (words.equal(circuit, total, words.constant(n)) for n in (126, 127))
    # Each follows one with the opposite answer, so a verdict that is left over would show.
    asked = [question(circuit, literal) for literal in (rare, never, never ^ 1)]
    answers = Solver().solve(asked, [method], Deadline(60))
    assert answers[asked[0].aiger] == (True, (1,) * 12)
    assert [answers[each.aiger].possible for each in asked] == [True, False, True]


def test_a_false_lemma_supports_nothing():
    circuit = LogicGraph()
    a, b = circuit.variables(2)
    false = Lemma(circuit.both(a, b))
    leans = Lemma(a, [false])
    leans_further = Lemma(circuit.either(a, b), [leans])
    needs_no_help = Lemma(circuit.implies(false.holds, a), [false, Lemma(FALSE)])
    goals = false, leans, leans_further, needs_no_help
    assert proved(circuit, *goals) == [False, False, False, True]


def test_a_cut_forgets_how_its_word_was_made():
    circuit = LogicGraph()
    x, y = (words.unsigned(circuit.variables(3)) for _ in range(2))
    total = words.add(circuit, x, y)
    outside = words.within(circuit, total, 0, 14) ^ 1
    asked = question(circuit, outside), question(circuit, outside, [total])
    answers = Solver().solve(asked, FOR_LEMMAS, Deadline(60))
    assert [answers[each.aiger].possible for each in asked] == [False, True]
    assert proved(circuit, Lemma(outside ^ 1, cut=[total])) == [True]
    assert proved(circuit, Lemma(outside ^ 1), seconds=0) == [False]


@pytest.mark.parametrize("body", ["assign y = a ? 1'b1 : 1'bx;", "assign y = 1'bz;"])
def test_an_unknown_value_is_never_taken_to_be_the_right_one(body):
    circuit = LogicGraph()
    assert proved(circuit, Lemma(module(body).place(circuit, {}).flag("y"))) == [False]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("assign y = a; assign y = 1'b0;", "conflicting drivers"),
        ("wire open; assign y = a & open;", "no driver"),
        ("assign y = a & !y;", "loop"),
        ("assign y = a +;", "syntax error"),
        ("reg r; always @(negedge clk) r <= a; assign y = r;", "rising edge of clk"),
        ("reg r; always @(posedge b) r <= a; assign y = r;", "rising edge of clk"),
        (
            "reg r; always @(posedge clk, posedge b) if (b) r <= 0; else r <= a; assign y = r;",
            "DFF",
        ),
        ("reg r; always @* if (b) r = a; assign y = r;", "(?i)latch"),
    ],
)
def test_what_one_clock_cannot_describe_is_refused(body, cause):
    with pytest.raises(UnreadableError, match=cause):
        module(body)
