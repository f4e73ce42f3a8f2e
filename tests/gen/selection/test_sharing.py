"""Several requests in one circuit."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gen.selection import MinMaxCircuit, Request, select
from gen.selection.circuit import cost


def span(start, size, rank):
    return Request(tuple(range(start, start + size)), rank)


@st.composite
def ranges(draw, input_count, longest):
    size = draw(st.integers(1, longest))
    return span(draw(st.integers(0, input_count - size)), size, draw(st.integers(1, size)))


@st.composite
def scattered(draw, input_count):
    wires = draw(st.lists(st.integers(0, input_count - 1), min_size=1, unique=True))
    return Request(tuple(wires), draw(st.integers(1, len(wires))))


def assert_tidy_and_no_dearer_than_apart(circuit, requests):
    gate_wires = range(circuit.input_count, circuit.input_count + len(circuit.gates))
    operands = [{left, right} for _, left, right in circuit.gates]
    assert all(len(o) == 2 and max(o) < wire for o, wire in zip(operands, gate_wires, strict=True))
    assert set(gate_wires) <= set(circuit.outputs).union(*operands)
    assert len({(kind, frozenset(pair)) for kind, *pair in circuit.gates}) == len(circuit.gates)
    comparators, gates, depths = zip(
        *(cost(select(circuit.input_count, [request])) for request in requests), strict=True
    )
    assert cost(circuit) <= (sum(comparators), sum(gates), max(depths))


@pytest.mark.parametrize(
    ("input_count", "request_lists"),
    [
        pytest.param(18, st.lists(ranges(18, 13), min_size=2, max_size=2), id="pairs"),
        pytest.param(24, st.lists(ranges(24, 13), min_size=3, max_size=20), id="many"),
        pytest.param(12, st.lists(scattered(12), min_size=2, max_size=5), id="scattered"),
    ],
)
@given(data=st.data())
def test_overlapping_requests_are_exact(input_count, request_lists, wrong_outputs, data):
    requests = data.draw(request_lists)
    circuit = select(input_count, requests)
    assert not wrong_outputs(circuit, requests)
    assert_tidy_and_no_dearer_than_apart(circuit, requests)


@pytest.mark.parametrize(
    "requests",
    [
        [span(0, 32, 16), span(1, 32, 17)],
        [span(0, 32, 9), span(16, 32, 20)],
        [span(0, 32, 5), span(0, 32, 28)],
        [span(0, 32, 16), span(5, 21, 11)],
    ],
)
def test_the_widest_pairs_are_exact(requests, wrong_outputs):
    circuit = select(48, requests)
    assert not wrong_outputs(circuit, requests)
    assert_tidy_and_no_dearer_than_apart(circuit, requests)


def test_twenty_wide_requests_agree_with_sorting_on_tied_integers():
    rng = random.Random(0)
    sizes = [rng.randint(14, 32) for _ in range(20)]
    requests = [span(rng.randint(0, 64 - size), size, rng.randint(1, size)) for size in sizes]
    circuit = select(64, requests)
    for _ in range(200):
        values = [rng.randrange(40) for _ in range(64)]
        expected = [sorted(values[wire] for wire in inputs)[rank - 1] for inputs, rank in requests]
        for kind, left, right in circuit.gates:
            values.append({"min": min, "max": max}[kind](values[left], values[right]))
        assert [values[wire] for wire in circuit.outputs] == expected
    assert_tidy_and_no_dearer_than_apart(circuit, requests)


@pytest.mark.parametrize(
    ("requests", "at_most"),
    [
        pytest.param([span(0, 13, 13), span(5, 13, 13)], 7 + 5 + 5, id="common max found once"),
        pytest.param([span(0, n, n) for n in range(1, 21)], 19, id="nested maxima form a chain"),
        pytest.param([span(0, 12, 1), span(0, 12, 12)], 6 + 5 + 5, id="min and max share pairs"),
        pytest.param([span(0, 8, rank) for rank in range(1, 9)], 19, id="all ranks are one sort"),
        pytest.param([span(0, 13, 7), span(1, 13, 7)], 34, id="medians one bin apart"),
    ],
)
def test_sharing_saves(requests, at_most):
    assert select(20, requests).comparators <= at_most


def test_disjoint_requests_cost_their_sum():
    assert select(22, [span(0, 13, 7), span(13, 9, 5)]).comparators == 32 + 19


def test_equal_requests_get_one_wire():
    first, second = select(3, [Request((0, 1, 2), 2), Request((2, 0, 1), 2)]).outputs
    assert first == second


def test_the_order_of_requests_changes_only_the_outputs():
    requests = [span(0, 13, 7), span(4, 11, 3), span(2, 9, 9)]
    forward, backward = select(16, requests), select(16, requests[::-1])
    assert (forward.gates, forward.outputs) == (backward.gates, backward.outputs[::-1])


def test_trivial_requests_need_no_gates():
    assert select(5, [Request((3,), 1)]) == MinMaxCircuit(5, (), (3,))
    assert select(5, []) == MinMaxCircuit(5, (), ())
    assert select(5, []).depth == 0
