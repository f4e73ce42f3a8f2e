"""The FFT of real frames in block floating point, on one multiplier and one single-port RAM."""

from collections.abc import Sequence

from myhdl import always, always_comb, block, concat

from rtl.arithmetic import extend
from rtl.axis import Axis, bits, flag, named, partly_read
from rtl.constants import Constant, localparams
from rtl.memories import rom, single_port_ram
from rtl.multiply import multiply_accumulate
from rtl.signals import Block, Shape, Signal

# A butterfly takes eight clocks. Each bit of the one-hot `phase` is named for what the RAM does.
_PHASES = (
    READ_OR := Constant("READ_OR", 0, "phase: read O's real part, take a sample or fetch a beat"),
    READ_OI := Constant("READ_OI", 1, "phase: read O's imaginary part, or send that beat"),
    WRITE_XR := Constant("WRITE_XR", 2, "phase: write the last X's real part, or that sample"),
    WRITE_YR := Constant("WRITE_YR", 3, "phase: write the last Y's real part, or the sample's 0"),
    READ_ER := Constant("READ_ER", 4, "phase: read E's real part"),
    READ_EI := Constant("READ_EI", 5, "phase: read E's imaginary part"),
    WRITE_XI := Constant("WRITE_XI", 6, "phase: write the last X's imaginary part"),
    WRITE_YI := Constant("WRITE_YI", 7, "phase: write the last Y's imaginary part"),
)
FIRST_PHASE = Constant("FIRST_PHASE", 1 << READ_OR, "X = E + W*O and Y = conj(E - W*O) start here")
NO_PHASE = Constant("NO_PHASE", 0, "while a beat waits to be taken")


