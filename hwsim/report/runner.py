"""Run a report's sections one by one, and put their results on a page."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hwsim.report.content import Listing, Result, not_run
from hwsim.report.figures import PAGE_STYLE
from hwsim.report.sections import SECTIONS
from hwsim.report.subject import PLACEHOLDERS, Subject
from hwsim.report.templating import markup
from software_ref.data import Dataset
from software_ref.data.dataset import Split
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import model_json
from software_ref.outputs import check_writable, write_file
from software_ref.plots.images import plot_style

StepProgress = Callable[[str, float], None]  # takes what is starting, and the share done


@dataclass(frozen=True)
class Report:
    """The results of every section."""

    subject: Subject
    results: dict[str, Result]  # by the keys of SECTIONS
    command: str  # that makes this page again

    @property
    def faults(self) -> list[str]:
        """The keys of the sections that failed, or that started and did not finish."""
        return [
            key for key, each in self.results.items() if each.status in ("failed", "unfinished")
        ]

    @property
    def passed(self) -> bool:
        return not self.faults

    def facts(self) -> dict[str, Any]:
        sections = {
            key: {
                "status": result.status,
                "summary": result.summary,
                **result.facts,
                "repeats": [asdict(repeat) for repeat in result.repeats],
            }
            for key, result in self.results.items()
        }
        return {"passed": self.passed, "sections": sections}

    def html(self) -> str:
        subject = self.subject
        words = subject.model_word, subject.data_word
        page = markup(
            "page.html",
            report=self,
            subject=subject,
            titles={key: section.title_for(subject) for key, section in SECTIONS.items()},
            placeholders=[word for word in words if word in PLACEHOLDERS],
            checksum=hashlib.sha256(model_json(subject.model)).hexdigest(),
            version=version("hwsim"),
        )
        return str(page)


def make_report(
    model: Model | str | Path,
    data: Dataset | str | Path,
    *,
    split: Split = "test",
    background: Iterable[str | Path] | str | Path = (),
    skip: Collection[str] = (),
    only: Collection[str] | None = None,
    progress: StepProgress = lambda step, done: None,
) -> Report:
    """Run every section that the model and the installed programs allow, or those chosen.

    A model or data given by name, as to the command, is named so in the page's commands.
    """
    chosen = _chosen(skip, only)
    steps = len(chosen) + 1
    subject = Subject.of(
        model, data, split, lambda done: progress("Reading", done / steps), background
    )
    results = dict.fromkeys(SECTIONS, not_run("It was left out on request."))
    for step, key in enumerate(chosen, 1):
        progress(SECTIONS[key].title_for(subject), step / steps)
        results[key] = _attempt(key, subject)
    options = () if len(chosen) == len(SECTIONS) else ("--only", ",".join(chosen))
    return Report(subject, results, subject.on_split("report", *options))


def write_report(
    model: Model | str | Path,
    data: Dataset | str | Path,
    output: str | Path,
    *,
    split: Split = "test",
    background: Iterable[str | Path] | str | Path = (),
    skip: Collection[str] = (),
    only: Collection[str] | None = None,
    progress: StepProgress = lambda step, done: None,
) -> Report:
    """Write one web page with a model's scores and every check of its hardware that applies.

    Parameters
    ----------
    model, data : of any kind, or their names as the command takes them.
    output : the .html file, which is written even if a check has failed.
    split : the part of the data to score.
    background : for a detector's false alarms, files or folders of sound in which no class occurs.
    skip, only : the keys of sections to leave out, or to run alone.
    progress : is called with the section that is starting, and the share done.

    Examples
    --------
    >>> write_report("dcl-iy", "esl", "report.html", skip=["proof"]).passed  # doctest: +SKIP
    True
    """
    path = Path(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is a web page, so end {path} in .html")
    check_writable(path)
    report = make_report(
        model, data, split=split, background=background, skip=skip, only=only, progress=progress
    )
    write_file(path, report.html())
    return report


def _chosen(skip: Collection[str], only: Collection[str] | None) -> list[str]:
    wanted, unwanted = _keys(SECTIONS if only is None else only), _keys(skip)
    if not wanted - unwanted:
        raise InputError(f"no section is left to run; keep some of: {', '.join(SECTIONS)}")
    return [key for key in SECTIONS if key in wanted - unwanted]


def _keys(names: Collection[str]) -> set[str]:
    lists = [names] if isinstance(names, str) else names
    keys = {key.strip().lower() for each in lists for key in each.split(",")} - {""}
    if unknown := keys - SECTIONS.keys():
        raise InputError(f"there is no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    return keys


def _attempt(key: str, subject: Subject) -> Result:
    """A program that breaks down costs its own section, and no other."""
    try:
        with plot_style(PAGE_STYLE):
            return SECTIONS[key].run(subject)
    except InputError as error:
        first, *rest = str(error).splitlines()
        return Result("unfinished", first, [Listing(rest)] if rest else [])
