"""Every operation, and random netlists, through the interpreter, MyHDL, Icarus and the linter."""

import itertools
import operator
import random
from dataclasses import replace

import numpy as np
import pytest

from gen.netlist import Builder, Interval, Op, interpret, pipeline, simplify, trace
from gen.netlist.operations import MEANINGS
from gen.netlist.passes import prune
from gen.verilog import ParallelDesign
from gen.verilog.bench import Bench
from gen.verilog.conversion import convert
from gen.verilog.playback import Playback
from hwsim.digital.simulation import simulate
from software_ref.errors import InputError

# Plain Python, as a second opinion on the interpreter.
PYTHON = {
    Op.MIN: min,
    Op.MAX: max,
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.DOUBLE: lambda value: value * 2,
    Op.SELECT: lambda flag, yes, no: yes if flag else no,
    Op.GREATER: operator.gt,
}
INTERVALS = [(0, 1), (0, 255), (3, 9), (-1, 0), (-128, 127), (-300, -2), (0, 2**40), (-(2**33), 5)]


def frames(intervals, seed=0):
    """Ends, zero and their neighbours in random combination, and random values between."""
    generator = np.random.default_rng(seed)
    columns = []
    for low, high in intervals:
        special = np.clip([low, low + 1, -1, 0, 1, high - 1, high], low, high)
        ordinary = generator.integers(low, high, 50, endpoint=True)
        columns.append(np.r_[low, high, generator.choice(special, 150), ordinary])
    return np.column_stack(columns)


def assert_back_ends_agree(netlist, codes, expected, lint):
    for name, values in trace(netlist, codes).items():
        assert netlist[name].interval.low <= values.min(), name
        assert values.max() <= netlist[name].interval.high, name
    design = ParallelDesign(netlist)
    for outputs in (interpret(netlist, codes), design.simulate(codes)):
        np.testing.assert_equal(outputs, expected)
    verilog = convert(design.block(), "dut", design.ports)
    bench = Bench.of_parallel("dut", design, lambda _: expected)
    (batch,) = simulate(bench, {"dut.v": verilog.encode()}, [[Playback("frames", codes)]])
    (run,) = batch.report["runs"]
    assert (run["frames"], batch.report["first"]) == ({"classes": len(codes)}, []), batch.log
    assert lint("dut", verilog) == ""


def test_every_operation_is_covered():
    assert {*PYTHON, Op.INPUT, Op.CONSTANT, Op.REGISTER} == set(Op)


@pytest.mark.parametrize("op", PYTHON)
def test_an_operation_on_every_mix_of_widths_and_signs(op, lint):
    builder = Builder()
    codes = frames(INTERVALS)
    columns = {
        builder.input(number, Interval(*interval)): codes[:, number - 1].tolist()
        for number, interval in enumerate(INTERVALS, 1)
    }
    for place, value in enumerate([5, -128]):
        columns[builder.constant(f"k{place}", value)] = [value] * len(codes)
    flag = ("bin_1",) if op is Op.SELECT else ()
    combinations = itertools.permutations(columns, MEANINGS[op].arity - len(flag))
    expected = {}
    for place, operands in enumerate(flag + values for values in combinations):
        name = builder.apply(f"y{place}", op, *operands)
        expected[name] = np.array(list(map(PYTHON[op], *map(columns.get, operands))), np.int64)
    netlist = simplify(builder.build({name: name for name in expected}))
    assert_back_ends_agree(netlist, codes, expected, lint)


@pytest.mark.parametrize("seed", range(16))
def test_random_netlists_at_random_pipeline_depths(seed, lint):
    draw = random.Random(seed)
    builder = Builder()
    intervals = draw.choices(INTERVALS, k=5)
    names = [builder.input(number, Interval(*ends)) for number, ends in enumerate(intervals, 1)]
    names += [builder.constant(f"k{place}", draw.randint(-300, 300)) for place in range(2)]
    for place in range(25):
        op = draw.choice(list(PYTHON))
        operands = draw.sample(names, MEANINGS[op].arity)
        if op is Op.SELECT:
            operands[0] = builder.apply(f"flag{place}", Op.GREATER, *draw.sample(names, 2))
        names.append(builder.apply(f"n{place}", op, *operands))
    flat = builder.build({f"y{place}": name for place, name in enumerate(names[-6:] + names[:1])})
    codes = frames(intervals, seed)
    netlist = pipeline(simplify(flat), seed % 5)
    assert_back_ends_agree(netlist, codes, interpret(flat, codes), lint)


def test_an_operation_that_the_back_end_lacks_is_refused_by_name():
    builder = Builder()
    name = builder.input(1, Interval(0, 3))
    builder.add(replace(builder[name], name="y", op="divide", operands=(name, name), bin=None))
    with pytest.raises(InputError, match="no operation 'divide'"):
        ParallelDesign(prune(builder.build({"y": "y"})))
