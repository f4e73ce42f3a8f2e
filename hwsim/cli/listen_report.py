"""What `hwsim listen` prints."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from gen.spice.quantities import in_units
from hwsim.analog.listening import Listening
from hwsim.cli.terminal import table
from software_ref.chain.agreement import ON_TIME, TOLERANCES
from software_ref.chain.boundaries import LATENCY, TOLERANCE, BoundaryScore

_SHOWN = 5
_SUSPECTS = {
    "discriminant": "a channel or the core is wrong, or the memristors are too slow",
    "change": "the differentiator or its input is wrong",
    "pulse": "a trigger or its input is wrong",
    "switch": "it does not follow its pulses",
}


def facts(heard: Listening) -> dict[str, Any]:
    score = heard.boundary_score(heard.circuit)
    return {
        "passed": heard.passed,
        "seconds": heard.excerpt.seconds,
        "events": [event._asdict() for event in heard.circuit.events],
        "reference_events": [event._asdict() for event in heard.reference.events],
        "max_time_difference_seconds": heard.largest_lag,
        **{kind: heard.count(kind) for kind in ("missed", "extra", "shifted")},
        "differences": [asdict(each) for each in heard.differences],
        "grazing_events": heard.grazing_events,
        "max_errors": heard.errors,
        "boundaries": score and _score_facts(score),
        "switching_seconds": heard.chain.switching_seconds,
        "device_speedup": heard.chain.speedup,
        "ngspice_seconds": heard.ngspice_seconds,
    }


def _score_facts(score: BoundaryScore) -> dict[str, Any]:
    return {
        "labelled": score.boundaries,
        "detected": score.events,
        "hits": score.hits,
        "precision": score.precision,
        "recall": score.recall,
        "chance_precision": score.by_chance[0],
        "chance_recall": score.by_chance[1],
        "tolerance_seconds": TOLERANCE,
        "latency_seconds": LATENCY,
    }


def summary(heard: Listening, labels: Path | None, written: str) -> str:
    events, errors = heard.circuit.events, heard.errors
    rising = sum(event.rising for event in events)
    rows = [
        (
            "events",
            f"{len(events)} ({rising} rising, {len(events) - rising} falling); the reference has "
            f"{len(heard.reference.events)}, {heard.grazing_events} of them near a threshold",
        ),
        ("timing", f"at most {in_units(heard.largest_lag or 0, 's')} from the reference's"),
        (
            "largest errors",
            f"discriminant {errors['discriminant']:.3f} and differentiator {errors['change']:.3f} "
            f"log units, switch {errors['switch']:.1%}",
        ),
        *_boundary_rows(heard.boundary_score(heard.circuit), labels),
        ("assumes", heard.chain.speed_note),
        ("ngspice", f"{heard.ngspice_seconds:.1f} s for {heard.excerpt.seconds:.2f} s of sound"),
    ]
    if not heard.lags:
        del rows[1]
    findings = [str(each) for each in heard.differences[:_SHOWN]]
    if len(heard.differences) > _SHOWN:
        findings.append(f"... and {len(heard.differences) - _SHOWN} more")
    findings += [
        f"The {name} is off by {errors[name]:.3g}, over {TOLERANCES[name]:g}: {_SUSPECTS[name]}."
        for name in heard.signals_off[:1]  # the later ones follow from it
    ]
    if not (events or heard.reference.events):
        findings.append("This sound makes no event, so it tests neither triggers nor switch.")
    verdict = (
        f"{'PASS' if heard.passed else 'FAIL'}: {heard.count('missed')} missed events, "
        f"{heard.count('extra')} extra, {heard.count('shifted')} shifted by over "
        f"{in_units(ON_TIME, 's')}"
    )
    if heard.differences:
        verdict += f"; {sum(each.grazing for each in heard.differences)} of these graze a threshold"
    return "\n".join([heard.chain.summary + "\n", table(rows) + "\n", *findings, written, verdict])


def _boundary_rows(score: BoundaryScore | None, labels: Path | None) -> list[tuple[str, str]]:
    if score is None:
        return [("boundaries", "not scored, for want of labels")]

    def shares(*values: float | None) -> str:
        precision, recall = ("none" if value is None else f"{value:.1%}" for value in values)
        return f"precision {precision}, recall {recall}"

    return [
        (
            "boundaries",
            f"{score.hits} of the {score.boundaries} in {labels} found within "
            f"{in_units(TOLERANCE, 's')}, after a latency of {in_units(LATENCY, 's')}",
        ),
        ("", f"{shares(score.precision, score.recall)} (by chance, {shares(*score.by_chance)})"),
    ]
