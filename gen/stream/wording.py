"""What each part of a machine does, in words, for the comments of its Verilog."""

from collections.abc import Iterable
from itertools import groupby

from gen.stream.allocation import Addend, depth_of
from gen.stream.machine import Accumulator, HitCounter, Register
from gen.stream.schedule import Control


def of_control(control: Control) -> str:
    """What the flag does, and on which bins."""
    bins = _bins(beat for beat, high in control.values.items() if high)
    rest = "low" if control.otherwise is False else "low where that matters"
    return f"{control.name}: {control.meaning}. High on {bins}, else {rest}."


def of_register(register: Register) -> str:
    """The neurons that a running extremum finds."""
    order = "largest" if register.chain.largest else "smallest"
    which = f"number {register.place} from the {order}" if register.place > 1 else f"the {order}"
    return f"{register.name} keeps {which} code of the range so far." + "".join(
        f"\nAfter bin {quantile.last} it is {quantile}, for decision {decision}."
        for decision, quantile, _ in sorted(register.chain.tenants, key=lambda t: t.quantile.last)
        if depth_of(quantile) == register.place
    )


def of_accumulator(total: Accumulator) -> str:
    """What is added to a decision's score on each bin."""

    def action(tap: Addend) -> str:
        times = f"{1 << tap.shift} x " * (tap.shift > 0)
        return f"{'add' if tap.sign > 0 else 'subtract'} {times}{tap.quantile or 'the bin'}"

    inverse = ", and ends inverted" * (total.taps[-1].sign < 0)
    return f"{total.name} sums terms of decision {total.decision}{inverse}." + "".join(
        f"\nOn {_bins(tap.beat for tap in taps)}: {what}."
        for what, taps in groupby(total.taps, action)
    )


def of_tally(tally: HitCounter) -> str:
    """The neuron that a count stands for."""
    return (
        f"{tally.name} stands for {tally.term.neuron} in decision {tally.decision}. Each bin is "
        f"tried in the neuron's place, and {tally.name}_full is set by hit number {tally.needed}."
    )


def _bins(beats: Iterable[int]) -> str:
    bins = sorted(beat + 1 for beat in beats)
    runs = [[*run] for _, run in groupby(enumerate(bins), lambda at: at[1] - at[0])]
    listed = (f"{run[0][1]}" + f"-{run[-1][1]}" * (len(run) > 1) for run in runs)
    return f"bin{'s' * (len(bins) > 1)} {', '.join(listed)}" if bins else "no bin"
