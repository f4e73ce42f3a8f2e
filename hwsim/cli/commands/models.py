"""`hwsim models`."""

from pathlib import Path
from typing import Annotated

import typer

from gen.command_line import BUILD, Json, report
from gen.progress import progress_bar
from hwsim.cli.terminal import table


def models(
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train them all again, and write the files.")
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
    facts = [
        {
            "name": name,
            "classes": model.classes,
            "formula": model.facts().get("formula"),
            "trained_on": catalogue.CORPORA[name].name,
            "terms": model.terms,
        }
        for name, model in shipped.items()
    ]
    lines = []
    for corpus in dict.fromkeys(catalogue.CORPORA.values()):
        own = [name for name in shipped if catalogue.CORPORA[name] == corpus]
        lines.append(f"Trained on {corpus.name} ({corpus.terms}):")
        lines.append(table([(name, shipped[name].headline) for name in own]) + "\n")
    lines.append(f"Wrote {output}" if retrain else f"Their terms: {catalogue.TERMS_FILE}")
    report(as_json, {"models": facts}, "\n".join(lines))
