"""The reference against plain loops, and its model file."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from software_ref.detector import Tally, TimeLayer, Trigger
from software_ref.detector.trigger import NO_EVENT
from software_ref.errors import InputError
from software_ref.model_file import model_json, read_model, save_model
from software_ref.record.stored_array import StoredArray
from tests.detectors import random_detector

CUTS = st.lists(st.integers(0, 40), max_size=6).map(sorted)


def in_batches(respond, values, cuts):
    return np.concatenate(list(respond(np.split(values, cuts)))).tolist()


def integers(shape, low, high):
    return arrays(np.int64, shape, elements=st.integers(low, high), fill=st.nothing())


@given(st.data(), st.integers(1, 4), st.booleans(), st.none() | st.integers(0, 63), CUTS)
def test_a_layer_is_its_formula_in_batches_of_any_size(data, taps, pools, decay, cuts):
    weights = data.draw(integers((2, taps, 3), -1, 1))
    biases, shifts = data.draw(integers(2, -100, 200)), data.draw(integers(2, 0, 3))
    inputs = data.draw(integers((data.draw(st.integers(0, 24)), 3), 0, 63))
    stored = map(StoredArray.of, (weights, biases, shifts), ("int8", "int16", "int8"))
    layer = TimeLayer(*stored, pools, decay)
    found = in_batches(layer.respond, inputs, cuts)
    for neuron in range(2):
        wanted = []
        for tick in range(len(inputs)):
            total = biases[neuron]
            for tap in range(min(taps, tick + 1)):
                total += weights[neuron, tap] @ inputs[tick - tap]
            assert layer.sum_interval[0] <= total <= layer.sum_interval[1]
            wanted.append(min(max(total // 2 ** shifts[neuron], 0), 63))
        if pools:
            wanted = list(map(max, wanted[::2], wanted[1::2]))
        for tick in range(1, len(wanted) if decay is not None else 0):
            wanted[tick] = max(wanted[tick], wanted[tick - 1] - decay)
        assert [row[neuron] for row in found] == wanted


def test_the_widest_layer_sums_exactly():
    weights = np.ones((1, 4, 256))
    weights[0, 2:] = -1
    stored = map(StoredArray.of, (weights, [7], [0]), ("int8", "int16", "int8"))
    inputs = np.full((4, 256), 63)
    inputs[0, 0] = 62
    assert next(TimeLayer(*stored, False, None).respond([inputs]))[-1] == [8]


def plain_events(scores, threshold, patience, hold_off):
    """Looks ahead for each peak, and then for the quiet after it."""
    best, fired, tick = [max(row) for row in scores], [NO_EVENT] * len(scores), 0
    while tick < len(best):
        if best[tick] <= threshold or max(best[tick : tick + patience + 1]) > best[tick]:
            tick += 1
            continue
        if tick + patience < len(best):
            fired[tick + patience] = scores[tick].index(best[tick])
        tick += patience + 1 + hold_off
        while tick < len(best) and max(best[tick - hold_off : tick]) > threshold:
            tick += 1
    return fired


@given(integers((40, 2), 0, 6), st.integers(2, 5), st.integers(1, 4), st.integers(1, 4), CUTS)
def test_a_trigger_fires_once_a_peak(scores, threshold, patience, hold_off, cuts):
    trigger = Trigger(2, threshold, patience, hold_off)
    wanted = plain_events(scores.tolist(), threshold, patience, hold_off)
    assert in_batches(trigger.respond, scores, cuts) == wanted


@given(integers(40, 0, 3), st.integers(1, 63), st.integers(1, 63), CUTS)
def test_a_tally_counts_within_its_limits(votes, rise, fall, cuts):
    counts, wanted = [0, 0], []
    for vote in votes:
        counts = [
            min(n + rise, 63) if vote == k else max(n - fall, 0) for k, n in enumerate(counts)
        ]
        wanted.append(counts)
    assert in_batches(Tally(2, rise, fall).respond, votes, cuts) == wanted


def bursts():
    random = np.random.default_rng(1)
    return (
        (random.normal(size=(100, 40)) * 10 ** random.uniform(0, 3.8, (100, 1))).astype(int).ravel()
    )


@pytest.mark.parametrize("size", [3, 8, 65, 1001])
def test_events_do_not_depend_on_the_size_of_blocks(size):
    model, samples = random_detector(), bursts()
    whole = list(model.events(model.scores([samples])))
    blocks = np.split(samples, range(0, len(samples), size))
    assert len(whole) > 3
    assert list(model.events(model.scores(blocks))) == whole


def test_an_event_comes_with_the_very_sample_that_its_time_names():
    model, samples = random_detector(), bursts()
    events = list(model.events(model.scores([samples])))
    taken = round(events[2].time * model.front_end.rate)
    assert list(model.events(model.scores([samples[:taken]]))) == events[:3]
    assert list(model.events(model.scores([samples[: taken - 1]]))) == events[:2]


def test_a_detector_comes_back_from_its_file(tmp_path):
    model = random_detector()
    save_model(model, tmp_path / "m.json")
    loaded = read_model(tmp_path / "m.json")
    assert loaded == model
    assert np.array_equal(*(next(each.scores([bursts()])) for each in (model, loaded)))


def places(value, path=()):
    """The path to every field of a model file."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("damage", ["missing", None, -1, 0, 10**6, 2.5, "x", [], {}])
def test_a_damaged_field_is_refused_or_still_makes_a_working_detector(damage, tmp_path):
    content = model_json(random_detector())
    for *path, last in places(json.loads(content)["model"]):
        owner = (stored := json.loads(content))["model"]
        for key in path:
            owner = owner[key]
        if damage == "missing":
            del owner[last]
        else:
            owner[last] = damage
        (tmp_path / "m.json").write_text(json.dumps(stored))
        with suppress(InputError):
            model = read_model(tmp_path / "m.json")
            assert damage != "missing" or isinstance(last, int), (path, last)
            list(model.events(model.scores(model.then_silence([bursts()[:400]]))))
