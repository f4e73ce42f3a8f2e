"""How quantile discriminants best serve the conceptors: the case for a gate.

Three folds of the twelve training speakers of `timit-sample`, all from 16-bit samples. No test
speaker is read.
"""

from collections import defaultdict
from dataclasses import replace
from unittest import mock

import numpy as np
from scipy.linalg import block_diag
from scipy.ndimage import uniform_filter1d
from system_hardware import with_pause

from software_ref.conceptor.model import SNIPPET_FRAMES, SNIPPET_MIDDLE
from software_ref.conceptor.recogniser import Layer
from software_ref.conceptor.recogniser.pipeline import MID_CODE
from software_ref.conceptor.tracks import UNLABELLED, snippet_labels
from software_ref.conceptor.training import Settings, encoders, train_conceptor, trainer
from software_ref.conceptor.training.examples import Examples, PieceBatch
from software_ref.data import Spectra, load_data
from software_ref.model import joined_classes
from software_ref.network import Branch, Network, Tree
from software_ref.quantile.training import train_pair
from software_ref.system import Gate, SystemModel
from software_ref.system.model import recording_codes
from software_ref.system.training import fit_gate, training_sound

FOLDS, JUDGES, EXTRA_INPUTS = 3, 12, 4
DECIBELS = (0, -12, -24)
INNER = slice(SNIPPET_MIDDLE, -SNIPPET_MIDDLE)


def ungated(recogniser, codes):
    return np.concatenate([trace.classes for trace in recogniser.label([codes])])


