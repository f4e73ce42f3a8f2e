"""Run the thesis's experiment, its controls and our variant over several seeds, and score them."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from software_ref.arrays import Flags, Floats, Integers
from software_ref.compute.progress import Progress
from software_ref.compute.workers import start_workers
from software_ref.conceptor.thesis.evidence import energies
from software_ref.conceptor.thesis.methods import Method, Thesis, our_methods, train_unbiased
from software_ref.conceptor.thesis.snippet_classifier import Recipe
from software_ref.conceptor.thesis.snippets import Snippets
from software_ref.reproduction import conceptor_published as published
from software_ref.reproduction.conceptor_corpus import FRONT_END, SnippetSplit, ThesisSentences

SILENCE = "h#"
BIASED = ("symbolic", "probabilistic", "fuzzy")
CONTROLS = {
    **dict.fromkeys(BIASED, "constant bias"),
    "unbiased": "no reservoir",
    "ours: recent classes": "ours: constant bias",
    "ours: log transitions": "ours: no reservoir",
}
_SATURATED = 0.99
_SAMPLED_SNIPPETS = 5000


@dataclass(frozen=True)
class MethodScores:
    """One method on the test speakers, as means over seeds. None stands for "does not apply"."""

    method: str
    accuracy: float
    accuracy_without_silence: float | None
    published: list[float] | None  # the same two
    by_seed: list[float]
    by_speaker: dict[str, float]
    control: str | None
    gain: float | None  # over the control
    gain_by_speaker: dict[str, float] | None
    times_real_time: float


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Measurements of the thesis's trained system, for one seed."""

    class_energies: list[Floats]
    state_correlations: Floats
    losses: list[tuple[float, float]]
    saturated: float  # share of states
    memberships_above_one: float
    mean_bias_eigenvalue: float  # of the OR of all classes


@dataclass(frozen=True, eq=False)
class ThesisResults:
    """The numbers behind the thesis's tables and figures."""

    corpus: ThesisSentences
    rows: list[MethodScores]
    rows_without_sa: list[MethodScores]
    group_changes: dict[str, dict[str, list[float]]]  # group, method, published.OUTCOMES
    diagnostics: Diagnostics

    def facts(self) -> dict[str, Any]:
        """What `hwsim reproduce conceptor --json` prints."""
        return {
            "thesis_subset": self.corpus.thesis_subset,
            "training_snippets": int(self.corpus.whole.training.counts.sum()),
            "test_snippets": int(self.corpus.whole.test.counts.sum()),
            "methods": [*map(asdict, self.rows)],
            "methods_without_sa": [*map(asdict, self.rows_without_sa)],
            "groups": self.group_changes,
        }


class _Outcome(NamedTuple):
    answers: dict[str, Integers]  # for the labelled test snippets
    seconds: dict[str, float]
    diagnostics: Diagnostics | None


def run_experiments(
    corpus: ThesisSentences, seeds: int, jobs: int | None, progress: Progress
) -> ThesisResults:
    """Train and score every method with each seed, with and without sa1 and sa2."""
    splits = [split for split in (corpus.whole, corpus.without_sa) if split]
    # A run stays on one thread, whose CPU time is its cost.
    with start_workers(jobs) as workers:
        runs = workers.map(
            lambda task: _run(*task, diagnose=task[0] is corpus.whole and task[1] == 0),
            product(splits, range(seeds)),
            progress,
        )
    assert runs[0].diagnostics
    return ThesisResults(
        corpus,
        _rows(corpus.whole.test, runs[:seeds]),
        _rows(corpus.without_sa.test, runs[seeds:]) if corpus.without_sa else [],
        _group_changes(corpus.whole.test, runs[:seeds]),
        runs[0].diagnostics,
    )


def outcomes(truth: Integers, answers: Integers, group: Sequence[int]) -> Integers:
    """published.OUTCOMES, summed over a group's phones, among snippets in it or taken to be."""
    involved = np.isin(truth, group) | np.isin(answers, group)
    is_phone, taken = (np.equal.outer(labels[involved], group) for labels in (truth, answers))
    return np.bincount((2 * ~is_phone + ~taken).ravel(), minlength=4)


def _run(split: SnippetSplit, seed: int, diagnose: bool) -> _Outcome:
    training, test = split
    thesis = Thesis(training, seed)
    methods: dict[str, Method] = {
        **thesis.methods(),
        "no reservoir": train_unbiased(Recipe(neurons=0), training, seed),
        **our_methods(training, seed),
    }
    run = _Outcome({}, {}, _diagnostics(thesis, training) if diagnose else None)
    for name, method in methods.items():
        started = time.thread_time()
        run.answers[name] = method(test).argmax(axis=1)[test.labelled]
        run.seconds[name] = time.thread_time() - started
    return run


def _diagnostics(thesis: Thesis, training: Snippets) -> Diagnostics:
    rows = np.flatnonzero(training.labelled)
    sample = training.only(rows[:: 1 + len(rows) // _SAMPLED_SNIPPETS])
    return Diagnostics(
        [energies(correlation) for correlation in thesis.encoder.moments(training).correlations],
        thesis.state_correlations,
        thesis.network.losses,
        float(np.mean(np.abs(thesis.encoder.states(sample.windows)) > _SATURATED)),
        float(np.mean(thesis.classifier(sample) > thesis.dimension)),
        float(thesis.constant_bias[0].diagonal().mean()),
    )


def _rows(test: Snippets, runs: Sequence[_Outcome]) -> list[MethodScores]:
    truth, speakers = test.labels[test.labelled], test.speakers[test.labelled]
    speech = np.array(test.classes)[truth] != SILENCE
    right = {
        name: np.array([run.answers[name] == truth for run in runs]) for name in runs[0].answers
    }
    audio_seconds = len(test) * FRONT_END.hop / FRONT_END.rate

    def by_speaker(scores: Flags | Floats) -> dict[str, float]:
        return {s: float(scores[:, speakers == s].mean()) for s in np.unique(speakers).tolist()}

    rows = []
    for name, flags in right.items():
        control, printed = CONTROLS.get(name), published.ACCURACY.get(name)
        gains = flags.astype(float) - right[control] if control else None
        seconds = max(np.median([run.seconds[name] for run in runs]), 1e-6)
        rows.append(
            MethodScores(
                method=name,
                accuracy=float(flags.mean()),
                accuracy_without_silence=float(flags[:, speech].mean()) if speech.any() else None,
                published=[round(percent / 100, 3) for percent in printed] if printed else None,
                by_seed=flags.mean(axis=1).tolist(),
                by_speaker=by_speaker(flags),
                control=control,
                gain=None if gains is None else float(gains.mean()),
                gain_by_speaker=None if gains is None else by_speaker(gains),
                times_real_time=float(audio_seconds / seconds),
            )
        )
    return rows


def _group_changes(test: Snippets, runs: Sequence[_Outcome]) -> dict[str, dict[str, list[float]]]:
    truth, changes = test.labels[test.labelled], {}
    for name, phones in published.GROUPS.items():
        group = [index for index, phone in enumerate(test.classes) if phone in phones]
        means = {
            method: np.mean([outcomes(truth, run.answers[method], group) for run in runs], axis=0)
            for method in ("unbiased", *BIASED, "constant bias")
        }
        unbiased = means.pop("unbiased")
        changes[name] = {
            method: (mean - unbiased).round(6).tolist() for method, mean in means.items()
        }
    return changes
