"""The parts joined: a frame of codes in, a class out."""

from myhdl import always, always_comb, block, concat

from rtl.axis import Axis, bits, counter, flag, named, partly_read
from rtl.conceptor import activation, decoder, evidence, rows
from rtl.conceptor.layout import ANSWER, INPUTS, LOAD, PROJECTION, WAIT, WORD_BITS, CoreLayout
from rtl.conceptor.operands import operands
from rtl.conceptor.sequencer import Walk, sequencer
from rtl.memories import rom
from rtl.signals import Block, Signal


def clocks(layout: CoreLayout, beats: int) -> int:
    """Exactly, from a frame's first beat to the next one's, when nothing keeps the core waiting."""
    stored = layout.channels + layout.neurons + layout.dimensions
    waits = stored * rows.LATENCY + layout.neurons * activation.latency(layout)
    ending = rows.LATENCY + evidence.LATENCY + decoder.latency(layout)
    return sleeping_clocks(beats) + layout.walked_bytes + waits + ending


def sleeping_clocks(beats: int) -> int:
    """What a frame of so many beats takes when the gate stops it."""
    return beats + 1


@block
def conceptor(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    layout: CoreLayout,
    contents: bytes,
    resting_class: int | None = None,
) -> Block:
    """With a `resting_class`, a frame has one more beat. Where that is 0, the core answers that
    class at once, and is left as if the frame had never come."""
    walk, row = Walk(layout, len(contents)), rows.RomRow()
    phase, step, pointer = walk.phase, walk.step, walk.pointer
    table_at, address = counter(len(contents)), counter(len(contents))
    constant, fetched, operand, state, value = (bits(8) for _ in range(5))
    best, answer = counter(layout.states), counter(layout.states)
    taken, asleep, activated, store, resume, decided = (flag() for _ in range(6))
    responses_tdata, projected_tdata, evidence_tdata = bits(8), bits(8), bits(WORD_BITS)
    responses_tvalid, projected_tvalid, evidence_tvalid = flag(), flag(), flag()
    gated, resting, class_bits = resting_class is not None, resting_class or 0, len(m_axis.tdata)

    @always_comb
    def wiring() -> None:
        s_axis.tready.next = phase == LOAD
        taken.next = phase == LOAD and s_axis.tvalid
        asleep.next = gated and not s_axis.tdata[0]
        address.next = table_at if step == WAIT else pointer
        responses_tvalid.next = activated or (row.ready and row.phase == INPUTS)
        responses_tdata.next = state if activated else row.result[8:]
        projected_tvalid.next = row.ready and row.phase == PROJECTION
        projected_tdata.next = row.result[8:]

    @always_comb
    def results() -> None:
        store.next = taken or responses_tvalid or projected_tvalid
        if phase == LOAD:
            value.next = concat(not s_axis.tdata[7], s_axis.tdata[7:])
        else:
            value.next = responses_tdata

    @always_comb
    def waiting() -> None:
        resume.next = m_axis.tvalid and m_axis.tready if phase == ANSWER else store

    @always(clk.posedge)
    def offer() -> None:
        fetched.next = constant
        if m_axis.tready:
            m_axis.tvalid.next = False
        if decided:
            m_axis.tvalid.next = True
            m_axis.tdata.next = answer[class_bits:]
        if taken and s_axis.tlast and asleep:
            m_axis.tvalid.next = True
            m_axis.tdata.next = resting
        if rst:
            m_axis.tvalid.next = False

    neuron = state, activated, table_at, clk, rst, row, fetched, phase, best, layout
    fit = evidence_tdata, evidence_tvalid
    return (
        named("sequencer", sequencer(walk, clk, rst, resume, s_axis.tlast, asleep, layout)),
        named("constants", rom(constant, clk, address, contents)),
        named("operands", operands(operand, clk, rst, walk, store, value, decided, layout)),
        named("rows", rows.rows(row, clk, rst, walk, fetched, operand, layout)),
        named("activation", activation.activation(*neuron)),
        named("squares", evidence.evidence(*fit, clk, rst, row)),
        named("decoder", decoder.decoder(answer, decided, best, clk, rst, row, *fit, layout)),
        named("watched", partly_read(projected_tdata)),
        wiring,
        results,
        waiting,
        offer,
    )