def confusable_pairs(model, heard, said):
    """A discriminant for each of the pairs of classes that the conceptors mix up most."""
    mixed = np.zeros((len(model.classes),) * 2)
    known = heard.classes != UNLABELLED
    np.add.at(mixed, (heard.classes[known], said[known]), 1)
    mixed = np.triu(mixed + mixed.T, 1)
    judges = {}
    for place in np.argsort(-mixed, axis=None)[:JUDGES]:
        pair = divmod(int(place), len(mixed))
        rows = np.flatnonzero(np.isin(heard.classes, pair))
        rows = rows[:: -(-len(rows) // 3000)]
        frames = Spectra.from_arrays(heard.codes[rows], heard.classes[rows] == pair[1])
        found = train_pair(frames, ("False", "True"), jobs=1)
        judges[pair] = lambda x, found=found: found.plus(x) - found.minus(x)
    return judges


def as_judges(model, judges, heard, said):
    """Each overrules the conceptors within its pair, past the margin that did best in training."""
    rules = []

    def smoothed(judge, codes):
        return uniform_filter1d(judge(codes).astype(float), SNIPPET_FRAMES)

    for pair, judge in judges.items():
        for sign, (old, new) in ((1, pair), (-1, pair[::-1])):
            scores, truth = (
                sign * smoothed(judge, heard.codes)[said == old],
                heard.classes[said == old],
            )
            order = np.argsort(-scores)
            gains = np.cumsum((truth[order] == new).astype(int) - (truth[order] == old))
            if len(gains) and gains.max() > 0:
                rules.append((judge, sign, scores[order][gains.argmax()], old, new))

    def answer(codes):
        first = ungated(model.integer, codes)
        final = first.copy()
        for judge, sign, margin, old, new in rules:
            final[(first == old) & (sign * smoothed(judge, codes) >= margin)] = new
        return final

    return answer


def as_inputs(model, judges, data):
    """The scores are further channels, whose weights come on top of the budget."""
    judges = list(judges.values())[:EXTRA_INPUTS]

    def scores(codes):
        flat = codes.reshape(-1, codes.shape[-1])
        found = np.column_stack([judge(flat) for judge in judges]).clip(-MID_CODE, MID_CODE - 1)
        return found.reshape(*codes.shape[:-1], -1)

    class Widened(Examples):
        def batches(self, layout):
            for codes, states in super().batches(layout):
                yield PieceBatch(np.concatenate([codes, scores(codes)], axis=-1), states)

    def whitening(examples, plain=encoders._whitening):
        layer = plain(examples)
        extra = scores(np.concatenate([model.encode(each.frames) for each in examples.pieces]))
        # A larger weight would cost the layer's other weights some of their eight bits.
        scale = np.minimum(1 / extra.std(axis=0), np.abs(layer.weights.values).max())
        offsets = np.concatenate([layer.offsets.values, -extra.mean(axis=0) * scale])
        return Layer.real(block_diag(layer.weights.values, np.diag(scale)), offsets)

    encoder, dimensions = model.integer.encoder, model.integer.evidence.dimensions
    rows = encoder.channels + encoder.neurons + dimensions * len(encoder.input_taps)
    more = len(judges) * (model.front_end.bins + len(judges) + 2 + rows)
    settings = Settings(kilobytes=(model.integer.integer_bytes + more + 1) / 1000)
    chosen = trainer.Augmentation(model.training.augmentation)
    with (
        mock.patch.object(encoders, "_whitening", whitening),
        mock.patch.object(trainer, "Examples", Widened),
        mock.patch.object(trainer, "_choose_augmentation", return_value=chosen),
        mock.patch.object(trainer, "ConceptorModel", lambda *fields: fields[3]),
    ):
        wider = train_conceptor(data, model.classes, settings, bits=8)
    assert wider.evidence.dimensions == dimensions
    return lambda codes: ungated(wider, np.hstack([codes, scores(codes) + MID_CODE]))


def roles(data, classes):
    """The conceptors, and for each role its answers and its gate."""
    model = train_conceptor(data, classes, bits=8)
    heard = training_sound(model, [each for each in data.items if not each.is_test])
    stretches = np.split(heard.codes, np.flatnonzero(heard.starts)[1:])
    said = np.concatenate([ungated(model.integer, codes) for codes in stretches])
    judges, gate = confusable_pairs(model, heard, said), fit_gate(model, heard, "h#")
    silence = classes.index("h#")
    commonest = np.bincount(heard.classes[~np.isin(heard.classes, (UNLABELLED, silence))]).argmax()

    def gated(*kept):
        own = gate
        if kept:
            whole = gate.discriminant
            decisions, join = (whole.decisions[kept[0]],), Tree((Branch(*whole.classes),))
            alone = Network(decisions, join, whole.classes, whole.front_end, whole.coding)
            own = Gate(alone, gate.hangover, gate.resting_class)
        return lambda codes: joined_classes(SystemModel(model, own).label([codes])), own

    return model, {
        "discriminants alone": (lambda x: np.where(gate.heard(x), commonest, silence), None),
        "conceptors alone": (lambda codes: ungated(model.integer, codes), None),
        f"{EXTRA_INPUTS} pairs as extra inputs": (as_inputs(model, judges, data), None),
        f"{JUDGES} pairs as judges": (as_judges(model, judges, heard, said), None),
        "gate on loudness": gated(0),
        "gate on a pair": gated(1),
        "gate on either": gated(),
    }


def main():
    corpus = load_data("timit-sample")
    classes = corpus.classes
    sentences = [each for each in corpus.items if not each.is_test]
    speakers = sorted({each.speaker for each in sentences})
    right, awake = defaultdict(list), defaultdict(list)
    for fold in range(FOLDS):
        items = [replace(each, is_test=each.speaker in speakers[fold::FOLDS]) for each in sentences]
        model, tried = roles(replace(corpus, items=items), classes)
        for each in (each for each in items if each.is_test):
            truth = snippet_labels(each, model.front_end, classes)
            for decibels in DECIBELS:
                codes = np.concatenate(list(recording_codes(model, each.recording, decibels)))
                for name, (answer, gate) in tried.items():
                    right[name, decibels] += list((answer(codes)[INNER] == truth)[truth >= 0])
                    for paused, stream in enumerate((codes, with_pause(codes))):
                        if gate and not decibels:
                            awake[name, paused] += list(gate.awake(stream))

    print("| role | accuracy | at −12 dB | at −24 dB | awake | awake, with 3 s pauses |")
    print("|---|---|---|---|---|---|")
    for name in tried:
        always = [name != "discriminants alone"]
        shares = [right[name, decibels] for decibels in DECIBELS]
        shares += [awake[name, paused] or always for paused in range(2)]
        print(f"| {name} | " + " | ".join(f"{np.mean(own):.1%}" for own in shares) + " |")


if __name__ == "__main__":
    main()