def clocks(length: int, bins: int) -> int:
    """The most clocks that a frame of `length` points takes, of which `bins` are sent."""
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
        wanted.next = phase[READ_ER] or phase[READ_EI] or phase[READ_OR] or phase[READ_OI]
        clear.next = phase[READ_ER] or phase[READ_OR]
        left.next = concat(turned[32:12], carry)
        right.next = concat(even[15], even[15], even, fill, fill, carry)
        nearest.next = scaled + 1

    @always(clk.posedge)
    def fetch() -> None:
        """Hold the butterfly's inputs as the RAM gives them."""
        if phase[READ_OI]:
            odd_real.next = word
        if phase[WRITE_XR]:
            odd_imaginary.next = word
        odd.next = odd_real if phase[WRITE_YR] or phase[READ_OR] else odd_imaginary
        if phase[READ_EI] or phase[WRITE_XI]:
            fetched.next = word

    @always(clk.posedge)
    def join() -> None:
        """Add or subtract: with t = W*O, E - t = ~(t + ~E), and t - E = t + ~E + 1."""
        fill.next = phase[WRITE_YI] or phase[WRITE_YR]
        carry.next = phase[WRITE_YR]
        even.next = fetched if phase[WRITE_XI] or phase[WRITE_XR] else ~even
        joined.next = ~(left + right) if phase[READ_OR] else left + right

    @always(clk.posedge)
    def scale() -> None:
        """Scale the sum down as the pass requires, and round it."""
        if loading and (padding or not phase[READ_OR]):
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
    top, quarter, quadrant = size - 1, size - 2, bits(2)
    constants = (
        first_bin := Constant("FIRST_BIN", bins[0], "that is sent"),
        last_bin := Constant("LAST_BIN", bins[-1], "that is sent"),
        last_point := Constant("LAST_POINT", len(cosines) - 1, "of the transform"),
        half_turn := Constant("HALF_TURN", 1 << top, "in the table of cosines"),
    )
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
        """Samples are loaded in bit-reversed order, so that the bins come out in theirs."""
        for position in range(size):
            reversed_at.next[position] = at[top - position]

    @always_comb
    def handshake() -> None:
        """A beat that waits keeps its address, so the RAM's own output holds it."""
        m_axis.tdata.next = word.signed()
        s_axis.tready.next = loading and phase[READ_OR] and not padding
        taking.next = loading and phase[READ_OR] and (padding or s_axis.tvalid)
        closing.next = angle[quarter] or half[0]
        write.next = (loading or writing) and (
            phase[WRITE_XR] or phase[WRITE_YR] or phase[WRITE_XI] or phase[WRITE_YI]
        )
        quadrant.next = concat(phase[READ_ER], phase[READ_ER] or phase[READ_OR])

    @always_comb
    def addresses() -> None:
        """Samples are loaded in bit-reversed order; then each phase has its own word."""
        twiddle_at.next = concat(late_angle[size:quarter] + quadrant, late_angle[quarter:])
        if loading:
            address.next = concat(reversed_at, phase[WRITE_YR])
        elif sending:
            address.next = concat(at, imaginary)
        elif phase[READ_OR] or phase[READ_OI]:
            address.next = concat(at | half, phase[READ_OI])
        elif phase[READ_ER] or phase[READ_EI]:
            address.next = concat(at, phase[READ_EI])
        elif phase[WRITE_XR] or phase[WRITE_XI]:
            address.next = concat(x_at, phase[WRITE_XI])
        else:
            address.next = concat(y_at, phase[WRITE_YI])

    @always(clk.posedge)
    def control() -> None:
        """Loading, then working and draining for each pass, then sending."""
        if taking or not (phase[READ_OR] and loading):
            phase.next = concat(phase[WRITE_YI:], phase[WRITE_YI])
        if write:
            if result[15] != result[14]:
                loudness.next[1] = True
            if result[15] != result[13]:
                loudness.next[0] = True

        if s_axis.tvalid and s_axis.tready:
            m_axis.tuser.next = exponent
            padding.next = s_axis.tlast
        if loading and phase[WRITE_YR]:
            phase.next = FIRST_PHASE
            at.next = at + 1
            if at == last_point:
                loading.next = False
                padding.next = False
                working.next = True
                half.next = 1
                block_mask.next = 1
                stride.next = half_turn

        if working and phase[READ_OI]:
            late_angle.next = angle
            ending.next = closing and (at | block_mask) == last_point
            if not writing:  # the pass has just begun
                scaling.next = loudness
                loudness.next = 0
                if loudness[1]:
                    m_axis.tuser.next = m_axis.tuser + 2
                elif loudness[0]:
                    m_axis.tuser.next = m_axis.tuser + 1
        if working and phase[WRITE_YI]:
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
        if draining and phase[WRITE_YI]:
            writing.next = False
            draining.next = False
            half.next = half << 1
            block_mask.next = concat(block_mask[top:], True)
            stride.next = stride >> 1
            working.next = not half[top]
            sending.next = half[top]
            if half[top]:
                at.next = first_bin

        if sending and phase[READ_OI]:
            phase.next = NO_PHASE
            m_axis.tlast.next = imaginary and at == last_bin
            m_axis.tvalid.next = True
        if m_axis.tvalid and m_axis.tready:
            phase.next = FIRST_PHASE
            m_axis.tvalid.next = False
            imaginary.next = not imaginary
            if imaginary:
                at.next = at + 1
        if rst or (m_axis.tvalid and m_axis.tready and m_axis.tlast):
            phase.next = FIRST_PHASE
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
        named("constants", localparams(clk, *_PHASES, FIRST_PHASE, NO_PHASE, *constants)),
        named("parts", single_port_ram(word, clk, address, write, result)),
        named(
            "cosines", rom(twiddle, clk, twiddle_at, cosines, "One turn of a cosine, times 2^14.")
        ),
        named("butterfly", butterfly),
        named("widened", extend(incoming, s_axis.tdata)),
        named("exponent", extend(exponent, s_axis.tuser)),
        reverse,
        handshake,
        addresses,
        control,
    )
