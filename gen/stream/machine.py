"""A network as a state machine: registers, control flags, and a netlist of the logic between."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from gen.lowering.decisions import add_join, add_score, numbered, shifted
from gen.netlist import Builder, Interval, Netlist, Op, simplify
from gen.netlist.passes import prune
from gen.stream.allocation import Addend, ExtremaChain, Forms, allocate, depth_of
from gen.stream.schedule import Control
from software_ref.network import ArgMax, Network, Quantile, Term

DATA = "s_axis_tdata"
_FLAG = Interval(0, 1)


@dataclass(frozen=True)
class Register:
    """Takes the logic's output `NAME_next` on each beat on which `enable`, if any, is high."""

    name: str
    enable: str | None
    place: int  # in its chain, from 1
    chain: ExtremaChain


@dataclass(frozen=True)
class Accumulator:
    """Adds the logic's output `NAME_addend` when `NAME_use` is high; `NAME_flip` inverts it.

    The logic reads it whole, or as `NAME_negative`.
    """

    name: str
    start: int
    interval: Interval  # of its final value; it may wrap before that, which does no harm
    decision: int
    taps: list[Addend]


@dataclass(frozen=True)
class HitCounter:
    """Counts the beats on which the logic's output `NAME_hit` is high, up to `needed`.

    The logic reads `NAME_full`.
    """

    name: str
    needed: int
    decision: int
    term: Term  # whose quantile it stands for


@dataclass
class State:
    """All that a machine keeps from one beat to the next."""

    registers: list[Register] = field(default_factory=list)
    accumulators: list[Accumulator] = field(default_factory=list)
    tallies: list[HitCounter] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)


@dataclass(frozen=True)
class Machine:
    """The logic's inputs are the arriving bin and the state, by name; `class` is its answer."""

    bins: int
    codes: Interval
    classes: int
    state: State
    logic: Netlist


def build_machine(network: Network) -> Machine:
    """The machine that takes the network's bins one a beat, and stores no frame."""
    return _Assembler(network).machine()


def _live_part(builder: Builder, outputs: dict[str, str], state: State) -> tuple[Netlist, State]:
    """Keep only the state that the class depends on: intervals may have settled a decision."""
    whole = simplify(builder.build(outputs))
    feeds = {register.name: f"{register.name}_next" for register in state.registers}
    for total in state.accumulators:
        feeds |= dict.fromkeys([total.name, f"{total.name}_negative"], f"{total.name}_addend")
    feeds |= {f"{tally.name}_full": f"{tally.name}_hit" for tally in state.tallies}
    wanted: set[str] = set()
    needed = {"class"}
    while needed != wanted:
        wanted = needed
        kept = {output: node for output, node in whole.outputs.items() if output in wanted}
        logic = prune(replace(whole, outputs=kept))
        read = {node.name for node in logic.inputs.values()}
        needed = wanted | {feeds[name] for name in read if name in feeds}
    registers = [register for register in state.registers if register.name in read]
    totals = [total for total in state.accumulators if f"{total.name}_addend" in wanted]
    flags = read | {register.enable for register in registers}
    flags |= {f"{total.name}_{role}" for total in totals for role in ("use", "flip")}
    return logic, State(
        registers,
        totals,
        [tally for tally in state.tallies if f"{tally.name}_full" in read],
        [control for control in state.controls if control.name in flags],
    )


