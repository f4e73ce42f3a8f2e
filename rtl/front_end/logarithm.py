"""A logarithm from a shift register and two tables."""

from collections.abc import Sequence

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, flag, named
from rtl.constants import Constant, localparams
from rtl.memories import rom
from rtl.signals import Block, Shape, Signal


def clocks(beats: int, width: int) -> int:
    """The most clocks that a frame of `beats` powers takes, each of `width` bits."""
    return beats * (width + 5)


@block
def logarithm(
    clk: Signal,
    rst: Signal,
    s_axis: Axis,
    m_axis: Axis,
    octaves: Sequence[int],
    mantissas: Sequence[int],
) -> Block:
    """octaves[bit length + 2 * tuser] + mantissas[the bits after the leading one], or 0 if less.

    Zero reads entry 0 of both. `mantissas` is a power of two long, and no shorter than `octaves`.
    """
    width, index_bits = len(s_axis.tdata), len(mantissas).bit_length() - 1
    low = width - 1 - index_bits
    constants = (
        top := Constant("TOP_BIT", width - 1, "a power is shifted up until this bit is set"),
        top_octave := Constant("TOP_OCTAVE", width, "of a power that needs no shift"),
        zero_entry := Constant("ZERO_ENTRY", 1 << index_bits, "the first of the octaves' table"),
    )
    value, octave, exponent = bits(width), bits(index_bits), bits(index_bits)
    address, sign = bits(index_bits + 1), len(m_axis.tdata)
    entry, level = (Shape(sign + 1, signed=True).signal() for _ in range(2))
    zero, shifting, octave_read, mantissa_read, summed = (flag() for _ in range(5))

    @always_comb
    def look_up() -> None:
        """The one ROM gives the octave's entry, and then the mantissa's."""
        m_axis.tdata.next = level[sign:]
        if not shifting:
            address.next = concat(False, value[top:low])
        elif zero:
            address.next = zero_entry
        else:
            address.next = concat(True, octave)

    @always(clk.posedge)
    def control() -> None:
        """Shift to the leading one, read the octave, read the mantissa, and send their sum."""
        octave_read.next = False
        mantissa_read.next = octave_read
        summed.next = mantissa_read
        if s_axis.tvalid and s_axis.tready:
            value.next = s_axis.tdata
            zero.next = s_axis.tdata == 0
            octave.next = (exponent << 1) + top_octave
            m_axis.tlast.next = s_axis.tlast
            s_axis.tready.next = False
            shifting.next = True
        if shifting:
            if value[top] or zero:
                shifting.next = False
                octave_read.next = True
            else:
                value.next = value << 1
                octave.next = octave - 1
        if octave_read or mantissa_read:
            level.next = level + entry
        if summed:
            m_axis.tvalid.next = True
        if shifting or (summed and level[sign]):
            level.next = 0
        if rst or (m_axis.tvalid and m_axis.tready):
            summed.next = False
            m_axis.tvalid.next = False
            s_axis.tready.next = True
            shifting.next = False
            octave_read.next = False
            mantissa_read.next = False

    meaning = f"The logarithm of each mantissa, and from {len(mantissas)} that of each octave."
    return (
        named("constants", localparams(clk, *constants)),
        named("tables", rom(entry, clk, address, [*mantissas, *octaves], meaning)),
        named("exponent", extend(exponent, s_axis.tuser)),
        look_up,
        control,
    )
