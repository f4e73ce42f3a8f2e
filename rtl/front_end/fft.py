"""The FFT of real frames in block floating point, on one multiplier and one single-port RAM."""

from collections.abc import Sequence

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, flag, named, partly_read
from rtl.memories import rom, single_port_ram
from rtl.multiply import multiply_accumulate
from rtl.signals import Block, Shape, Signal


def clocks(length: int, bins: int) -> int:
    sizes = (1 << power for power in range(1, length.bit_length()))
    slots = sum(length // size * (size // 4 + 1) + 1 for size in sizes)
    return 4 * length + 8 * slots + 6 * bins + 8


@block
def _butterfly(
    result: Signal,
    clk: Signal,
    phase: Signal,
    word: Signal,
    twiddle: Signal,
    scaling: Signal,
    loading: Signal,
    sample: Signal,
    padding: Signal,
) -> Block:
    """X = E + W*O and Y = conj(E - W*O), one every eight clocks. Counted from its first read:

        word     Or 1, Oi 2, Er 5, Ei 6        twiddle  cos 4, sin 5, cos 8, -sin 9
        W*O      real 7 and 8, imaginary 11 and 12
        result   Xr 10, Yr 11, Xi 14, Yi 15

    While `loading`, the sample of phase 0 is the result in phase 2, and zero follows it.
    """
    odd_real, odd_imaginary, odd = (Shape(16, signed=True).signal() for _ in range(3))
    turned = Shape(32, signed=True).signal()
    fetched, even, fill, carry = bits(16), bits(16), flag(), flag()
    wanted, clear = flag(), flag()
    # Sums have two bits of fraction, and one more below them that brings in the carry.
    left, right, joined, scaled, nearest = bits(21), bits(21), bits(21), bits(17), bits(17)

    @always_comb
    def operands() -> None:
        wanted.next = phase[4] or phase[5] or phase[0] or phase[1]
        clear.next = phase[4] or phase[0]
        left.next = concat(turned[32:12], carry)
        right.next = concat(even[15], even[15], even, fill, fill, carry)
        nearest.next = scaled + 1

    @always(clk.posedge)
    def fetch() -> None:
        if phase[1]:
            odd_real.next = word
        if phase[2]:
            odd_imaginary.next = word
        odd.next = odd_real if phase[3] or phase[0] else odd_imaginary
        if phase[5] or phase[6]:
            fetched.next = word

    @always(clk.posedge)
    def join() -> None:
        # With t = W*O:  E - t = ~(t + ~E),  and  t - E = t + ~E + 1.
        fill.next = phase[7] or phase[3]
        carry.next = phase[3]
        even.next = fetched if phase[6] or phase[2] else ~even
        joined.next = ~(left + right) if phase[0] else left + right

    @always(clk.posedge)
    def scale() -> None:
        if loading and (padding or not phase[0]):
            scaled.next = 0
        elif loading:
            scaled.next = concat(sample[16:], False)
        elif scaling[1]:
            scaled.next = joined[21:4]
        elif scaling[0]:
            scaled.next = joined[20:3]
        else:
            scaled.next = joined[19:2]
        result.next = nearest[17:1]

    return (
        named("mac", multiply_accumulate(turned, clk, odd, twiddle, wanted, clear, 1 << 11)),
        named("product_fraction", partly_read(turned)),
        named("sum_fraction", partly_read(joined)),
        named("half", partly_read(nearest)),
        operands,
        fetch,
        join,
        scale,
    )


@block
def fft(
    clk: Signal, rst: Signal, s_axis: Axis, m_axis: Axis, cosines: Sequence[int], bins: range
) -> Block:
    """Loads a frame, pads it with zeros, transforms it in place, and sends `bins` part by part.

    `cosines` is one turn with 14 bits of fraction. A pass is scaled down by a bit if any part
    before it needs over 13 bits beside the sign, and by two if over 14; tuser counts those bits.
    Only the lower half of each partial transform is kept, as the upper is its mirror.
    """
    size = len(cosines).bit_length() - 1
    first_bin, last_bin, top, all_ones = bins[0], bins[-1], size - 1, len(cosines) - 1
    first_stride, quarter, quadrant = 1 << top, size - 2, bits(2)
    phase = bits(8)  # one-hot
    loading, padding, ending, working, draining, writing = (flag() for _ in range(6))
    sending, opening, closing, imaginary, write, taking = (flag() for _ in range(6))
    # A pass joins pairs of transforms `half` apart into blocks; `block_mask` spans one.
    at, reversed_at, half, block_mask, x_at, y_at = (bits(size) for _ in range(6))
    angle, stride, late_angle, twiddle_at = (bits(size) for _ in range(4))
    address, word, result = bits(size + 1), bits(16), bits(16)
    twiddle, incoming = (Shape(16, signed=True).signal() for _ in range(2))
    scaling, loudness = bits(2), bits(2)  # bit 1 asks for two bits of scaling, else bit 0 for one
    exponent = bits(len(m_axis.tuser))

    @always_comb
    def reverse() -> None:
        for position in range(size):
            reversed_at.next[position] = at[top - position]

    @always_comb
    def handshake() -> None:
        s_axis.tready.next = loading and phase[0] and not padding
        taking.next = loading and phase[0] and (padding or s_axis.tvalid)
        closing.next = angle[quarter] or half[0]
        write.next = (loading or writing) and (phase[2] or phase[3] or phase[6] or phase[7])
        quadrant.next = concat(phase[4], phase[4] or phase[0])

    @always_comb
    def addresses() -> None:
        twiddle_at.next = concat(late_angle[size:quarter] + quadrant, late_angle[quarter:])
        if loading:
            address.next = concat(reversed_at, phase[3])
        elif sending:
            address.next = concat(at, imaginary)
        elif phase[0] or phase[1]:
            address.next = concat(at | half, phase[1])
        elif phase[4] or phase[5]:
            address.next = concat(at, phase[5])
        elif phase[2] or phase[6]:
            address.next = concat(x_at, phase[6])
        else:
            address.next = concat(y_at, phase[7])

    @always(clk.posedge)
    def control() -> None:
        if taking or not (phase[0] and loading):
            phase.next = concat(phase[7:], phase[7])
        if write:
            if result[15] != result[14]:
                loudness.next[1] = True
            if result[15] != result[13]:
                loudness.next[0] = True

        if s_axis.tvalid and s_axis.tready:
            m_axis.tuser.next = exponent
            padding.next = s_axis.tlast
        if loading and phase[3]:
            phase.next = 1
            at.next = at + 1
            if at == all_ones:
                loading.next = False
                padding.next = False
                working.next = True
                half.next = 1
                block_mask.next = 1
                stride.next = first_stride

        if working and phase[1]:
            late_angle.next = angle
            ending.next = closing and (at | block_mask) == all_ones
            if not writing:  # the pass has just begun
                scaling.next = loudness
                loudness.next = 0
                if loudness[1]:
                    m_axis.tuser.next = m_axis.tuser + 2
                elif loudness[0]:
                    m_axis.tuser.next = m_axis.tuser + 1
        if working and phase[7]:
            writing.next = True
            x_at.next = at
            if opening:
                y_at.next = at | half
            else:
                y_at.next = y_at - 1
            opening.next = closing
            at.next = (at | block_mask) + 1 if closing else at + 1
            angle.next = 0 if closing else angle + stride
            working.next = not ending
            draining.next = ending
        if draining and phase[7]:
            writing.next = False
            draining.next = False
            half.next = half << 1
            block_mask.next = concat(block_mask[top:], True)
            stride.next = stride >> 1
            working.next = not half[top]
            sending.next = half[top]
            if half[top]:
                at.next = first_bin

        if sending and phase[1]:
            phase.next = 0
            m_axis.tdata.next = word
            m_axis.tlast.next = imaginary and at == last_bin
            m_axis.tvalid.next = True
        if m_axis.tvalid and m_axis.tready:
            phase.next = 1
            m_axis.tvalid.next = False
            imaginary.next = not imaginary
            if imaginary:
                at.next = at + 1
        if rst or (m_axis.tvalid and m_axis.tready and m_axis.tlast):
            phase.next = 1
            loading.next = True
            padding.next = False
            working.next = False
            draining.next = False
            writing.next = False
            sending.next = False
            opening.next = True
            imaginary.next = False
            m_axis.tvalid.next = False
            loudness.next = 0
            at.next = 0
            angle.next = 0

    butterfly = _butterfly(result, clk, phase, word, twiddle, scaling, loading, incoming, padding)
    return (
        named("parts", single_port_ram(word, clk, address, write, result)),
        named("cosines", rom(twiddle, clk, twiddle_at, cosines)),
        named("butterfly", butterfly),
        named("widened", extend(incoming, s_axis.tdata)),
        named("exponent", extend(exponent, s_axis.tuser)),
        reverse,
        handshake,
        addresses,
        control,
    )
