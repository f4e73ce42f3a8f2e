"""Accuracy beside the majority baseline, the confusion matrix, and each class's scores."""

from hwsim.report.content import (
    Block,
    Heading,
    Paragraph,
    Repeat,
    Result,
    Table,
    percent,
)
from hwsim.report.figures import picture
from hwsim.report.sections import detector
from hwsim.report.subject import Subject
from software_ref.confusion_plot import plot_confusion
from software_ref.scores import Scores

_SPLITS = {"test": "test ", "train": "training ", "all": ""}


def run(subject: Subject) -> Result:
    """The integer model's scores."""
    result, split = subject.scores, _SPLITS[subject.split]
    found, notes = result.integer, result.notes
    if subject.split != "test":
        notes += ("These scores include training rows, which flatter a model.",)
    more = [("accuracy under ±12 dB of gain", percent(result.accuracy_under_gain))]
    if result.conditions:
        more = [
            (f"accuracy {each.condition}", percent(each.accuracy)) for each in result.conditions
        ]
    if result.integer_accuracy_39_phones is not None:
        more.append(("accuracy on the usual 39 phones", percent(result.integer_accuracy_39_phones)))
    if subject.model.has_float_form:
        more.append(("the float form, which no hardware computes", percent(result.accuracy)))

    notes += ("The scores are those of the integer model, which the hardware computes.",)
    blocks: list[Block] = [Paragraph(note) for note in notes]
    if result.events:
        blocks += [Heading("Events"), *detector.events_blocks(result.events)]
        blocks += [Heading("Clips"), *_blocks(found, "clips", *more)]
        summary = f"{_headline(found, f'{split}clips')} {detector.events_summary(result.events)}"
    else:
        summary = _headline(found, f"{split}frames")
        if found.clips:
            blocks += [Heading("Clips"), *_blocks(found.clips, "clips"), Heading("Frames")]
            summary = f"{_headline(found.clips, f'{split}clips')} {summary}"
        blocks += _blocks(found, "frames", *more)
    return Result("done", summary, blocks, [Repeat(subject.on_split("evaluate"), result.facts())])


def _headline(found: Scores, unit: str) -> str:
    text = f"{percent(found.accuracy)} of {found.frames:,} {unit} are right"
    if found.majority_accuracy is None:
        return f"{text}."
    return f"{text}; the majority baseline is {percent(found.majority_accuracy)}."


def _blocks(found: Scores, unit: str, *more: tuple[str, str]) -> list[Block]:
    rows = [
        ("errors", f"{found.errors:,} of {found.frames:,}"),
        ("accuracy", percent(found.accuracy)),
        *more,
        ("mean recall of the classes", percent(found.balanced_accuracy)),
    ]
    if found.accuracy_without_silence is not None:
        rows.append(("accuracy without silence", percent(found.accuracy_without_silence)))
    if found.majority_class is not None:
        always = f"always answering {found.majority_class!r}, the commonest in training"
        rows.append((always, percent(found.majority_accuracy)))
    columns = zip(found.classes, found.confusion, found.recall, found.precision, strict=True)
    by_class = [
        (name, f"{sum(row):,}", percent(recall), percent(precision))
        for name, row, recall, precision in columns
    ]
    matrix = plot_confusion(found.classes, found.confusion, viewer_has_fonts=True)
    return [
        Table([], rows),
        picture(matrix, f"Confusion of {unit}. Darker cells hold more of their row."),
        Table(["class", unit, "recall", "precision"], by_class),
    ]
