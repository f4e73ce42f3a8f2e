"""A filter bank on one accumulator, whose microprogram and state lie in block RAM."""

# ruff: noqa: SIM109  # MyHDL cannot convert `in`

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, counter, flag, named
from rtl.constants import Constant, localparams
from rtl.front_end.resonator_program import (
    ACTIONS,
    CONTROL_BITS,
    EMIT,
    EMIT_LAST,
    END_SAMPLE,
    FIRST_SINGLE,
    FLOOR,
    KEEP_FIRST,
    LOAD,
    MINUS,
    NOTHING,
    OPERANDS,
    PLUS,
    SAMPLE,
    SLOT_BITS,
    ResonatorProgram,
)
from rtl.memories import Listing, ram, rom
from rtl.signals import Block, Shape, Signal

_MANTISSA_BITS = 3  # a peak is halved until it fits in these


def pause(program: ResonatorProgram, word_bits: int) -> int:
    """The most clocks from a frame's last sample to the next one, if each code is taken at once."""
    channels = sum(each.action in (EMIT, EMIT_LAST) for each in program.instructions)
    halvings = word_bits - 1 - _MANTISSA_BITS
    return len(program.instructions) + channels * (halvings + 1)


def clearing_clocks(program: ResonatorProgram) -> int:
    """The clocks from a reset until it takes a sample."""
    return (program.sample_clocks << program.octaves) + 1


