"""Combinational blocks. Each takes its result first.

MyHDL's converter loses the carry or sign of a compound expression such as `a - b > c`, without a
word. So each block is one operation, and its operands must already have one shape: `widen` them.
"""

from myhdl import always_comb, block, delay, instance

from rtl.signals import Block, Shape, Signal


def _check_one_shape(*signals: Signal) -> None:
    shapes = [Shape.of(signal) for signal in signals]
    if len(set(shapes)) > 1:
        raise ValueError(f"expected signals of one shape, got {shapes}; widen them first")


@block
def minimum(result: Signal, left: Signal, right: Signal) -> Block:
    """The smaller of two values."""
    _check_one_shape(result, left, right)

    @always_comb
    def logic() -> None:
        result.next = right if left > right else left

    return logic


@block
def maximum(result: Signal, left: Signal, right: Signal) -> Block:
    """Its comparison is spelt as `minimum`'s is, so that synthesis shares the two."""
    _check_one_shape(result, left, right)

    @always_comb
    def logic() -> None:
        result.next = left if left > right else right

    return logic


@block
def add(result: Signal, left: Signal, right: Signal) -> Block:
    """The sum, which `result` must be able to hold."""
    _check_one_shape(result, left, right)

    @always_comb
    def logic() -> None:
        result.next = left + right

    return logic


@block
def double(result: Signal, source: Signal) -> Block:
    """Twice the source, which `result` must be able to hold."""
    _check_one_shape(result, source)

    @always_comb
    def logic() -> None:
        result.next = source << 1

    return logic


@block
def select(result: Signal, flag: Signal, yes: Signal, no: Signal) -> Block:
    """`yes` while `flag` is high, and otherwise `no`."""
    _check_one_shape(result, yes, no)

    @always_comb
    def logic() -> None:
        result.next = yes if flag else no

    return logic


@block
def subtract(result: Signal, left: Signal, right: Signal) -> Block:
    """`left` less `right`, which `result` must be able to hold."""
    _check_one_shape(result, left, right)

    @always_comb
    def logic() -> None:
        result.next = left - right

    return logic


@block
def greater(result: Signal, left: Signal, right: Signal) -> Block:
    """High while `left` is above `right`."""
    _check_one_shape(left, right)

    @always_comb
    def logic() -> None:
        result.next = left > right

    return logic


@block
def greater_in_pairs(result: Signal, left: Signal, right: Signal, fixed: bool = False) -> Block:
    """Unsigned `greater`, two bits at a time.

    Yosys builds a wider comparison from inverters and a carry chain, at twice the cells.
    With a `fixed` operand, linters are told that some pairs may never be greater.
    """
    _check_one_shape(left, right)

    @always_comb
    def logic() -> None:
        result.next = left > right

    verdict = ""
    for low in range(0, len(left), 2):
        a, b = (f"${{{side}}}[{min(low + 1, len(left) - 1)}:{low}]" for side in ("left", "right"))
        verdict = f"{a} > {b}" + (f"\n    || {a} == {b} && ({verdict})" if verdict else "")
    lint = "// verilator lint_{0} UNSIGNED\n// verilator lint_{0} CMPCONST\n" * fixed
    code = f"{lint.format('off')}assign $result = {verdict};\n{lint.format('on')}"
    greater_in_pairs.verilog_code = code
    result.driven = "wire"
    left.read = right.read = True
    return logic


@block
def wire(result: Signal, source: Signal) -> Block:
    """The same value, under another name."""
    _check_one_shape(result, source)

    @always_comb
    def logic() -> None:
        result.next = source

    return logic


@block
def widen(result: Signal, source: Signal) -> Block:
    """The same value in a larger shape, extended explicitly so that no linter has to guess."""
    wide, narrow = Shape.of(result), Shape.of(source)
    if wide == narrow or wide.join(narrow) != wide:
        raise ValueError(f"{wide} is not wider than {narrow}")

    @always_comb
    def logic() -> None:
        result.next = source

    extra = wide.bits - narrow.bits
    fill = f"{{{extra}{{${{source}}[{narrow.bits - 1}]}}}}" if narrow.signed else f"{extra}'d0"
    widen.verilog_code = f"assign $result = {{{fill}, $source}};"
    result.driven, source.read = "wire", True
    return logic


@block
def constant(result: Signal, value: int) -> Block:
    """MyHDL's own constants convert without a sign."""
    shape = Shape.of(result)

    @instance
    def logic() -> Block:
        result.next = value
        yield delay(0)

    digits = f"h{abs(value):x}" if shape.bits > 31 else f"d{abs(value)}"
    literal = f"{'-' if value < 0 else ''}{shape.bits}'{'s' if shape.signed else ''}{digits}"
    constant.verilog_code = f"assign $result = {literal};"
    result.driven = "wire"
    return logic


@block
def extend(result: Signal, source: Signal) -> Block:
    """The same value in a shape that is no smaller."""
    return (wire if Shape.of(result) == Shape.of(source) else widen)(result, source)
