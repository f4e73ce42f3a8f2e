"""The stages of a detector after its front end: a network over time or a tally, and a trigger."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from gen.stimulus import Stimulus
from gen.verilog.stage import Stage, to_rtl
from rtl.detector import symbols, tally, temporal, trigger
from rtl.detector.sequencer import words_by_layer
from rtl.signals import Shape
from software_ref.detector import Tally, TemporalNetwork, TimeLayer, Trigger
from software_ref.detector.layers import LARGEST_VALUE, WEIGHTS_A_BYTE
from software_ref.detector.trigger import NO_EVENT
from software_ref.step import Format, Frames

_BLOCK_BYTES = 512
_EXTREME_NEURONS = 4  # of the first layer, whose sums the examples drive to either end


@to_rtl.register
def temporal_stage(network: TemporalNetwork, name: str) -> Stage:
    """One weight a clock. A frame runs the layers up to the first that waits to pool."""
    layers, sum_bits = _plans(network)
    file = symbols.symbol_file(layers, sum_bits)
    widths = ", ".join(str(layer.neurons) for layer in network.layers)
    summary = (
        f"A network over time, with layers of {widths} neurons and sums of {sum_bits} bits. It "
        f"gives a score for each class in every {network.stride} frames."
    )
    block = partial(temporal.temporal, layers=layers, file=file, sum_bits=sum_bits)
    return replace(
        Stage.of(network, name, summary, block, temporal.clocks(layers, file)),
        memory=network.span,
        examples=partial(_extreme_codes, network),
    )


@to_rtl.register
def tally_stage(rule: Tally, name: str) -> Stage:
    """Takes a class index, and gives every class's count."""
    summary = f"Each class's votes, counted up by {rule.rise} and down by {rule.fall}."
    block = partial(tally.tally, classes=rule.classes, rise=rule.rise, fall=rule.fall)
    stage = Stage.of(rule, name, summary, block, tally.CLOCKS_A_CLASS * rule.classes)
    return replace(stage, takes_last=False, examples=partial(_runs_of_votes, rule))


@to_rtl.register
def trigger_stage(rule: Trigger, name: str) -> Stage:
    """Its tap `ticks` says of each tick whether it ends in an event."""

    def streams(scores: Frames) -> dict[str, Frames]:
        fired = next(rule.respond([scores.values])) != NO_EVENT
        return {"ticks": Frames(fired[:, None].astype(np.int64)), name: rule(scores)}

    waits = {"patience": rule.patience, "hold_off": rule.hold_off}
    return Stage(
        name,
        f"One event for each rise of a score over {rule.threshold}, with the class of its peak.",
        rule.output,
        partial(trigger.trigger, threshold=rule.threshold, **waits),
        streams,
        rule.classes + 2,
        {"ticks": Format(0, 1)},
        examples=partial(_scores_near_the_threshold, rule),
    )


def block_rams(network: TemporalNetwork) -> int:
    """The block RAMs of an iCE40 that a network's weights and past fill, at most.

    A filter bank of up to 7 octaves takes three more, so a network of 13 fits an HX1K.
    """
    layers, sum_bits = _plans(network)
    weights = len(symbols.symbol_file(layers, sum_bits).words) / WEIGHTS_A_BYTE
    return sum(math.ceil(size / _BLOCK_BYTES) for size in (weights, sum(words_by_layer(layers))))


def _plans(network: TemporalNetwork) -> tuple[list[symbols.LayerPlan], int]:
    """The layers as the hardware takes them, and the bits in which no sum can wrap."""
    layers = [_plan(layer) for layer in network.layers]
    # A sum that is doubled needs one bit over the largest value, to show that it is too large.
    too_large = (LARGEST_VALUE + 1) << symbols.common_shift(layers)
    ends = [end for layer in network.layers for end in layer.sum_interval]
    return layers, Shape.holding(min(*ends, -1), max(*ends, too_large)).bits


def _plan(layer: TimeLayer) -> symbols.LayerPlan:
    weights = layer.weights.values[:, ::-1].transpose(0, 2, 1).reshape(layer.neurons, -1)
    columns = layer.biases.values.tolist(), weights.tolist(), layer.shifts.values.tolist()
    neurons = list(map(symbols.NeuronTerms, *columns))
    return symbols.LayerPlan(neurons, layer.taps, layer.pools, layer.decay)


def _extreme_codes(network: TemporalNetwork) -> Stimulus:
    """Codes that no sound gives: those that drive the first layer's widest sums to their ends."""
    weights = network.layers[0].weights.values[:, ::-1]
    codes = [
        LARGEST_VALUE * (weights[neuron] == sign)
        for sign in (1, -1)
        for neuron in np.argsort(-(weights == sign).sum(axis=(1, 2)))[:_EXTREME_NEURONS]
    ]
    frames = np.concatenate(codes)
    count = -(-len(frames) // network.stride) * network.stride
    return Stimulus.numbered("corner: an extreme sum", np.resize(frames, (count, frames.shape[1])))


def _runs_of_votes(rule: Tally) -> Stimulus:
    """The first and the last class each fill their count and lose it, and then votes are random."""
    frames = LARGEST_VALUE // min(rule.rise, rule.fall) + 2
    held = np.repeat([0, rule.classes - 1, 0], frames)
    votes = np.r_[held, np.random.default_rng(0).integers(0, rule.classes, 100)]
    return Stimulus.numbered("corner: votes", votes[:, None])


def _scores_near_the_threshold(rule: Trigger) -> Stimulus:
    """Each class at the threshold and one above it, and then ties, later peaks and short gaps."""
    random, quiet = np.random.default_rng(0), rule.patience + rule.hold_off
    ticks = np.full((rule.classes, quiet + 2, rule.classes), rule.threshold)
    ticks[:, 1] += np.eye(rule.classes, dtype=np.int64)
    parts = list(ticks)
    for _ in range(48):
        gap = random.choice([rule.patience, rule.hold_off, quiet]) + random.integers(-1, 2)
        part = random.integers(0, rule.threshold + 1, (1 + gap, rule.classes))
        peak = random.choice([rule.threshold + 1, rule.threshold + 2, LARGEST_VALUE])
        part[0, random.integers(0, rule.classes, 2)] = min(peak, LARGEST_VALUE)
        parts.append(part)
    return Stimulus.numbered("corner: scores near the threshold", np.concatenate(parts))