@block
def resonators(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    program: ResonatorProgram,
    file: Listing,
    hop: int,
    word_bits: int,
) -> Block:
    """Runs `program`, which `file` holds, on signed words. `hop` is a multiple of 2^octaves."""
    octaves, page_bits = program.octaves, program.page_bits
    address_bits, sign, code_bits = page_bits + SLOT_BITS, word_bits - 1, len(m_axis.tdata)
    next_at, instruction = counter(len(file.words)), bits(CONTROL_BITS + address_bits)
    in_turn_at, store_at, halve_at, action_at = range(address_bits, address_bits + 4)
    operand_at, top = action_at + 3, len(instruction)
    source, action, sample_number = bits(2), bits(3), counter(hop)
    turn, page, first_page = (bits(page_bits) for _ in range(3))
    slot, address, halvings = bits(SLOT_BITS), bits(address_bits), bits(code_bits - 2)
    accumulator, fetched, operand = (bits(word_bits) for _ in range(3))
    sample = Shape(word_bits, signed=True).signal()
    carry, total, result = (bits(word_bits + 1) for _ in range(3))
    in_turn, odd, swapped, store, advance, idle, emitting, too_large = (flag() for _ in range(8))
    first, sent, sample_ends, wraps = (flag() for _ in range(4))
    last_sample = Constant("LAST_SAMPLE", hop - 1, "of a frame")
    last_turn = Constant("LAST_TURN", (1 << octaves) - 1, "by which each octave has had two turns")
    first_single = Constant("FIRST_SINGLE", FIRST_SINGLE, "the slots below it are pairs")

    @always_comb
    def decode() -> None:
        source.next = instruction[top:operand_at]
        action.next = instruction[operand_at:action_at]
        in_turn.next = instruction[in_turn_at]
        first_page.next = instruction[address_bits:SLOT_BITS]
        slot.next = instruction[SLOT_BITS:]

    @always_comb
    def conditions() -> None:
        emitting.next = action == EMIT or action == EMIT_LAST
        too_large.next = accumulator[sign:_MANTISSA_BITS] != 0
        sent.next = m_axis.tvalid and m_axis.tready
        sample_ends.next = action == END_SAMPLE and not (idle and first)
        wraps.next = sample_number[octaves:] == last_turn and (idle or sample_number == last_sample)
        store.next = instruction[store_at] or (action == KEEP_FIRST and first)

    @always_comb
    def locate() -> None:
        page.next = first_page + turn
        swapped.next = slot[0] ^ (odd and slot & first_single != first_single)

    @always_comb
    def wiring() -> None:
        address.next = concat(page, slot[SLOT_BITS:1], swapped)
        s_axis.tready.next = source == SAMPLE and not idle
        m_axis.tdata.next = concat(halvings, accumulator[2:])
        m_axis.tlast.next = action == EMIT_LAST
        if idle:
            advance.next = True
        elif emitting:
            advance.next = sent
        else:
            advance.next = source != SAMPLE or s_axis.tvalid

    @always_comb
    def choose_operand() -> None:
        carry.next = 0
        if source == NOTHING:
            operand.next = 0
        elif source == PLUS:
            operand.next = fetched
        elif source == MINUS:
            operand.next = ~fetched
            carry.next = 1
        else:
            operand.next = sample[word_bits:]

    @always_comb
    def add() -> None:
        total.next = concat(accumulator[sign], accumulator) + concat(operand[sign], operand) + carry

    @always_comb
    def load_or_add() -> None:
        result.next = concat(total[word_bits], operand) if action == LOAD else total

    @always(clk.posedge)
    def accumulate() -> None:
        if idle or sent or (action == FLOOR and total[word_bits]):
            accumulator.next = 0
        elif instruction[halve_at] or (emitting and too_large):
            accumulator.next = result[word_bits + 1 : 1]
        else:
            accumulator.next = result[word_bits:]

    @always(clk.posedge)
    def encode() -> None:
        if idle or sent:
            halvings.next = 0
            m_axis.tvalid.next = False
        elif emitting and not m_axis.tvalid:
            if too_large or accumulator[2]:  # what is left adds 4 to the code, as a halving does
                halvings.next = halvings + 1
            m_axis.tvalid.next = not too_large
        if rst:
            m_axis.tvalid.next = False

    @always(clk.posedge)
    def follow_program() -> None:
        if rst or (sample_ends and (idle or not wraps)) or (sent and action == EMIT_LAST):
            next_at.next = 0
        elif advance:
            next_at.next = next_at + 1

        if rst or (sample_ends and wraps):
            sample_number.next = 0
        elif sample_ends:
            sample_number.next = sample_number + 1

        idle.next = rst or (idle and not (sample_ends and wraps))
        if idle:
            first.next = rst or (sample_ends and wraps)
        else:
            first.next = rst or (first and not sample_ends)

    constants = *OPERANDS, *ACTIONS, last_sample, last_turn, first_single
    words = program.pages << SLOT_BITS
    return (
        named("constants", localparams(clk, *constants)),
        named("program", rom(instruction, clk, next_at, file, enable=advance)),
        decode,
        conditions,
        named("turns", _turns(turn, odd, in_turn, sample_number, octaves)),
        locate,
        wiring,
        named("state", ram(fetched, clk, address, store, address, accumulator, words)),
        named("sample", extend(sample, s_axis.tdata)),
        choose_operand,
        add,
        load_or_add,
        accumulate,
        encode,
        follow_program,
    )


@block
def _turns(turn: Signal, odd: Signal, lower: Signal, sample_number: Signal, octaves: int) -> Block:
    """Octave k runs on the samples whose number ends in a 0 and k − 1 ones.

    While `lower`, `turn` is k − 1, and else it is 0. `odd` alternates with that octave's samples.
    """
    last = octaves - 1

    @always_comb
    def logic() -> None:
        ones = next((bit for bit in range(last) if not sample_number[bit]), last)
        turn.next = ones if lower else 0
        odd.next = sample_number[min(ones + 1, last) if lower else 0]

    def choice(ones: int, parity: int) -> str:
        return f"{{{len(turn)}'d{ones}, ${{sample_number}}[{parity}]}}"

    lines = [f"!$lower ? {choice(0, 0)}"]
    lines += [f"!${{sample_number}}[{bit}] ? {choice(bit, bit + 1)}" for bit in range(last)]
    _turns.verilog_code = (
        "// Octave k has its turn on the samples whose number ends in a 0 and k - 1 ones.\n"
        "assign {$turn, $odd} =\n    " + " :\n    ".join([*lines, choice(last, last)]) + ";"
    )
    turn.driven = odd.driven = "wire"
    lower.read = sample_number.read = True
    return logic
