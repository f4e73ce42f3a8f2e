"""Choose the cheapest form for each term of a network, and the registers that it shares.

Beats count from 0, so bin b arrives on beat b − 1, and a register shows it from beat b. The class
is captured on the frame's last beat, so whatever is not in a register by then is read directly.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from gen.lowering.decisions import set_bits
from software_ref.network import ArgMax, Decision, Network, Quantile, Sum, Term


def depth_of(quantile: Quantile) -> int:
    """How many running extrema it takes to find a quantile."""
    return min(quantile.rank, quantile.rank_from_top)


class Tenant(NamedTuple):
    """A decision's use of a chain."""

    decision: int
    quantile: Quantile
    held: bool  # whether its value must stay until the frame ends


@dataclass
class ExtremaChain:
    """Registers that keep the largest, or smallest, few values of one range after another."""

    tenants: list[Tenant]

    @property
    def depth(self) -> int:
        """How many registers it has."""
        return max(depth_of(tenant.quantile) for tenant in self.tenants)

    @property
    def largest(self) -> bool:
        """Whether it keeps the largest values, and not the smallest."""
        return False not in self._directions

    @property
    def _directions(self) -> set[bool]:
        quantiles = (tenant.quantile for tenant in self.tenants)
        return {q.rank_from_top <= q.rank for q in quantiles if q.length > 1}

    def can_take(self, other: "ExtremaChain") -> bool:
        """Whether the two can share registers: one direction, and never needed at once."""
        if len(self._directions | other._directions) > 1:
            return False
        for pair in itertools.product(self.tenants, other.tenants):
            early, late = sorted(pair, key=lambda tenant: tenant.quantile.first)
            apart = early.quantile.last < late.quantile.first and not early.held
            if not apart and early.quantile.bins != late.quantile.bins:
                return False
        return True


class Addend(NamedTuple):
    """On one beat, add ± 2^shift times a quantile, or times the arriving bin if there is none."""

    beat: int
    sign: int
    shift: int
    quantile: Quantile | None = None


@dataclass
class Forms:
    """How one decision's score is made up."""

    lanes: list[list[Addend]] = field(default_factory=list)  # each is an accumulator: a tap a beat
    held: list[tuple[int, Quantile]] = field(default_factory=list)  # read from chains at the end
    last_bin_weight: int = 0
    # "The k-th largest passes" is "at least k pass", so this quantile is counted, never found.
    counted: Term | None = None


def allocate(network: Network) -> tuple[list[Forms], list[ExtremaChain]]:
    """Each decision's forms, and the chains that they share."""
    may_count = not isinstance(network.join, ArgMax)  # that needs the scores themselves
    forms = [_forms(d, network.front_end.bins, may_count) for d in network.decisions]
    chains = []
    for index, form in enumerate(forms):
        tapped = dict.fromkeys(tap.quantile for lane in form.lanes for tap in lane)
        tenants = [Tenant(index, quantile, False) for quantile in tapped if quantile]
        tenants += [Tenant(index, quantile, True) for _, quantile in form.held]
        # A decision's own ranges go together first, so that its accumulator has one source.
        chains += _merged([ExtremaChain([tenant]) for tenant in tenants])
    return forms, _merged(chains)


def _merged(chains: list[ExtremaChain]) -> list[ExtremaChain]:
    kept: list[ExtremaChain] = []
    for chain in chains:
        if host := next((host for host in kept if host.can_take(chain)), None):
            host.tenants += chain.tenants
        else:
            kept.append(chain)
    return kept


def _forms(decision: Decision, bins: int, may_count: bool) -> Forms:
    terms = sorted(decision.terms, key=lambda term: term.neuron.last)
    few = len(terms) <= 2  # then an accumulator would cost more than it saves
    forms = Forms()
    if may_count and _worth_counting(terms, bins, few):
        forms.counted = terms.pop()
    if not few and _one_after_another(terms, bins) and not forms.counted:
        terms = [single for term in terms for single in _as_quantiles(term)]
    taps: list[Addend] = []
    bin_weights: Counter[int] = Counter()
    for term in terms:
        neuron = term.neuron
        if isinstance(neuron, Sum):
            bin_weights.update(dict.fromkeys(neuron.bins, term.weight))
        elif few or neuron.last >= bins - 1:
            forms.held.append((term.weight, neuron))
        else:
            taps += _taps(neuron.last, term.weight, neuron)
    forms.last_bin_weight = bin_weights.pop(bins, 0)
    for number, weight in bin_weights.items():
        taps += _taps(number - 1, weight, None)
    for tap in sorted(taps, key=lambda tap: (tap.beat, tap.shift)):
        lane = next((lane for lane in forms.lanes if lane[-1].beat < tap.beat), None)
        if lane is None:
            forms.lanes.append(lane := [])
        lane.append(tap)
    return forms


def _worth_counting(terms: list[Term], bins: int, few: bool) -> bool:
    """The last term can be counted if the rest of the score is complete before it starts."""
    *others, last = (term.neuron for term in terms)
    if not isinstance(last, Quantile) or last.last == bins or not (few or depth_of(last) > 1):
        return False
    return all(other.last + (not few) < last.first for other in others)


def _one_after_another(terms: list[Term], bins: int) -> bool:
    """Then summed bins can pass through the quantiles' register, which saves a multiplexer."""
    neurons = [term.neuron for term in terms]
    return (
        any(isinstance(neuron, Quantile) for neuron in neurons)
        and all(early.last < late.first for early, late in itertools.pairwise(neurons))
        and neurons[-1].last < bins - 1
    )


def _as_quantiles(term: Term) -> list[Term]:
    if isinstance(term.neuron, Quantile):
        return [term]
    return [Term(term.weight, Quantile.bin(number)) for number in term.neuron.bins]


def _taps(beat: int, weight: int, quantile: Quantile | None) -> list[Addend]:
    return [Addend(beat, 1 if weight > 0 else -1, shift, quantile) for shift in set_bits(weight)]
