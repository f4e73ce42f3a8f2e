"""Print how the chain's settings, changed one at a time, do on the training speakers.

Each row has the threshold and the latency that suit it best. It runs the reference alone.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from msgspec.structs import replace

from software_ref.chain import Detector
from software_ref.chain.agreement import grazing_events, nearby_events
from software_ref.chain.boundaries import TOLERANCE, boundaries_of
from software_ref.chain.matching import match
from software_ref.chain.reference import changes, pulses_of, running_discriminants
from software_ref.chain.shipped import CLASSES, train_chain_pair
from software_ref.chain.trace import events_of
from software_ref.data.loading import load_data
from software_ref.front_end import Cochlea

PAIRS = [("dcl", "iy"), ("s", "iy"), ("n", "aa"), ("z", "ih"), ("kcl", "ih")]
BANKS = {"floor": (1, 1000), "envelope_seconds": (0.002, 0.008), "quality": (2, 8)}
DETECTORS = {
    "smoothing_seconds": (0.002, 0.008),
    "adaptation_seconds": (0.01, 0.04),
    "knee": (0.3, 3),
    "release": (0.2, 0.8),
}
THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
LATENCIES = (0.0, 0.005, 0.010, 0.015, 0.020)


def variants() -> Iterator[tuple[str, tuple[str, str], Cochlea, Detector]]:
    bank, detector = Cochlea(), Detector()
    yield "as shipped", CLASSES, bank, detector
    for name, values in DETECTORS.items():
        for value in values:
            yield f"{name} {value}", CLASSES, bank, replace(detector, **{name: value})
    for name, values in BANKS.items():
        for value in values:
            yield f"{name} {value}", CLASSES, replace(bank, **{name: value}), detector
    for pair in PAIRS:
        yield "-".join(pair), pair, bank, detector


def main() -> None:
    items = [item for item in load_data("timit-sample").items if not item.is_test]
    rate = Cochlea().rate
    sounds = [item.recording.read(rate) for item in items]
    truths = [boundaries_of(item.segments) for item in items]
    times, boundaries = np.arange(max(map(len, sounds))) / rate, sum(map(len, truths))
    print("| change | threshold | latency, ms | precision % | recall % | F1 % | near a level % |")
    print("|---|---|---|---|---|---|---|")
    trained = None
    for label, classes, bank, detector in variants():
        if trained != (classes, bank):
            trained, model = (classes, bank), train_chain_pair(classes, bank)
            signals = [running_discriminants(model, sound) for sound in sounds]
        curves = [changes(model, signal, detector) for signal in signals]
        tried = [replace(detector, threshold=threshold) for threshold in THRESHOLDS]
        events = {d: [events_of(times, pulses_of(curve, d)) for curve in curves] for d in tried}
        rows = []
        for each, latency in product(tried, LATENCIES):
            found = [[event.seconds - latency for event in own] for own in events[each]]
            hits = sum(len(match(*both, TOLERANCE)) for both in zip(found, truths, strict=True))
            count = sum(map(len, found))
            rows.append((2 * hits / (count + boundaries), each, latency, hits, count))
        f1, best, latency, hits, count = max(rows, key=lambda row: row[0])
        grazing = sum(
            len(grazing_events(own, nearby_events(times, curve, best)))
            for own, curve in zip(events[best], curves, strict=True)
        )
        shares = (hits / count, hits / boundaries, f1, grazing / count)
        cells = [label, best.threshold, round(1000 * latency), *(f"{100 * s:.1f}" for s in shares)]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()
