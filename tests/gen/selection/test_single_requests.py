"""One rank of one set of inputs: exactness and cost."""

import pytest

from gen.selection import MAX_INPUTS, MinMaxCircuit, MinMaxGate, Request, select
from gen.selection.circuit import cost
from gen.selection.constructions import cheapest, constructions
from gen.selection.table import TABLE_PATH, format_table, table
from gen.selection.window import RankWindow

SIZES = range(1, MAX_INPUTS + 1)


def alone(size, rank):
    return select(size, [Request(tuple(range(size)), rank)])


def formula_number(circuit, kind_marked, formulas):
    """A number for the first output that is equal for equal formulas, whatever the gate order."""
    numbers = [-1 - wire for wire in range(circuit.input_count)]
    for kind, left, right in circuit.gates:
        formula = kind == kind_marked, frozenset((numbers[left], numbers[right]))
        numbers.append(formulas.setdefault(formula, len(formulas)))
    return numbers[circuit.outputs[0]]


@pytest.mark.parametrize("size", SIZES)
def test_every_rank_is_exact(size, wrong_outputs):
    for rank in range(1, (size + 1) // 2 + 1):
        assert not wrong_outputs(alone(size, rank), [Request(tuple(range(size)), rank)]), rank
    # The same formula with min and max exchanged selects the same rank from the top.
    for rank in range(1, size // 2 + 1):
        formulas = {}
        from_bottom = formula_number(alone(size, rank), "min", formulas)
        assert formula_number(alone(size, size + 1 - rank), "max", formulas) == from_bottom, rank


def test_every_window_of_the_table_is_exact(wrong_outputs):
    # Single ranks are covered above.
    for size, first, last in (window for window in table() if window.first < window.last):
        requests = [Request(tuple(range(size)), rank) for rank in range(first, last + 1)]
        assert not wrong_outputs(cheapest(RankWindow(size, first, last)), requests), (
            size,
            first,
            last,
        )


@pytest.mark.parametrize("window", [(2, 1, 1), (7, 2, 5), (11, 1, 11), (14, 9, 9), (17, 3, 12)])
def test_losing_constructions_are_exact_too(window, wrong_outputs):
    size, first, last = window
    requests = [Request(tuple(range(size)), rank) for rank in range(first, last + 1)]
    wrong = [wrong_outputs(circuit, requests) for circuit in constructions(RankWindow(*window))]
    assert wrong
    assert not any(wrong)


def test_extremes_are_balanced_trees():
    for size in SIZES:
        for rank in (1, size):
            assert cost(alone(size, rank)) == (size - 1, size - 1, (size - 1).bit_length())


def test_medians_reach_the_best_known_counts():
    counts = [alone(size, (size + 1) // 2).comparators for size in (3, 5, 7, 9, 11, 13)]
    assert counts == [3, 7, 13, 19, 25, 32]


def test_table_entries_beat_the_constructions():
    # Building every construction is slow, so only a sample of the large entries is checked.
    windows = [w for w in table() if w.size <= 16 or w.first == w.size // 3]
    assert windows
    assert [w for w in windows if cost(cheapest(w)) >= min(map(cost, constructions(w)))] == []


def test_the_table_is_written_as_it_is_read():
    assert format_table(table()) == TABLE_PATH.read_text(encoding="ascii")


def test_a_min_and_a_max_of_the_same_wires_share_a_comparator():
    gates = (MinMaxGate("min", 0, 1), MinMaxGate("max", 1, 0), MinMaxGate("min", 4, 2))
    circuit = MinMaxCircuit(3, gates, (3, 5))
    assert (circuit.comparators, circuit.depth) == (2, 2)
