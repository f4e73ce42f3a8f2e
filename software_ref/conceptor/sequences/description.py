"""From sequences of any lengths to descriptions of one size, through reservoirs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from software_ref.arrays import Floats, Integers
from software_ref.conceptor.reservoir import Reservoir, draw_reservoir

# Each level runs at half the rate of the one before, down to this many steps of a typical sequence.
_FEWEST_STEPS = 6
_MOST_LEVELS = 8
_INPUT_SCALE, _BIAS_SCALE = 0.7, 0.5
_RADIUS = 2.5  # of W without its signs; with them it is near 0.8
_INPUT_PARTS, _STATE_PARTS = 24, 5
_STEP_CHANNELS = 32  # wider input joins the step vector by its principal components
_STEP_NEURONS = 24
_SOFT_LIMIT = 4.0  # deviations, beyond which input is compressed
_CHANGE_GAIN = 2.0
_LOG_FLOOR = 0.05
_BATCH_VALUES = 2**20


class Description(NamedTuple):
    """A row for each sequence."""

    groups: dict[str, Floats]  # features of one kind
    steps: Floats  # at each level, the correlation matrix of [1; x(t − 1); s(t)]

    def rows(self, which: Integers | slice) -> "Description":
        """The description of some of the sequences."""
        return Description({k: group[which] for k, group in self.groups.items()}, self.steps[which])


def joined(parts: Sequence[Description]) -> Description:
    """Several descriptions as one, in order."""
    groups = {name: np.concatenate([p.groups[name] for p in parts]) for name in parts[0].groups}
    return Description(groups, np.concatenate([part.steps for part in parts]))


@dataclass(frozen=True, eq=False)
class Describer:
    """Standardises sequences, and runs them through a reservoir at each of several rates."""

    mean: Floats
    deviation: Floats  # infinite for a constant channel, which is so ignored
    components: Floats  # channels × step channels
    reservoirs: list[Reservoir]  # one a level
    parts: int

    @classmethod
    def fitted_to(cls, sequences: Sequence[Floats], neurons: int, seed: int) -> Self:
        """With the scales of these sequences, and rates that suit their typical length."""
        frames = np.concatenate(sequences)
        channels = frames.shape[1]
        mean = np.clip(frames.mean(axis=0), frames.min(axis=0), frames.max(axis=0))
        deviation = _deviation(frames, mean)
        components = np.eye(channels)
        if channels > _STEP_CHANNELS:
            scaled = (frames - mean) / deviation
            components = np.linalg.eigh(scaled.T @ scaled).eigenvectors[:, -_STEP_CHANNELS:]
        typical = np.median([len(sequence) for sequence in sequences])
        levels = np.clip(1 + int(np.log2(typical / _FEWEST_STEPS)), 1, _MOST_LEVELS)
        reservoirs = [
            draw_reservoir(
                neurons,
                channels,
                seed * _MOST_LEVELS + level,
                radius=_RADIUS,
                input_scale=_INPUT_SCALE / np.sqrt(max(np.isfinite(deviation).sum(), 1)),
                bias_scale=_BIAS_SCALE,
            )
            for level in range(levels)
        ]
        return cls(mean, deviation, components, reservoirs, min(int(typical), _INPUT_PARTS))

    @property
    def input_start(self) -> int:
        """How many values of the step vector come before s(t)."""
        return 1 + min(self.reservoirs[0].size, _STEP_NEURONS)

    def with_scales_for(self, sequences: Sequence[Floats]) -> Self:
        """Give a scale to the constant channels that move in `sequences`.

        Earlier descriptions stay true, as those channels were 0 at any scale.
        """
        fresh = _deviation(np.concatenate(sequences), self.mean)
        return replace(self, deviation=np.where(np.isinf(self.deviation), fresh, self.deviation))

    def describe(self, sequences: Sequence[Floats]) -> Description:
        """A row for each sequence, in the order given. Those of like length run together."""
        lengths = np.array([len(sequence) for sequence in sequences])
        # In single precision a row's place in its batch shows, so content sets it, not order.
        contents = np.array([crc32(sequence.tobytes()) for sequence in sequences])
        waiting = order = np.lexsort((contents, -lengths))
        width, parts = self.reservoirs[0].size + len(self.mean), []
        while len(waiting):
            longest = lengths[waiting[0]]
            room = max(_BATCH_VALUES // (width * max(longest, width)), 1)
            batch, waiting = np.split(waiting, [np.sum(2 * lengths[waiting[:room]] >= longest)])
            parts.append(self._describe([sequences[index] for index in batch], lengths[batch]))
        return joined(parts).rows(np.argsort(order))

    def _describe(self, sequences: list[Floats], lengths: Integers) -> Description:
        scaled = (np.concatenate(sequences) - self.mean) / self.deviation
        scaled = _SOFT_LIMIT * np.arcsinh(scaled / _SOFT_LIMIT)
        starts = np.cumsum(lengths) - lengths
        signal = _Padded(scaled[starts[:, None] + _held(lengths)], lengths)
        groups = {
            "input parts": [signal.parts(self.parts)],
            "length": [np.log(lengths)],
            "input means": [signal.mean(signal.values)],
            "input spreads": [np.log(signal.spreads() + 1e-6)],
        }
        signal, steps = signal._replace(values=signal.values.astype(np.float32)), []
        for reservoir in self.reservoirs:
            states, on_changes = signal.through(reservoir), signal.changes().through(reservoir)
            steps.append(self._step_correlations(signal, states))
            values = states.values
            for name, features in {
                "state parts": states.parts(_STATE_PARTS),
                "state levels": np.hstack([values.min(1), states.mean(values), values.max(1)]),
                "state spreads": np.log(states.spreads() + 0.01),
                "change means": on_changes.mean(on_changes.values),
                "change spreads": np.log(on_changes.spreads() + 0.01),
                "correlations": _logarithms(steps[-1]),
            }.items():
                groups.setdefault(name, []).append(features)
            signal = signal.halved()
        flat = {
            name: np.hstack([part.reshape(len(lengths), -1) for part in parts], dtype=np.float32)
            for name, parts in groups.items()
        }
        return Description(flat, np.stack(steps, axis=1))  # type: ignore[arg-type]

    def _step_correlations(self, signal: "_Padded", states: "_Padded") -> Floats:
        count, longest, _ = signal.values.shape
        vectors = np.zeros((count, longest, self.input_start + self.components.shape[1]))
        vectors[..., 0] = 1
        vectors[:, 1:, 1 : self.input_start] = states.values[:, :-1, : self.input_start - 1]
        vectors[..., self.input_start :] = signal.values @ self.components
        vectors *= np.sqrt(signal.shares)[..., None]
        return vectors.transpose(0, 2, 1) @ vectors


class _Padded(NamedTuple):
    """Sequences × time × channels, each sequence holding its last value past its end."""

    values: Floats
    lengths: Integers

    @property
    def shares(self) -> Floats:
        """Each step's weight in its sequence's mean."""
        return (np.arange(self.values.shape[1]) < self.lengths[:, None]) / self.lengths[:, None]

    def mean(self, values: Floats) -> Floats:
        return np.asarray((self.shares[:, None].astype(values.dtype) @ values)[:, 0])

    def spreads(self) -> Floats:
        """Each channel's deviation, then its mean change in a step."""
        deviations = np.sqrt(self.mean((self.values - self.mean(self.values)[:, None]) ** 2))
        changes = np.abs(np.diff(self.values, axis=1)).sum(axis=1) / self.lengths[:, None]
        return np.hstack([deviations, changes])

    def parts(self, count: int) -> Floats:
        """The means over `count` equal stretches of each sequence."""
        stretch = self.lengths[:, None, None] / count
        edges = stretch * np.arange(count + 1)[:, None]
        overlaps = np.diff(np.clip(edges - np.arange(self.values.shape[1]), 0, 1), axis=1)
        return np.asarray((overlaps / stretch).astype(self.values.dtype) @ self.values)

    def changes(self) -> "_Padded":
        """The steps of each channel, at one size: the fine shape that slow swings would drown."""
        steps = np.diff(self.values, axis=1, prepend=self.values[:, :1])
        sizes = np.sqrt(self.mean(steps**2))[:, None] + 1e-4
        return _Padded(np.arcsinh(_CHANGE_GAIN * steps / sizes), self.lengths)._holding()

    def through(self, reservoir: Reservoir) -> "_Padded":
        return _Padded(reservoir.run(self.values), self.lengths)._holding()

    def _holding(self) -> "_Padded":
        rows = np.arange(len(self.lengths))[:, None]
        return self._replace(values=self.values[rows, _held(self.lengths)])

    def halved(self) -> "_Padded":
        lengths = (self.lengths + 1) // 2
        rows, first = np.arange(len(lengths))[:, None], 2 * _held(lengths)
        second = np.minimum(first + 1, self.lengths[:, None] - 1)
        return _Padded((self.values[rows, first] + self.values[rows, second]) / 2, lengths)


def _held(lengths: Integers) -> Integers:
    """For each sequence, the step to read at each time: its last, once it has ended."""
    return np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)


def _deviation(frames: Floats, mean: Floats) -> Floats:
    deviation = np.sqrt(np.mean((frames - mean) ** 2, axis=0))
    return np.where(deviation > 1e-13 * np.abs(mean), deviation, np.inf)


def _logarithms(correlations: Floats) -> Floats:
    """The upper triangles of the matrix logarithms, in which a ratio of energies is a distance."""
    energies, axes = np.linalg.eigh(correlations)
    logarithms = (axes * np.log(energies + _LOG_FLOOR)[:, None]) @ axes.transpose(0, 2, 1)
    return np.asarray(logarithms[:, *np.triu_indices(correlations.shape[1])])