class _Assembler:
    def __init__(self, network: Network) -> None:
        self.network, self.bins = network, network.front_end.bins
        self.codes = Interval(0, network.coding.largest)
        self.builder, self.state = Builder(), State()
        self.outputs: dict[str, str] = {}
        # Where each decision finds each of its quantiles, once the range has ended.
        self.found: dict[tuple[int, Quantile | None], str] = {}
        self._columns = itertools.count(1)
        self._input(DATA, self.codes)

    def machine(self) -> Machine:
        forms, chains = allocate(self.network)
        for index, chain in enumerate(chains):
            self._add_chain(f"chain{index}", chain)
        verdicts = [self._add_decision(index, form) for index, form in enumerate(forms)]
        self.outputs["class"] = add_join(self.builder, self.network, verdicts)
        logic, state = _live_part(self.builder, self.outputs, self.state)
        return Machine(self.bins, self.codes, len(self.network.classes), state, logic)

    def _input(self, name: str, interval: Interval) -> str:
        return self.builder.input(next(self._columns), interval, name)

    def _control(self, control: Control) -> str:
        self.state.controls.append(control)
        return control.name

    def _flag(self, control: Control) -> str:
        """A control that the logic reads."""
        if len(levels := {*control.values.values(), control.otherwise} - {None}) == 1:
            return self.builder.constant(control.name, True in levels)
        return self._input(self._control(control), _FLAG)

    def _add_chain(self, name: str, chain: ExtremaChain) -> None:
        """Insert the arriving bin among the sorted registers; a range's first bin empties them."""
        apply = self.builder.apply
        beats = {n - 1: n == q.first for _, q, _ in chain.tenants for n in q.bins}
        first = self._flag(Control(f"{name}_first", beats, None, f"{name} starts a new range"))
        enable = None
        if any(tenant.held for tenant in chain.tenants):
            inside = dict.fromkeys(beats, True)
            enable = self._control(Control(f"{name}_use", inside, False, f"{name} takes the bin"))
        empty = self.builder.constant(f"{name}_empty", 0 if chain.largest else self.codes.high)
        places: list[str] = []
        displaced = ""
        for number in range(1, chain.depth + 1):
            place = self._input(f"{name}_{number}", self.codes)
            self.state.registers.append(Register(place, enable, number, chain))
            order = (DATA, place) if chain.largest else (place, DATA)
            beaten = apply(f"{place}_beaten", Op.GREATER, *order)
            value = apply(f"{place}_best", Op.SELECT, beaten, DATA, place)
            if places:
                value = apply(f"{place}_moved", Op.SELECT, displaced, places[-1], value)
            fresh = empty if places else DATA
            self.outputs[f"{place}_next"] = apply(f"{place}_next", Op.SELECT, first, fresh, value)
            places.append(place)
            displaced = beaten
        for decision, quantile, _ in chain.tenants:
            suffix = "_next" if quantile.last == self.bins else ""
            self.found[decision, quantile] = places[depth_of(quantile) - 1] + suffix

    def _add_decision(self, index: int, forms: Forms) -> str:
        """The node that the join takes: whether the decision fires, or its margin."""
        builder, network = self.builder, self.network
        # The margin less one is not negative exactly when the decision fires.
        bias: int = -network.decisions[index].threshold - (not isinstance(network.join, ArgMax))
        terms: list[tuple[int, str]] = []
        for lane, taps in enumerate(forms.lanes):
            suffix = f"_{lane}" if len(forms.lanes) > 1 else ""
            total = numbered("total", index, network) + suffix
            terms.append(self._add_lane(total, taps, bias, index))
            self.outputs[f"{total}_addend"] = self._addend(total, taps, index)
            bias = -(taps[-1].sign < 0)  # an inverted total v stands for −v − 1
        terms += [(weight, self.found[index, quantile]) for weight, quantile in forms.held]
        if weight := forms.last_bin_weight or (forms.counted and forms.counted.weight):
            terms.append((weight, DATA))

        name = numbered("rest", index, network)
        if isinstance(network.join, ArgMax):
            terms += [(1, builder.constant(f"{name}_bias", bias))] if bias else []
            return add_score(builder, numbered("margin", index, network), terms)
        above = numbered("above", index, network)
        if forms.counted is None:
            return self._at_least(above, name, terms, -bias)
        passes = self._at_least(numbered("passes", index, network), name, terms, -bias)
        return self._add_tally(index, above, forms.counted, passes)

    def _at_least(self, name: str, total: str, terms: Sequence[tuple[int, str]], bound: int) -> str:
        """Whether Σ weight · node ≥ bound. A lone accumulator has the bound in its start value.

        Its sign bit is then named outright: synthesis would build a whole comparator.
        """
        builder = self.builder
        if len(terms) == 1 and terms[0][1] in [total.name for total in self.state.accumulators]:
            (sign, lane), interval = terms[0], builder[terms[0][1]].interval
            if interval.low < 0 <= interval.high:
                negative = self._input(f"{lane}_negative", _FLAG)
                return negative if sign < 0 else builder.negation(name, negative)
        limit = builder.constant(f"{total}_limit", bound)
        short = builder.apply(f"{total}_short", Op.GREATER, limit, add_score(builder, total, terms))
        return builder.negation(name, short)

    def _add_lane(self, name: str, taps: list[Addend], bias: int, decision: int) -> tuple[int, str]:
        """An accumulator that ends as bias + Σ taps, or as the bitwise inverse of that."""
        first, last = taps[0].sign, taps[-1].sign
        reach = [self.codes.high << tap.shift for tap in taps]
        low = bias - sum(size for size, tap in zip(reach, taps, strict=True) if tap.sign < 0)
        high = low + sum(reach)
        interval = Interval(low, high) if last > 0 else Interval(~high, ~low)
        start, used = bias if first > 0 else ~bias, {tap.beat: True for tap in taps}
        self.state.accumulators.append(Accumulator(name, start, interval, decision, taps))
        self._control(Control(f"{name}_use", used, False, f"{name} adds"))
        flips = {tap.beat: tap.sign != after.sign for tap, after in itertools.pairwise(taps)}
        flips[taps[-1].beat] = False
        self._control(Control(f"{name}_flip", flips, None, f"{name} is inverted after it adds"))
        return last, self._input(name, interval)

    def _addend(self, name: str, taps: list[Addend], decision: int) -> str:
        """Pick each tap's source, and then its shift."""
        sources = {tap.beat: self.found.get((decision, tap.quantile), DATA) for tap in taps}
        source = self._choose(f"{name}_source", sources)
        shifts = {tap.beat: shifted(self.builder, source, tap.shift) for tap in taps}
        return self._choose(f"{name}_scaled", shifts)

    def _choose(self, name: str, wanted: Mapping[int, str]) -> str:
        """A node that equals the wanted one on each of these beats."""
        options = sorted({*wanted.values()}, key=lambda node: (self.builder[node].interval, node))
        chosen = options[0]
        for place, option in enumerate(options[1:], 1):
            so_far = options[: place + 1]
            open_beats = {beat: node == option for beat, node in wanted.items() if node in so_far}
            flag = self._flag(
                Control(f"{name}{place}_pick", open_beats, None, f"{name}{place} is {option}")
            )
            chosen = self.builder.apply(f"{name}{place}", Op.SELECT, flag, option, chosen)
        return chosen

    def _add_tally(self, decision: int, above: str, term: Term, passes: str) -> str:
        """Count the bins that pass, or those that fail if fewer of them settle it."""
        builder, quantile = self.builder, term.neuron
        assert isinstance(quantile, Quantile)
        needed = quantile.rank_from_top if term.weight > 0 else quantile.rank
        count_passes = needed == depth_of(quantile)
        name, beats = numbered("tally", decision, self.network), [n - 1 for n in quantile.bins]
        self.state.tallies.append(HitCounter(name, depth_of(quantile), decision, term))
        meaning = f"{name} may count the bin"
        inside = self._flag(Control(f"{name}_use", dict.fromkeys(beats, True), False, meaning))
        counts = passes if count_passes else builder.negation(f"{name}_fails", passes)
        self.outputs[f"{name}_hit"] = builder.apply(f"{name}_hit", Op.MIN, inside, counts)
        full = self._input(f"{name}_full", _FLAG)
        return full if count_passes else builder.negation(above, full)
