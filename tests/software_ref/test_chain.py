from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.integrate import solve_ivp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

import software_ref
from software_ref.audio import Segment
from software_ref.catalogue import load_model
from software_ref.chain import Detector, Event, reference_trace, shipped
from software_ref.chain.agreement import compare_events, nearby_events
from software_ref.chain.boundaries import LATENCY, BoundaryScore, boundaries_of, score_boundaries
from software_ref.chain.excerpt import labels_beside
from software_ref.chain.matching import match
from software_ref.chain.reference import changes, pulses_of, resting_discriminants
from software_ref.chain.trace import events_of
from software_ref.data import load_data
from software_ref.data.corpus import TIMIT_SAMPLE
from software_ref.errors import InputError
from software_ref.front_end import Cochlea
from software_ref.quantile import Quantile, QuantilePair

PAIR = QuantilePair(Quantile.max(16, 18), Quantile.bin(9), 0.0, ("low", "high"), Cochlea())
TIMES = np.arange(9600) / 16_000


def test_events_and_switch_follow_a_change_of_pitch():
    hertz = np.where((TIMES > 0.2) & (TIMES < 0.4), 2000, 500)
    trace = reference_trace(PAIR, 0.1 * np.sin(2 * np.pi * hertz * TIMES))
    events = [event for event in trace.events if event.seconds > 0.1]
    assert [event.rising for event in events] == [True, False]
    assert [event.seconds for event in events] == pytest.approx([0.203, 0.403], abs=0.003)
    assert trace.switch[[0, 3000, 6200, -1], 0] == pytest.approx([0.5, 0, 1, 0], abs=0.01)
    assert np.sign(trace.discriminant[[3000, 6200], 0]).tolist() == [-1, 1]


def test_an_offset_makes_no_event_in_a_bank_that_removes_dc():
    pair = replace(PAIR, front_end=Cochlea(remove_dc=True))
    assert reference_trace(pair, np.full(4000, 0.05)).events == []
    assert reference_trace(PAIR, np.full(4000, 0.05)).events


def test_silence_makes_no_event():
    trace = reference_trace(PAIR, np.zeros(2000))
    assert (trace.events, np.abs(trace.change).max()) == ([], pytest.approx(0, abs=1e-9))


def test_the_differentiator_solves_its_equation():
    detector, rest = Detector(), resting_discriminants(PAIR)[0]

    def signal(time):
        return rest + 6 * np.sin(40 * time) ** 3

    def slopes(time, state):
        rise = (signal(time) - state[0]) / detector.smoothing_seconds
        loss = detector.knee * np.sinh(state[1] / detector.knee) / detector.adaptation_seconds
        return rise, rise - loss

    exact = solve_ivp(slopes, (0, 0.2), (rest, 0), t_eval=TIMES[:3200], rtol=1e-8, atol=1e-9).y[1]
    ours = changes(PAIR, signal(TIMES[:3200])[:, None], detector)
    np.testing.assert_allclose(ours[:, 0], exact, atol=1e-3)


def test_ripple_about_the_threshold_makes_one_event():
    change = np.array([[0, 0.7, 0.5, 0.7, 0.2, 0.7, -0.7, -0.4, -0.7, 0]]).T
    events = events_of(np.arange(10.0), pulses_of(change, Detector()))
    assert events == [(1, 0, True), (5, 0, True), (6, 0, False)]


@given(*[st.lists(st.integers(0, 40), min_size=1, max_size=12).map(sorted)] * 2)
def test_matching_finds_as_many_pairs_as_there_can_be(ours, theirs):
    near = np.abs(np.subtract.outer(ours, theirs)) <= 2
    pairs = match(ours, theirs, 2)
    assert len(pairs) == np.sum(maximum_bipartite_matching(csr_array(near)) >= 0)
    assert all(near[pair] for pair in pairs)


def test_only_a_difference_at_a_threshold_is_called_grazing():
    times, change = np.arange(1000) / 1000, np.zeros((1000, 1))
    change[[100, 200, 300, 400, 500, 600], 0] = 1, 0.605, 1, 0.595, 0.5, 1
    reference = events_of(times, pulses_of(change, Detector()))
    circuit = [Event(time, 0, True) for time in (0.102, 0.4, 0.5, 0.61)] + [Event(0.3, 0, False)]
    nearby = nearby_events(times, change, Detector())
    lags, differences = compare_events(reference, sorted(circuit), nearby)
    assert lags == pytest.approx([0.002, 0.01])
    assert [(each.kind, each.grazing) for each in differences] == [
        ("missed", True),
        ("missed", False),
        ("extra", False),
        ("extra", True),
        ("extra", False),
        ("shifted", False),
    ]


def test_each_boundary_counts_once():
    segments = [Segment(0, 1, "a"), Segment(1.0004, 2, "b"), Segment(2.5, 3, "c")]
    assert boundaries_of(segments) == [1, 2, 2.5]
    heard = [(0.99, 0), (1.0, 1), (1.015, 0), (2.03, 0), (2.519, 1)]
    events = [Event(time + LATENCY, decision, True) for time, decision in heard]
    score = score_boundaries(events, boundaries_of(segments))
    assert (score.events, score.precision, score.recall) == (4, 0.5, 2 / 3)
    assert 0.1 < score.chance_hits < 0.6
    assert (score_boundaries([], []).precision, score_boundaries(events, []).recall) == (None, None)


def test_labels_are_found_beside_the_audio(tmp_path):
    for name in ("SA1.PHN", "SA1.TXT", "take.1.TextGrid", "take.csv"):
        (tmp_path / name).touch()
    names = ("SA1.WAV", "sa1.WAV.wav", "take.1.flac", "take.2.wav")
    found = [(path := labels_beside(tmp_path / name)) and path.name for name in names]
    assert found == ["SA1.PHN", "SA1.PHN", "take.1.TextGrid", None]


def test_other_front_ends_and_bad_settings_are_refused(example1):
    with pytest.raises(InputError, match=r"train one with .front_end=.cochlea"):
        reference_trace(example1, np.zeros(1000))
    with pytest.raises(InputError, match=r"threshold must be"):
        Detector(threshold=0)


def test_the_shipped_chain_is_its_recipes_and_beats_chance():
    if not (TIMIT_SAMPLE.placed() or TIMIT_SAMPLE.cached.is_file()):
        pytest.skip("needs timit-sample: set HWSIM_DATA")
    model = load_model(Path(software_ref.__file__).with_name("models") / f"{shipped.NAME}.json")
    trained = shipped.train_chain_pair()
    assert (trained.neurons, trained.front_end) == (model.neurons, model.front_end)
    assert (trained.threshold, trained.coding) == (pytest.approx(model.threshold), model.coding)
    total = BoundaryScore()
    for item in [item for item in load_data("timit-sample").items if item.is_test][::4]:
        events = reference_trace(model, item.recording.read(16_000)).events
        total += score_boundaries(events, boundaries_of(item.segments))
    assert total.precision > 0.7
    assert total.hits > 1.4 * total.chance_hits
