"""Scores as a person reads them, for two classes or for sixty."""

from hwsim.cli.terminal import table
from software_ref.scores import Scores

_MAX_MATRIX_CLASSES = 12  # a wider confusion matrix does not fit a terminal
_MISTAKES_SHOWN = 3


def score_text(scores: Scores, split: str, note: str = "") -> str:
    """Headlines for frames and clips, then a row for each class. `note` is about the frames."""
    lines = [_headline(scores, "frames", split), note]
    if scores.clips:
        lines.append(_headline(scores.clips, "clips", split))
    classes = _by_class(scores.clips, "clips") if scores.clips else _by_class(scores, "frames")
    return "\n".join(filter(None, lines)) + "\n\n" + classes


def _headline(scores: Scores, unit: str, split: str) -> str:
    text = (
        f"{scores.frames} {unit} ({split}): {scores.errors} errors, accuracy {scores.accuracy:.2%}"
    )
    if scores.accuracy_without_silence is not None:
        text += f", and {scores.accuracy_without_silence:.2%} without silence"
    text += f"\n  Mean over classes {scores.balanced_accuracy:.2%}."
    if scores.majority_accuracy is not None:
        text += (
            f" Always answering {scores.majority_class!r}, the commonest in training, "
            f"scores {scores.majority_accuracy:.2%}."
        )
    return text


def _by_class(scores: Scores, unit: str) -> str:
    matrix = len(scores.classes) <= _MAX_MATRIX_CLASSES
    first, last = ("true \\ answer", scores.classes) if matrix else ("class", [])
    rows: list[list[object]] = [
        [first, *last, unit, "recall", "precision", "" if matrix else "mistaken for"]
    ]
    for index, (name, row) in enumerate(zip(scores.classes, scores.confusion, strict=True)):
        shares = map(_percent, (scores.recall[index], scores.precision[index]))
        if matrix:
            rows.append([name, *row, sum(row), *shares, ""])
        else:
            rows.append([name, sum(row), *shares, _mistakes(scores, index)])
    return table(rows)


def _mistakes(scores: Scores, true: int) -> str:
    row = scores.confusion[true]
    wrong = [index for index, count in enumerate(row) if count and index != true]
    worst = sorted(wrong, key=lambda index: -row[index])[:_MISTAKES_SHOWN]
    return ", ".join(f"{scores.classes[index]} ({row[index]})" for index in worst)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
