"""AXI4-Stream ports, and small aids for the blocks that are joined by them."""

from myhdl import always_comb, block

from rtl.signals import BIT, Block, Shape, Signal


class Axis:
    """One stream's signals. `tuser` holds a frame's exponent, and `tlast` marks its last beat."""

    def __init__(self, data: Shape, user_bits: int = 0, last: bool = True) -> None:
        self.tdata, self.tvalid, self.tready = data.signal(), BIT.signal(), BIT.signal()
        if last:
            self.tlast = BIT.signal()
        if user_bits:
            self.tuser = bits(user_bits)


def flag() -> Signal:
    """A signal of one bit."""
    return BIT.signal()


def bits(count: int) -> Signal:
    """An unsigned signal that wraps."""
    return Shape(count, signed=False).signal()


def counter(count: int) -> Signal:
    """A signal of two bits or more that holds 0 to `count` − 1."""
    return bits(max((count - 1).bit_length(), 2))


def named(name: str, instance: Block) -> Block:
    """MyHDL would number a block's nets by how many such blocks this process has ever made."""
    instance.name = name
    return instance


@block
def partly_read(source: Signal) -> Block:
    """Tells linters that some of a signal's bits are dropped on purpose."""
    parity = flag()

    @always_comb
    def logic() -> None:
        parity.next = source != 0

    partly_read.verilog_code = "wire ${source}_unused = ^$source;"
    source.read = True
    return logic
