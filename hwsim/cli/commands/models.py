"""`hwsim models`."""

from pathlib import Path
from typing import Annotated

import typer

from gen.command_line import BUILD, Json, report
from gen.progress import progress_bar
from hwsim.cli.terminal import table


def models(
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train all but the detectors again, and write them.")
    ] = False,
    output: Annotated[
        Path, typer.Option("-o", "--output", help="The folder for --retrain.")
    ] = BUILD / "models",
    as_json: Json = False,
) -> None:
    """List the shipped models, or train them again."""
    from software_ref import catalogue

    if retrain:
        from hwsim.training.shipped import retrain_shipped

        with progress_bar("Training") as progress:
            shipped = retrain_shipped(output, progress)
    else:
        shipped = {name: catalogue.load_model(name) for name in catalogue.SHIPPED}
    corpora = {name: corpus.name for name, corpus in catalogue.CORPORA.items()}
    corpora |= dict.fromkeys(catalogue.DETECTORS, "commands")
    facts = [
        {
            "name": name,
            "classes": model.classes,
            "formula": model.facts().get("formula"),
            "trained_on": corpora[name],
            "terms": model.terms,
        }
        for name, model in shipped.items()
    ]
    lines = []
    for corpus in dict.fromkeys(corpora[name] for name in shipped):
        own = [name for name in shipped if corpora[name] == corpus]
        lines.append(f"Trained on {corpus} ({shipped[own[0]].terms}):")
        lines.append(table([(name, shipped[name].headline) for name in own]) + "\n")
    lines.append(f"Wrote {output}" if retrain else f"Their terms: {catalogue.TERMS_FILE}")
    report(as_json, {"models": facts}, "\n".join(lines))
