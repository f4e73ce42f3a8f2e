"""One self-contained HTML page of evidence on a model. docs/scores.md describes it."""

from hwsim.report.runner import Report, make_report, write_report

__all__ = ["Report", "make_report", "write_report"]
