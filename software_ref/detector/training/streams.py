"""Streams of codes to learn from: clips in other voices, at other speeds and levels, in noise.

Sound is mixed as the filter bank's peaks, whose powers add, which is a hundred times as quick as
filtering each mixture.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from software_ref.arrays import Flags, Floats, Integers
from software_ref.detector.training.layout import LONGEST_FRAMES
from software_ref.detector.training.material import (
    BACKGROUND,
    HISS,
    NOISE,
    OTHER_CLIP,
    SLICES,
    Material,
)
from software_ref.detector.training.streams_kernel import Singles, add_echo, add_voice, coded

NONE = -1
# Made-up sound of no class, from the classes' own clips: backwards, and in shuffled pieces.
_REVERSED, _BABBLE = -5, -6
_SHARES = {
    OTHER_CLIP: 0.2,
    BACKGROUND: 0.17,
    NOISE: 0.02,
    HISS: 0.01,
    _REVERSED: 0.015,
    _BABBLE: 0.025,
}
_CLASS_SHARE = 0.56
_WORD_FRAMES = 60  # a longer sound may be a texture, which is the same backwards and in pieces
_TEMPO, _WARP = 0.17, 0.6  # the most change: in the logarithm of speed, and in channels
_TILTS_DECIBELS = np.array([2.5, 1.5, 1, 1])  # a microphone's response, as four cosines
_NOISY_SHARE, _ECHOING_SHARE = 0.7, 0.15
_NOISE_DECIBELS = (2, 28)  # under the sound
_LEAST_INTEREST = 0.2


class Slots(NamedTuple):
    """Examples of equal length, which may be played one after another."""

    codes: Singles  # slots × frames × channels
    labels: Integers  # a class index, or NONE
    excerpts: Integers  # what each was made of; -1 if made up
    middle: Floats  # of each one's sound, in frames
    end: Floats


@dataclass(frozen=True, eq=False)
class Mixer:
    """Draws slots of `frames` frames. Sound of no class that the network mistakes comes oftener."""

    material: Material
    classes: int
    frames: int
    pools: dict[int, Integers] = field(default_factory=dict)
    interest: Floats = field(init=False)

    def __post_init__(self) -> None:
        material = self.material
        for role in (*range(self.classes), OTHER_CLIP, BACKGROUND, NOISE, HISS):
            if len(excerpts := material.of_role(role)):
                self.pools[role] = excerpts
        if material.usual_frames <= _WORD_FRAMES:
            self.pools[_REVERSED] = self.pools[_BABBLE] = np.flatnonzero(material.role >= 0)
        object.__setattr__(self, "interest", np.full(len(material.role), 0.3))

    def learn(self, slots: Slots, mistaken: Floats) -> None:
        """Note the probability that the network gave to any class, for each slot of none."""
        mined = (slots.labels == NONE) & (slots.excerpts >= 0)
        rows = slots.excerpts[mined]
        self.interest[rows] += 0.3 * (_LEAST_INTEREST + mistaken[mined] - self.interest[rows])

    def lesson(self, random: Generator, count: int, variety: float = 1.0) -> Slots:
        """`count` slots of every kind of sound. `variety` scales how far the clips are changed."""
        shares = {r: _SHARES.get(r, _CLASS_SHARE / self.classes) for r in self.pools}
        if _BABBLE in shares and BACKGROUND not in shares:
            shares[_BABBLE] += _SHARES[BACKGROUND] / 2
        chances = np.array(list(shares.values()))
        roles = random.choice(list(shares), count, p=chances / chances.sum())
        return self._mix(random, roles, self._draw(random, roles), variety)

    def trial(self, random: Generator, count: int) -> Slots:
        """`count` slots of `trial_excerpts`, which are never made faint or put in noise."""
        excerpts = random.choice(self.trial_excerpts, count)
        return self._mix(random, self.material.role[excerpts], excerpts, is_trial=True)

    @property
    def trial_excerpts(self) -> Integers:
        """Held-out background; if there is none, what stands in for it.

        Steady noise seldom raises a false alarm, so it serves only where there is nothing else.
        """
        material = self.material
        pool = material.of_role(BACKGROUND, held_out=True)
        if not len(pool):
            pool = self.pools.get(BACKGROUND, self.pools[HISS])
        noises = material.of_role(NOISE)
        onsets = material.onset[pool, None]
        steady = ((material.first[noises] <= onsets) & (onsets < material.stop[noises])).any(axis=1)
        return pool if steady.all() else pool[~steady]

    def _draw(self, random: Generator, roles: Integers) -> Integers:
        excerpts, draws = np.empty(len(roles), np.int64), random.random(len(roles))
        for role in np.unique(roles).tolist():
            pool, own = self.pools[role], roles == role
            places = draws[own] * len(pool)
            if role in (OTHER_CLIP, BACKGROUND):
                total = self.interest[pool].cumsum()
                places = np.searchsorted(total, draws[own] * total[-1]).astype(float)
            excerpts[own] = pool[places.astype(np.int64)]
        return excerpts

    def _mix(
        self,
        random: Generator,
        roles: Integers,
        excerpts: Integers,
        variety: float = 1.0,
        is_trial: bool = False,
    ) -> Slots:
        material, count, frames = self.material, len(roles), self.frames
        change = np.where(roles >= OTHER_CLIP, variety, 1.0)  # there is never enough background
        speed = np.exp(change * random.uniform(-_TEMPO, _TEMPO, count)) * SLICES  # slices a frame
        onset, end = material.onset[excerpts].astype(float), material.end[excerpts]
        spare = np.maximum(end - onset - min(LONGEST_FRAMES, frames) * speed, 0)
        length = (end - onset - spare) / speed
        onset = onset + self._loud_offsets(random, onset, spare, length * speed)
        start = 2 + random.random(count) * np.maximum(frames - length - 14, 0)
        start[roles == BACKGROUND] = random.uniform(0, frames - 32, count)[roles == BACKGROUND]
        start[(roles == NOISE) | (roles == HISS)] = 0
        backwards = roles == _REVERSED
        origin, speed = np.where(backwards, end, onset), np.where(backwards, -speed, speed)

        edges = np.arange(frames + 1)
        sway = np.sin(edges / 5 + random.uniform(0, 2 * np.pi, (count, 1)))
        sway *= random.normal(0, 0.5, (count, 1))
        places = origin[:, None] + (edges - start[:, None] + sway) * speed[:, None]
        firsts, stops = self._spans(places + random.random((count, 1)), excerpts)
        if (babbling := roles == _BABBLE).any():
            firsts[babbling], stops[babbling] = self._babble(random, int(babbling.sum()))
        soft = (random.random(count) < 0.5) & (not is_trial)
        decibels = np.where(soft, random.uniform(-28, 8, count), random.uniform(-8, 6, count))
        powers = np.zeros((count, frames, material.roots.shape[1]), np.float32)
        self._add(random, powers, firsts, stops, decibels, change)
        wetness = (random.random(count) < change * _ECHOING_SHARE) * random.uniform(
            0.05, 0.7, count
        )
        decays = random.uniform(0.3, 0.8, count)
        add_echo(powers, wetness.astype(np.float32), decays.astype(np.float32))

        level = decibels + 10 * np.log10(material.power[excerpts])
        # Half the noise lasts only as long as its clip, as when noisy clips are joined.
        noisy = (firsts < stops) | (random.random((count, 1)) < 0.5)
        self._add_noise(random, powers, level, noisy & (not is_trial))
        rounding = (random.random((count, 1, 1)) < 0.7) * np.float32(0.8)
        powers += rounding * random.random(powers.shape, np.float32) ** 2
        made_up = np.where(roles <= _REVERSED, -1, excerpts)
        codes = coded(powers, material.gains)
        return Slots(codes, np.maximum(roles, NONE), made_up, start + length / 2, start + length)

    def _loud_offsets(
        self, random: Generator, onset: Floats, spare: Floats, length: Floats
    ) -> Floats:
        """Where to start in a sound that is too long for a slot: the loudest of three tries."""
        if not spare.any():
            return spare
        tries = random.random((3, len(spare))) * spare
        probes = onset[:, None] + tries[..., None] + length[:, None] * np.linspace(0.1, 0.9, 24)
        loudness = self.material.roots[probes.astype(np.int64)].sum(axis=(2, 3))
        offsets: Floats = np.take_along_axis(tries, loudness.argmax(axis=0)[None], 0)[0]
        return offsets

    def _spans(self, places: Floats, excerpts: Integers) -> tuple[Integers, Integers]:
        """The slices in each frame, from the places of the frames' edges."""
        edges = np.floor(places).astype(np.int64)
        firsts = np.minimum(edges[:, :-1], edges[:, 1:])
        stops = np.maximum(np.maximum(edges[:, :-1], edges[:, 1:]), firsts + 1)
        first, stop = self.material.first[excerpts, None], self.material.stop[excerpts, None]
        return np.maximum(firsts, first), np.minimum(stops, stop)

    def _babble(self, random: Generator, count: int) -> tuple[Integers, Integers]:
        piece = np.arange(self.frames) // 6
        sources = random.choice(self.pools[_BABBLE], (count, piece[-1] + 1))
        onset, end = self.material.onset[sources], self.material.end[sources]
        starts = random.integers(onset, np.maximum(end - 6 * SLICES, onset + 1))
        firsts = starts[:, piece] + np.arange(self.frames) % 6 * SLICES
        return firsts, np.minimum(firsts + SLICES, self.material.stop[sources][:, piece])

    def _add_noise(self, random: Generator, powers: Singles, level: Floats, where: Flags) -> None:
        material, count = self.material, len(level)
        shares = {
            role: share
            for role, share in ((NOISE, 6), (HISS, 3), (BACKGROUND, 1))
            if role in self.pools
        }
        chances = np.array(list(shares.values()))
        roles = random.choice(list(shares), count, p=chances / chances.sum())
        excerpts = self._draw(random, roles)
        first, stop = material.first[excerpts], material.stop[excerpts]
        origin = first + random.random(count) * np.maximum(stop - first - SLICES * self.frames, 0)
        firsts, stops = self._spans(origin[:, None] + SLICES * np.arange(self.frames + 1), excerpts)
        ratios = random.uniform(*_NOISE_DECIBELS, count) + 8 * (roles == BACKGROUND)  # in dB
        heard = where & (random.random((count, 1)) < _NOISY_SHARE)
        decibels = level - ratios - 10 * np.log10(material.power[excerpts])
        self._add(random, powers, firsts, np.where(heard, stops, 0), decibels, np.full(count, 2.0))

    def _add(
        self,
        random: Generator,
        powers: Singles,
        firsts: Integers,
        stops: Integers,
        decibels: Floats,
        change: Floats,
    ) -> None:
        count, _, channels = powers.shape
        cosines = np.cos(np.pi * np.arange(1, 5)[:, None] * (np.arange(channels) + 0.5) / channels)
        curves = (
            decibels[:, None]
            + random.normal(0, change[:, None] * _TILTS_DECIBELS, (count, 4)) @ cosines
        )
        warps = (change * random.uniform(-_WARP, _WARP, count)).astype(np.float32)
        gains = np.power(10, curves / 20).astype(np.float32)
        add_voice(powers, self.material.roots, firsts, stops, warps, gains)
