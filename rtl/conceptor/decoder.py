"""Markov decoding with a fixed lag, on one RAM: a ring of the ways in, and the scores."""

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import bits, counter, flag, named, partly_read
from rtl.conceptor.layout import WORD_BITS, CoreLayout
from rtl.conceptor.parts import divider, ring_position
from rtl.conceptor.rows import RomRow
from rtl.memories import single_port_ram
from rtl.signals import Block, Signal

_COST_BITS = 7
_SIGN = 1 << WORD_BITS - 1


def latency(layout: CoreLayout) -> int:
    """From the last state's evidence to `decided`."""
    return 2 * layout.lag + len(counter(layout.states)) + 6


@block
def decoder(
    answer: Signal,
    decided: Signal,
    best: Signal,
    clk: Signal,
    rst: Signal,
    row: RomRow,
    evidence: Signal,
    valid: Signal,
    layout: CoreLayout,
) -> Block:
    """Takes all transitions in the order of their targets, and then each state's evidence.

    A way in is its origin above its cost. Scores are kept with their sign bit inverted, so that
    they compare as unsigned numbers. Before the first frame all count as equal.
    """
    slots, last_state = max(layout.lag, 1), layout.states - 1
    now, slot, line = (counter(slots + 1) for _ in range(3))  # the line after the ring has scores
    target, traced, column = (bits(len(best)) for _ in range(3))
    state_bits = len(best)
    source_top = 8 + state_bits
    address, way = bits(len(line) + state_bits), bits(state_bits + _COST_BITS)
    stored, data, wide_way, score, best_score = (bits(WORD_BITS) for _ in range(5))
    wrapped, fresh, write, found, fetched, scored, all_scored, tracing = (flag() for _ in range(8))

    @always_comb
    def port() -> None:
        write.next = found or scored
        data.next = score if scored else wide_way
        line.next = now
        column.next = target
        if row.is_transition:
            line.next = slots
            column.next = row.word[source_top:8]
        elif scored:
            line.next = slots
        elif tracing:
            line.next = slot
            column.next = traced

    @always_comb
    def join() -> None:
        address.next = concat(line, column)

    @always(clk.posedge)
    def rank() -> None:
        fetched.next = valid
        scored.next = fetched
        all_scored.next = scored and target == last_state
        score.next = (evidence ^ _SIGN) - concat("000000000", stored[_COST_BITS:])
        if write:
            target.next = target + 1
            if target == last_state:
                target.next = 0
        if scored:
            fresh.next = False
            if target == 0 or score > best_score:
                best.next = target
                best_score.next = score
        if rst:
            fetched.next = False
            scored.next = False
            all_scored.next = False
            fresh.next = True
            target.next = 0
            best.next = 0

    return (
        named("ways", _ways_in(way, found, clk, rst, row, stored, best, best_score, fresh, layout)),
        named(
            "trace",
            _trace_back(
                answer,
                decided,
                tracing,
                slot,
                traced,
                clk,
                rst,
                all_scored,
                stored,
                best,
                now,
                wrapped,
                layout,
            ),
        ),
        named("time", ring_position(now, wrapped, clk, rst, decided, slots)),
        named("word", extend(wide_way, way)),
        named("memory", single_port_ram(stored, clk, address, write, data)),
        named("sources", partly_read(row.word)),
        port,
        join,
        rank,
    )


@block
def _ways_in(
    way: Signal,
    found: Signal,
    clk: Signal,
    rst: Signal,
    row: RomRow,
    stored: Signal,
    best: Signal,
    best_score: Signal,
    fresh: Signal,
    layout: CoreLayout,
) -> Block:
    """A transition's word is its source, a flag on a target's last, and its cost.

    The source's score is read on one clock in two, and a way in is written on the other.
    """
    jump, source_top = layout.jump, 8 + len(best)
    source, origin, gap, offer = bits(len(best)), bits(len(best)), bits(WORD_BITS), bits(8)
    cost, cheapest, bid = bits(_COST_BITS), bits(_COST_BITS), flag()
    fetched, comparing, last, jumping = (flag() for _ in range(4))

    @always_comb
    def add() -> None:
        offer.next = concat(False, gap[_COST_BITS:]) + concat(False, cost)
        way.next = concat(best, cheapest) if jumping else concat(origin, cheapest)

    @always_comb
    def compare() -> None:
        bid.next = gap[WORD_BITS:_COST_BITS] == 0 and offer < concat(False, cheapest)

    @always(clk.posedge)
    def choose() -> None:
        fetched.next = row.is_transition
        comparing.next = fetched
        found.next = comparing and last
        gap.next = best_score - stored
        if fresh:
            gap.next = 0
        source.next = row.word[source_top:8]
        last.next = row.word[_COST_BITS]
        cost.next = row.word[_COST_BITS:]
        if comparing and bid:
            jumping.next = False
            origin.next = source
            cheapest.next = offer[_COST_BITS:]
        if found or rst:
            jumping.next = True
            cheapest.next = jump
        if rst:
            fetched.next = False
            comparing.next = False
            found.next = False

    return add, compare, choose


@block
def _trace_back(
    answer: Signal,
    decided: Signal,
    tracing: Signal,
    slot: Signal,
    traced: Signal,
    clk: Signal,
    rst: Signal,
    start: Signal,
    stored: Signal,
    best: Signal,
    now: Signal,
    wrapped: Signal,
    layout: CoreLayout,
) -> Block:
    """Follows origins from the best state, two clocks a step but never past time 0, and divides
    the state that it reaches by the states of a class."""
    last_slot, origin_top = max(layout.lag, 1) - 1, _COST_BITS + len(best)
    dividing = len(best) + 1
    length = 2 * layout.lag + dividing
    left, parity, reached, running = counter(length + 1), dividing % 2 == 0, flag(), flag()

    @always_comb
    def wiring() -> None:
        tracing.next = running and left >= dividing
        reached.next = left == dividing

    @always(clk.posedge)
    def follow() -> None:
        decided.next = running and left == 0
        if running:
            left.next = left - 1
            running.next = left != 0
        if tracing and left[0] == parity and (wrapped or slot != 0):
            traced.next = stored[origin_top:_COST_BITS]
            slot.next = slot - 1
            if slot == 0:
                slot.next = last_slot
        if start:
            running.next = True
            left.next = length
            traced.next = best
            slot.next = now
        if rst:
            running.next = False
            decided.next = False

    return (
        named("owner", divider(answer, clk, reached, traced, layout.states_per_class)),
        wiring,
        follow,
    )
