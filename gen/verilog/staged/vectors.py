"""The bench of a staged core: its player, and the beats that every stream must hold."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gen.verilog.folder import Files, template
from gen.verilog.staged.runs import Run
from rtl.signals import Shape
from software_ref.step import Format, Frames

if TYPE_CHECKING:
    from gen.verilog.staged.top import Chain


class Tap(NamedTuple):
    """A stream that a bench can watch. A beat is written as the bits {tlast, tuser, tdata}."""

    name: str
    net: str  # what the names of its nets start with, within the core
    carried: Format
    last: bool
    ready: bool = True

    @property
    def shape(self) -> Shape:
        return Shape.holding(self.carried.low, self.carried.high)

    @property
    def user_bits(self) -> int:
        return self.carried.highest_exponent.bit_length()

    @property
    def bits(self) -> int:
        return self.last + self.user_bits + self.shape.bits

    @property
    def description(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "beats": self.carried.beats,
            "bits": self.shape.bits,
            "signed": self.shape.signed,
            "user_bits": self.user_bits,
        }

    def lines(self, frames: Frames) -> bytes:
        """One beat a line, in hexadecimal."""
        values, carried = frames.values, self.carried
        if values.size and not carried.low <= values.min() <= values.max() <= carried.high:
            raise ValueError(f"the reference's {self.name} leave their interval, {carried}")
        words = values.astype(np.int64) & (1 << self.shape.bits) - 1
        if self.user_bits:
            assert frames.exponents is not None
            words |= frames.exponents[:, None] << self.shape.bits
        if self.last:
            words[:, -1] |= 1 << self.bits - 1
        size = -(-self.bits // 8)
        packed = words.astype(">u8").reshape(-1, 1).view(np.uint8)[:, -size:]
        return packed.tobytes().hex("\n", size).encode() + b"\n" * bool(words.size)


def bench_files(chain: "Chain", weights: bytes) -> Files:
    ports = chain.ports
    watchers = "\n".join(_watcher(number, tap) for number, tap in enumerate(chain.taps))
    text = template("staged_player.sv").decode()
    for key, value in {
        "CORE": chain.top,
        "INPUT_BITS": len(ports["s_axis_tdata"]),
        "CLASS_BITS": len(ports["m_axis_tdata"]),
        "WEIGHT_BYTES": len(weights),
        "STREAMS": len(chain.taps),
        "WATCHERS": watchers,
    }.items():
        text = text.replace(f"<{key}>", str(value))
    files: Files = {"player.sv": text, "checks.py": template("staged_checks.py")}
    return files | ({"weights.hex": weights.hex("\n") + "\n"} if weights else {})


def _watcher(number: int, tap: Tap) -> str:
    parts = ["tlast"] * tap.last + ["tuser"] * bool(tap.user_bits) + ["tdata"]
    beat = ", ".join(f"core.{tap.net}_{part}" for part in parts)
    ready = f"core.{tap.net}_tready" if tap.ready else "1'b1"
    return (
        f'    watcher #("{tap.name}.seen", {tap.bits}) watch_{tap.name} (\n'
        f"        clk, rst, ending, core.{tap.net}_tvalid, {ready},\n"
        f"        {{{beat}}}, moving[{number}]);"
    )


def vector_files(
    runs: Sequence[Run],
    expected: Sequence[Mapping[str, Frames]],
    source: Tap,
    taps: Sequence[Tap],
    clocks: int,
) -> Files:
    """runs.json, input.hex, and for each stream NAME.hex, in which a line `-` ends each run."""
    listed = []
    for run, streams in zip(runs, expected, strict=True):
        beats, frames = run.given.values.size, max(len(each.values) for each in streams.values())
        listed.append(
            {
                "name": run.name,
                "beats": beats,
                "rough": run.rough,
                "cut": run.cut_after is not None,
                "clocks": run.cut_after or 4 * (beats + clocks * (frames + 4)) + 1000,
            }
        )
    files: Files = {
        "runs.json": json.dumps(listed, indent=2) + "\n",
        "input.hex": b"".join(source.lines(run.given) for run in runs),
    }
    for tap in taps:
        files[f"{tap.name}.hex"] = b"".join(tap.lines(each[tap.name]) + b"-\n" for each in expected)
    return files
