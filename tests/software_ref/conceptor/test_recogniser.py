import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from software_ref.conceptor.recogniser import Decoder, Encoder, Evidence, Layer, Recogniser, Run
from software_ref.conceptor.recogniser.viterbi import Viterbi
from software_ref.errors import InputError
from software_ref.record.stored_array import StoredArray

BINS, CHANNELS, NEURONS, DIMENSIONS, CLASSES, STATES, RANK = 5, 3, 2, 4, 3, 2, 2


def random_decoder(random, states, lag):
    count = random.integers(3 * states)
    ends = np.sort(random.integers(states, size=(2, count)))
    return Decoder(
        StoredArray.of(random.permutation(ends[0]), "int16"),
        StoredArray.of(ends[1], "int16"),
        StoredArray.of(random.integers(40, size=count), "int8"),
        int(random.integers(128)),
        lag,
    )


@cache
def random_recogniser(seed):
    random = np.random.default_rng(seed)

    def small(*shape, low=-128):
        return StoredArray.of(random.integers(low, 128, shape), "int8")

    def layer(outputs, inputs):
        offsets = StoredArray.of(random.integers(-60, 60, outputs), "int16")
        return Layer(small(outputs, inputs), offsets, int(random.integers(5, 12)))

    bias = small(CLASSES, NEURONS, low=0) if seed % 2 else None
    reservoir = layer(NEURONS, CHANNELS + NEURONS)
    encoder = Encoder(layer(CHANNELS, BINS), reservoir, small(256), bias, (0, 3), (1,))
    evidence = Evidence(
        layer(DIMENSIONS, encoder.width),
        layer(CLASSES * STATES, DIMENSIONS),
        layer(CLASSES * RANK, DIMENSIONS),
        StoredArray.of(random.choice([-1, 1], (CLASSES, RANK)), "int8"),
    )
    decoder = random_decoder(random, CLASSES * STATES, seed % 4)
    return Recogniser(encoder, evidence, decoder, STATES, decoder.lag + 1)


