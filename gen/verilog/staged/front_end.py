"""The block for each stage of an integer front end."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from gen.verilog.stage import Stage
from rtl.front_end import bands, fft, framing, logarithm, matrix, power, quantiser, window
from rtl.signals import Block
from software_ref import integer_front_end as reference
from software_ref.errors import InputError
from software_ref.step import Frames

MAX_HOP = 2**17  # a bench must play several frames


def front_end_stages(front_end: reference.IntegerFrontEnd) -> list[Stage]:
    if (hop := front_end.framing.hop) > MAX_HOP:
        raise InputError(
            f"a core that takes PCM has a hop of at most {MAX_HOP} samples, and the model's is "
            f"{hop}; train it with a shorter --hop"
        )
    return [_stage(name, step) for name, step in front_end.stages.items()]


def _stage(name: str, step: reference.Step) -> Stage:
    def streams(frames: Frames) -> dict[str, Frames]:
        return {name: step(frames)}

    summary, block, clocks = _hardware(step)
    return Stage(name, summary, step.output, block, streams, clocks)


def _hardware(step: reference.Step) -> tuple[str, Callable[..., Block], int]:
    beats = step.output.beats
    match step:
        case reference.Framing():
            return (
                f"Frames of {step.length} samples, {step.hop} apart, raised by 7 - tuser bits.",
                partial(framing.framing, length=step.length, hop=step.hop, lead=step.lead),
                framing.clocks(beats, step.hop),
            )
        case reference.Window():
            emphasis = "" if step.pre_emphasis is None else f", pre-emphasis {step.pre_emphasis:g}"
            return (
                f"A {step.name} window{emphasis}.",
                partial(window.window, weights=step.weights.tolist(), shift=step.shift),
                window.CLOCKS_A_BEAT * beats + 1,
            )
        case reference.Fft():
            return (
                f"An FFT of {step.length} points: the real and imaginary part of each bin.",
                partial(fft.fft, cosines=step.cosines.tolist(), bins=step.bins),
                fft.clocks(step.length, len(step.bins)),
            )
        case reference.Matrix():
            columns, table = step.source.beats, step.table.tolist()
            return (
                f"{beats} weighted sums of {columns} values.",
                partial(
                    matrix.matrix, columns=columns, table=table, rows=step.rows, shift=step.shift
                ),
                matrix.clocks(columns, step.rows),
            )
        case reference.Power():
            return "The power in each bin.", power.power, power.CLOCKS_A_BIN * beats
        case reference.Bands():
            count = step.triangles.shape[1]
            shares = {"rising": step.rising.tolist(), "shares": step.shares.tolist()}
            return (
                f"The power in {count} mel bands{', and in all' * step.with_total}.",
                partial(bands.bands, **shares, count=count, with_total=step.with_total),
                bands.clocks(step.source.beats, beats),
            )
        case reference.Logarithm():
            tables = {"octaves": step.octaves.tolist(), "mantissas": step.mantissas.tolist()}
            return (
                f"The logarithm of each power, in units of {step.unit:.4g}.",
                partial(logarithm.logarithm, **tables),
                logarithm.clocks(beats, step.source.high.bit_length()),
            )
        case reference.Quantiser():
            return (
                "The model's codes.",
                partial(quantiser.quantiser, offsets=step.offsets.tolist(), shift=step.shift),
                quantiser.CLOCKS_A_BEAT * beats,
            )
        case _:
            assert_never(step)
