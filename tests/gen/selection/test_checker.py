"""The exact checker must itself be able to fail."""

from dataclasses import replace
from itertools import product

from gen.selection import MinMaxCircuit, MinMaxGate, Request, select


def fails_on_some_bits(circuit, request):
    for bits in product((0, 1), repeat=circuit.input_count):
        values = list(bits)
        for kind, left, right in circuit.gates:
            values.append({"min": min, "max": max}[kind](values[left], values[right]))
        if values[circuit.outputs[0]] != sorted(bits)[request.rank - 1]:
            return True
    return False


def mutants(circuit):
    for index, (kind, left, right) in enumerate(circuit.gates):
        flipped = MinMaxGate("min" if kind == "max" else "max", left, right)
        for gate in (flipped, MinMaxGate(kind, left, left), MinMaxGate(kind, left, 0)):
            yield replace(
                circuit, gates=(*circuit.gates[:index], gate, *circuit.gates[index + 1 :])
            )


def test_agrees_with_brute_force_on_planted_faults(wrong_outputs):
    request = Request(tuple(range(7)), 4)
    correct = select(7, [request])
    circuits = [correct, *mutants(correct)]
    verdicts = [bool(wrong_outputs(circuit, [request])) for circuit in circuits]
    assert verdicts == [fails_on_some_bits(circuit, request) for circuit in circuits]
    assert set(verdicts) == {True, False}


def test_catches_a_fault_that_shows_on_one_input_in_four_billion(wrong_outputs):
    # The max of all but the last of 32 wires is wrong only when that wire alone is high.
    almost = select(32, [Request(tuple(range(31)), 31)])
    assert wrong_outputs(almost, [Request(tuple(range(32)), 32)]) == [0]


def test_names_the_output_that_is_wrong(wrong_outputs):
    circuit = MinMaxCircuit(2, (MinMaxGate("min", 0, 1),), (2, 2))
    assert wrong_outputs(circuit, [Request((0, 1), 1), Request((0, 1), 2)]) == [1]