def as_documented(recogniser, frames):
    """docs/conceptors.md, line by line, in Python's own integers."""

    def apply(layer, values, bits=8):
        rows = zip(layer.weights.values.tolist(), layer.offsets.values.tolist(), strict=True)
        half, top = 2**layer.shift // 2, 2 ** (bits - 1)
        sums = [
            (sum(map(int.__mul__, row, values)) + half) // 2**layer.shift + offset
            for row, offset in rows
        ]
        return [min(max(each, -top), top - 1) for each in sums]

    encoder, evidence, decoder = recogniser.encoder, recogniser.evidence, recogniser.decoder
    arrays = decoder.sources, decoder.targets, decoder.costs
    transitions = list(zip(*(each.values.tolist() for each in arrays), strict=True))
    channels, states, origins, scores, best = [], [], [], [0] * evidence.states, 0
    for time, codes in enumerate(frames.tolist()):
        channels.append(apply(encoder.inputs, [code - 128 for code in codes]))
        drives = apply(encoder.reservoir, channels[-1] + (states[-1] if time else [0] * NEURONS))
        state = [int(encoder.tanh.values[drive + 128]) for drive in drives]
        if encoder.bias:
            gains = encoder.bias.values[best // STATES].tolist()
            state = [(x * gain + 64) // 128 for x, gain in zip(state, gains, strict=True)]
        states.append(state)
        vector = [v for tap in encoder.input_taps for v in channels[max(time - tap, 0)]]
        vector += [x for tap in encoder.state_taps for x in states[max(time - tap, 0)]]
        projected = apply(evidence.projection, vector)
        signs, factors = evidence.signs.values.ravel().tolist(), apply(evidence.factors, projected)
        squares = [sign * (factor**2 // 32) for sign, factor in zip(signs, factors, strict=True)]
        fit = [
            centre + sum(squares[number // STATES * RANK :][:RANK])
            for number, centre in enumerate(apply(evidence.centres, projected, 15))
        ]
        ways = [[(decoder.jump, best)] for _ in fit]
        for source, target, cost in transitions:
            ways[target].append((scores[best] - scores[source] + cost, source))
        cheapest = [min(each, key=lambda way: way[0]) for each in ways]
        scores = [own - cost for own, (cost, _) in zip(fit, cheapest, strict=True)]
        origins.append([origin for _, origin in cheapest])
        best = decided = scores.index(max(scores))
        for origin in origins[:0:-1][: decoder.lag]:
            decided = origin[decided]
        yield fit, decided // STATES


def codes(seed, frames=30):
    return np.random.default_rng(seed).integers(256, size=(frames, BINS))


@given(st.integers(0, 10**6))
def test_the_integer_form_computes_what_the_manual_says(seed):
    recogniser = random_recogniser(seed)
    trace = Run(recogniser).feed(codes(seed))
    expected = list(as_documented(recogniser, codes(seed)))
    assert list(zip(trace.evidence.tolist(), trace.classes.tolist(), strict=True)) == expected


@given(st.integers(0, 10**6), st.lists(st.integers(0, 30), max_size=5))
def test_the_answers_do_not_depend_on_how_the_frames_arrive(seed, cuts):
    recogniser, frames = random_recogniser(seed), codes(seed)

    def answers(batches):
        return np.concatenate([trace.classes for trace in recogniser.label(batches)]).tolist()

    whole = answers([frames])
    assert answers(np.split(frames, sorted(cuts))) == whole
    assert len(whole) == len(frames)
    assert (
        whole[: -recogniser.delay]
        == Run(recogniser).feed(frames).classes[recogniser.delay :].tolist()
    )


@given(st.integers(0, 10**6))
def test_the_decoder_reads_the_best_of_all_paths(seed):
    random, states, frames = np.random.default_rng(seed), 3, 5
    decoder = random_decoder(random, states, lag=2)
    evidence = random.normal(0, 30, (frames, states))
    costs = np.full((states, states), float(decoder.jump))
    np.minimum.at(costs, (decoder.sources.values, decoder.targets.values), decoder.costs.values)

    def worth(path):
        moves = costs[path[:-1], path[1:]].sum()
        return evidence[np.arange(frames), path[1:]].sum() - moves

    best = max(itertools.product(range(states), repeat=frames + 1), key=worth)
    assert Viterbi(decoder, states).advance(evidence)[-1] == best[-3]


def test_rounding_a_layer_keeps_its_values():
    random = np.random.default_rng(0)
    real = Layer.real(random.normal(0, 0.2, (6, 9)), random.normal(size=6))
    whole = random.integers(-60, 60, (50, 9))
    assert np.abs(real.rounded(30, 20)(whole) - 20 * real(whole / 30)).max() < 1.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: replace(r, states_per_class=4), "as many states"),
        (lambda r: replace(r, encoder=replace(r.encoder, input_taps=(0,))), "encoder's 5 values"),
        (lambda r: replace(r.encoder, state_taps=(-1,)), "taps must be 0 to 255"),
        (lambda r: replace(r.encoder, tanh=None), "needs a table of tanh"),
        (lambda r: replace(r.decoder, jump=200), "jump costs 0 to 127"),
        (lambda r: replace(r.decoder, lag=10**9), "lag must be"),
        (lambda r: replace(r.encoder.inputs, shift=40), "shift must be"),
        (lambda r: replace(r.evidence, signs=StoredArray.of(np.zeros((3, 2)), "int8")), "sign of"),
        (lambda r: replace(r, decoder=random_decoder(np.random.default_rng(1), 99, 0)), "6 states"),
        (lambda r: StoredArray("int16", (3,), b"12345"), "5 bytes are not"),
        (lambda r: StoredArray.of([np.nan]), "NaN"),
    ],
)
def test_parts_that_do_not_fit_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        change(random_recogniser(0))
