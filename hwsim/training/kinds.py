"""The built-in kinds of model, each with its options. Their machinery loads when they are used."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hwsim.training.networks import is_at_any_level, train_for_cells
from hwsim.training.registry import Training, trainer
from software_ref.coding import DEFAULT_BITS
from software_ref.compute.progress import Progress, no_progress
from software_ref.data import Dataset
from software_ref.errors import InputError, option
from software_ref.model import Model
from software_ref.network.search_options import DEFAULT_MAX_LEN, check_search_options
from software_ref.outputs import check_writable
from software_ref.quantile.pair import Criterion
from software_ref.quantile.training import train_pair

if TYPE_CHECKING:
    from software_ref.detector.model import Voter
    from software_ref.linear.methods import Method

Paths: TypeAlias = Iterable[str | Path] | str | Path

_POOR_ACCURACY = 0.75


@trainer("detector", front_end="filter-bank")
def _detector(
    data: Dataset,
    classes: list[str],
    seed: int,
    background: Paths = (),
    kilobytes: float | None = None,
    false_alarms: float | None = None,
    steps: int | None = None,
    events: bool = True,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Training:
    from software_ref.detector.training import train_detector

    sizes = {"kilobytes": kilobytes, "false_alarms": false_alarms}
    given = {name: value for name, value in sizes.items() if value is not None}
    model = train_detector(
        data,
        classes,
        background=background,
        steps=steps,
        seed=seed,
        jobs=jobs,
        progress=progress,
        **given,
    )
    return _with_false_alarms(model)


def _with_false_alarms(model: Model) -> Training:
    found = model.facts()
    summary = (
        f"Learnt from {found['train_clips']} sounds and {found['background_seconds']:.0f} s of "
        f"background. The threshold gives {found['validation_false_alarms_per_hour']:g} false "
        "alarms an hour on the part that was held out. Under an hour of it is a rough guide, so "
        "measure them on other sound with `evaluate`."
    )
    if not found["background_seconds"]:
        summary = (
            f"Learnt from {found['train_clips']} sounds. Its threshold was set on noise alone; for "
            f"fewer false alarms on speech or other sound, give some with {option('background')}."
        )
    return Training(model, summary)


def _by_votes(
    data: Dataset,
    classes: list[str],
    train_voter: Callable[[Dataset, list[str]], "Voter"],
    seed: int,
    background: Paths,
    false_alarms: float | None,
) -> Training:
    from software_ref.detector.training.threshold import DEFAULT_FALSE_ALARMS
    from software_ref.detector.training.votes import train_by_votes

    front_end = data.sound_front_end("log-periodogram")
    rate = DEFAULT_FALSE_ALARMS if false_alarms is None else false_alarms
    model = train_by_votes(data, classes, train_voter, front_end, background, rate, seed)
    return _with_false_alarms(model)


def _refuse_without_events(background: Paths, false_alarms: float | None) -> None:
    if background or false_alarms is not None:
        given = option("background" if background else "false_alarms")
        raise InputError(f"{given} is for models that give events; add {option('events', True)}")


@trainer("b", "z")
def _pair(
    data: Dataset,
    classes: list[str],
    kind: Criterion,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int = DEFAULT_BITS,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Training:
    from software_ref.quantile.search import load_kernels

    check_search_options(max_len, jobs)
    data.spectra(data.two_classes(classes), progress=progress)
    load_kernels(kind == "b")
    started = time.perf_counter()  # of the search alone
    pair = train_pair(
        data, classes, criterion=kind, max_len=max_len, bits=bits, jobs=jobs, progress=progress
    )
    seconds, found = time.perf_counter() - started, pair.facts()
    fisher = "infinite" if found["fisher"] is None else f"{found['fisher']:.5g}"
    summary = (
        f"{found['train_errors']} errors in {found['train_frames']} training frames before "
        f"rounding, Fisher criterion {fisher}, found in {seconds:.1f} s."
    )
    return Training(pair, summary, {"search_seconds": seconds})


@trainer("network")
def _network(
    data: Dataset,
    classes: list[str],
    seed: int,
    cells: int | None = None,
    front: str | Path | None = None,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int | None = None,
    jobs: int | None = None,
    events: bool = False,
    background: Paths = (),
    false_alarms: float | None = None,
    progress: Progress = no_progress,
) -> Training:
    search = partial(
        train_for_cells,
        cells=cells,
        max_len=max_len,
        bits=bits,
        jobs=jobs,
        seed=seed,
        progress=progress,
    )
    if events:
        if front:
            raise InputError(f"{option('front')} is for networks without {option('events')}")
        return _by_votes(
            data, classes, lambda *taught: search(*taught)[0], seed, background, false_alarms
        )
    _refuse_without_events(background, false_alarms)
    if front:
        check_writable(Path(front, "front.csv"))
    started = time.perf_counter()
    network, sizes = search(data, classes)
    seconds, found = time.perf_counter() - started, network.facts()
    lines = [
        f"Its stream core takes {found['cells']} cells, without a front end. "
        f"{found['train_errors']} errors in {found['train_frames']} training frames; "
        f"{found['validation_accuracy']:.1%} right on held-out training speakers, under gain. "
        f"Found in {seconds:.0f} s."
    ]
    if is_at_any_level(data) and found["validation_accuracy"] < _POOR_ACCURACY:
        better = option("kind", "detector")
        lines.append(f"A network judges each frame alone; for words or calls, try {better}.")
    if front:
        from hwsim.front_report import write_front

        write_front(Path(front), sizes.sample(), network)
        lines.append(f"Wrote the front in {front}")
    return Training(network, "\n".join(lines), {"front": front, "search_seconds": seconds})


@trainer("owa", "monotone-owa", "lda", "ordered-lda", "balanced-lda")
def _linear(
    data: Dataset,
    classes: list[str],
    kind: "Method",
    ranges: str | None = None,
    max_weight: int | None = None,
    max_len: int = DEFAULT_MAX_LEN,
    bits: int = DEFAULT_BITS,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Training:
    from software_ref.linear import parse_ranges, train_linear
    from software_ref.linear.training import DEFAULT_MAX_WEIGHT
    from software_ref.quantile.separation import separation

    frames = data.spectra(data.two_classes(classes), progress=progress)
    started = time.perf_counter()
    linear, network = train_linear(
        data,
        classes,
        method=kind,
        ranges=None if ranges is None else parse_ranges(ranges),
        max_len=max_len,
        bits=bits,
        max_weight=DEFAULT_MAX_WEIGHT if max_weight is None else max_weight,
        jobs=jobs,
        progress=progress,
    )
    real, found = separation(linear, frames, "train"), network.facts()
    facts = {
        "weights": dict(zip(map(str, linear.neurons), linear.weights.tolist(), strict=True)),
        "real_train_errors": real.errors,
        "fisher": real.fisher if real.fisher < float("inf") else None,
        "search_seconds": time.perf_counter() - started,
    }
    summary = (
        f"{found['train_errors']} errors in {found['train_frames']} training frames. "
        f"Before rounding: {real.errors} errors, Fisher criterion {real.fisher:.5g}."
    )
    return Training(network, summary, facts)


@trainer("conceptor", front_end="mel-bands")
def _conceptor(
    data: Dataset,
    classes: list[str],
    seed: int,
    look_ahead: float | None = None,
    no_context: bool = False,
    neurons: int | None = None,
    bias: bool = False,
    kilobytes: float | None = None,
    bits: int | None = None,
    events: bool = False,
    background: Paths = (),
    false_alarms: float | None = None,
    progress: Progress = no_progress,
) -> Training:
    from software_ref.conceptor.training import Settings, train_conceptor

    settings = Settings(look_ahead, not no_context, neurons, bias, kilobytes, seed)
    if events:
        voter = partial(
            train_conceptor, settings=settings, bits=8 if bits is None else bits, progress=progress
        )
        return _by_votes(data, classes, voter, seed, background, false_alarms)
    _refuse_without_events(background, false_alarms)
    return _with_summary(train_conceptor(data, classes, settings, bits=bits, progress=progress))


@trainer("system", front_end="mel-bands")
def _system(
    data: Dataset,
    classes: list[str],
    seed: int,
    look_ahead: float | None = None,
    no_context: bool = False,
    neurons: int | None = None,
    bias: bool = False,
    kilobytes: float | None = None,
    silence: str | None = None,
    progress: Progress = no_progress,
) -> Training:
    from software_ref.conceptor.training import Settings
    from software_ref.system.training import train_system

    settings = Settings(look_ahead, not no_context, neurons, bias, kilobytes, seed)
    return _with_summary(train_system(data, classes, settings, silence=silence, progress=progress))


def _with_summary(model: Model) -> Training:
    found = model.facts()
    summary = (
        f"Learnt from {found['train_frames']} snippets. Augmentation: {found['augmentation']}."
    )
    if unheard := found["unheard_classes"]:
        summary += f"\nNo training recordings, so never predicted: {', '.join(unheard)}."
    return Training(model, summary)
