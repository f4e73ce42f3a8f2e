"""Train conceptors on labelled recordings, and a gate that lets them sleep through silence."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from software_ref.arrays import Flags, Integers
from software_ref.coding import LOG_PERIODOGRAM_CODING
from software_ref.compute.progress import Progress, no_progress, part_of
from software_ref.conceptor.model import ConceptorModel
from software_ref.conceptor.recogniser.layer import VALUE_BITS
from software_ref.conceptor.tracks import UNLABELLED
from software_ref.conceptor.training import Settings, train_conceptor
from software_ref.conceptor.training.examples import read_pieces
from software_ref.data import Dataset, Spectra
from software_ref.data.classes import resolve_classes
from software_ref.data.utterance import Utterance
from software_ref.errors import InputError, option
from software_ref.front_end import AudioFrontEnd
from software_ref.integer_front_end import IntegerFrontEnd
from software_ref.network import Branch, Decision, Network, Term, Tree
from software_ref.network.neurons import MAX_RANGE, Quantile
from software_ref.quantile.training import train_pair
from software_ref.scores import SILENCE
from software_ref.system.gate import Gate, quiet_frames
from software_ref.system.model import SystemModel

_DEFAULTS = Settings()
_GATE_CLASSES = ("silence", "sound")
_GATE_FRAMES = 200_000  # enough to learn a gate from
_SPARE_FRAMES = 8  # of hangover, beyond those that the last answers about a sound wait for
_EDGE_FRAMES = 12
_SEARCHED_FRAMES = 1500  # of each class
_RANGE_ENDS = 8  # places where the range of the loudness may start or end
_LONGEST_RANGE = 22  # of the pair
# What either decision alone may sleep through: of all sound, and of any one class.
_MISSED, _MISSED_OF_A_CLASS = 0.008, 0.25


class TrainingSound(NamedTuple):
    """Stretches of training sound, end to end."""

    codes: Integers
    classes: Integers  # of each frame, or UNLABELLED
    starts: Flags  # on the first frame of each stretch


def train_system(
    data: Dataset,
    classes: Sequence[str] | None = None,
    settings: Settings = _DEFAULTS,
    *,
    silence: str | None = None,
    front_end: AudioFrontEnd | None = None,
    progress: Progress = no_progress,
) -> SystemModel:
    """Learn from the training split. `silence` is the class to sleep through; by default, the one
    called h#, sil or silence."""
    resting = _silent_class(resolve_classes(data.classes, classes), silence)
    front_end = front_end or data.sound_front_end("mel-bands")
    IntegerFrontEnd(front_end, LOG_PERIODOGRAM_CODING)  # refuses one with no integer form at once
    conceptors = train_conceptor(
        data,
        classes,
        settings,
        front_end=front_end,
        bits=VALUE_BITS,
        progress=part_of(progress, 0, 0.8),
    )
    heard = training_sound(conceptors, data.recordings("train"), settings.seed)
    gate = fit_gate(conceptors, heard, resting, settings.seed)
    return data.recorded_in(SystemModel(replace(conceptors, heard=None, terms=None), gate))


def _silent_class(names: list[str], wanted: str | None) -> str:
    if wanted is not None:
        return resolve_classes(names, [wanted])[0]
    found = [name for name in names if name.lower() in SILENCE]
    if len(found) != 1:
        raise InputError(
            f"a gate sleeps through one class, and {len(found)} of these are called "
            f"{' or '.join(SILENCE)}; name it with {option('silence')}, one of: {', '.join(names)}"
        )
    return found[0]


def training_sound(
    model: ConceptorModel, utterances: Sequence[Utterance], seed: int = 0
) -> TrainingSound:
    """The labelled stretches of the recordings; of a large corpus, those of a random few."""
    pieces, frames = [], 0
    for place in np.random.default_rng(seed).permutation(len(utterances)):
        each = utterances[place]
        if frames < _GATE_FRAMES and any(part.label in model.classes for part in each.segments):
            own = read_pieces(each, model.front_end, model.classes)
            pieces += own
            frames += sum(len(piece.frames) for piece in own)
    return TrainingSound(
        np.concatenate([model.encode(piece.frames) for piece in pieces]),
        np.concatenate([piece.classes for piece in pieces]).astype(np.int64),
        np.concatenate([np.arange(len(piece.frames)) == 0 for piece in pieces]),
    )


def fit_gate(
    model: ConceptorModel, heard: TrainingSound, resting_class: str, seed: int = 0
) -> Gate:
    """It opens for a frame that is loud, or that has the shape of a sound at any loudness.

    Loudness is the better cue, but alone it would sleep through a quiet recording.
    """
    silent = heard.classes == model.classes.index(resting_class)
    sounding = ~silent & (heard.classes != UNLABELLED)
    if not (silent.any() and sounding.any()):
        raise InputError(
            f"a gate needs training frames of {resting_class!r} and of another class; "
            "label both in the training split"
        )
    hangover = model.integer.delay + _SPARE_FRAMES
    counts = np.bincount(heard.classes[sounding], minlength=len(model.classes))

    def asleep(scores: Integers, threshold: int) -> Flags:
        return quiet_frames((scores > threshold) | heard.starts) > hangover

    def boldest(*terms: Term) -> tuple[int, Decision]:
        """The highest threshold that misses little, and how many frames it sleeps through."""
        scores = Decision(terms, 0).score(heard.codes)

        def misses_too_much(threshold: int) -> bool:
            lost = heard.classes[asleep(scores, threshold) & sounding]
            by_class = np.bincount(lost, minlength=len(counts)) > _MISSED_OF_A_CLASS * counts
            return bool(len(lost) > _MISSED * counts.sum() or by_class.any())

        thresholds = range(scores.min() - 1, scores.max() + 1)
        threshold = thresholds[bisect_left(thresholds, True, key=misses_too_much) - 1]
        return int(asleep(scores, threshold).sum()), Decision(terms, threshold)

    bins = model.front_end.bins
    ends = np.unique(np.linspace(0, bins, max(_RANGE_ENDS, bins // 8)).round().astype(int)).tolist()
    maxima = [Quantile.max(a + 1, b) for a, b in combinations(ends, 2) if b - a <= MAX_RANGE]
    loud = max((boldest(Term(1, neuron)) for neuron in maxima), key=lambda tried: tried[0])[1]
    shaped = boldest(*_edge_pair(model, heard.codes, silent, sounding, seed))[1]
    quiet, sound = _GATE_CLASSES
    either = Tree((Branch(1, sound), Branch(quiet, sound)))
    network = Network((loud, shaped), either, _GATE_CLASSES, model.front_end, model.coding)
    return Gate(network, hangover, resting_class)


def _edge_pair(
    model: ConceptorModel, codes: Integers, silent: Flags, sounding: Flags, seed: int
) -> tuple[Term, Term]:
    """The exact best pair for silence against the sound beside it. The hangover covers the rest."""
    near = np.minimum(quiet_frames(silent), quiet_frames(silent[::-1])[::-1]) <= _EDGE_FRAMES
    edges = sounding & near if np.any(sounding & near) else sounding
    random = np.random.default_rng(seed)
    rows = [random.choice(np.flatnonzero(own), _SEARCHED_FRAMES) for own in (silent, edges)]
    labels = np.repeat(_GATE_CLASSES, _SEARCHED_FRAMES)
    frames = Spectra.from_arrays(codes[np.concatenate(rows)], labels)
    longest = min(model.front_end.bins, _LONGEST_RANGE)
    pair = train_pair(frames, _GATE_CLASSES, max_len=longest, jobs=1)
    return Term(1, pair.plus), Term(-1, pair.minus)
