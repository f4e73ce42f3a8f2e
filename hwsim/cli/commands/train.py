"""`hwsim train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from gen.command_line import BUILD, Json
from hwsim.cli.arguments import DataSource, class_names, refuse
from hwsim.cli.audio_options import (
    Centres,
    Dialect,
    FrontEndName,
    Hop,
    Rate,
    Sentences,
    Sex,
    check_output,
    check_tables_take_none,
)
from hwsim.cli.terminal import progress_bar
from software_ref.errors import InputError


def train(
    data: DataSource,
    model: Annotated[
        Literal[
            "z",
            "b",
            "network",
            "conceptor",
            "monotone-owa",
            "owa",
            "ordered-lda",
            "balanced-lda",
            "lda",
        ]
        | None,
        typer.Option(
            case_sensitive=False,
            help="z and b are pairs of neurons, with a threshold of 0 or a fitted one; "
            "a network has as many as --cells allows; a conceptor hears context, and suits many "
            "classes or words; the rest weight two ranges of bins. "
            "[default: b for two classes, network for more]",
        ),
    ] = None,
    classes: Annotated[
        str | None, typer.Option(help="Class names, with commas. [default: all in the data]")
    ] = None,
    max_len: Annotated[int, typer.Option(help="The longest range of a quantile, in bins.")] = 13,
    bits: Annotated[
        int | None, typer.Option(help="Input width, 4 to 16. [default: 8; a network's is chosen]")
    ] = None,
    cells: Annotated[
        int | None, typer.Option(help="A network's budget: iCE40 cells of its stream core.")
    ] = None,
    front: Annotated[
        Path | None,
        typer.Option(help="A folder for the networks at every size, with a table and a plot."),
    ] = None,
    ranges: Annotated[
        str | None,
        typer.Option(help="The bins to weight, such as 62-74,1. [default: the best B pair's]"),
    ] = None,
    max_weight: Annotated[
        int | None, typer.Option(help="The largest whole weight on those bins. [default: 31]")
    ] = None,
    look_ahead: Annotated[
        float | None, typer.Option(help="A conceptor's look-ahead, in ms. [default: 120]")
    ] = None,
    no_context: Annotated[
        bool, typer.Option("--no-context", help="A conceptor judges each five frames alone.")
    ] = False,
    neurons: Annotated[
        int | None,
        typer.Option(
            help="The size of a conceptor's reservoir. [default: 128; with --no-context, 0]"
        ),
    ] = None,
    bias: Annotated[
        bool, typer.Option("--bias", help="Bias a conceptor's reservoir by the previous class.")
    ] = False,
    kilobytes: Annotated[
        float | None,
        typer.Option(help="The size of a conceptor's 8-bit form. [default: what a UP5K holds]"),
    ] = None,
    kind: FrontEndName = None,
    rate: Rate = None,
    hop: Hop = None,
    centres: Centres = False,
    dialect: Dialect = None,
    sex: Sex = None,
    sentences: Sentences = None,
    jobs: Annotated[int | None, typer.Option(help="Threads. [default: every core]")] = None,
    seed: Annotated[int, typer.Option(help="Draws the split if the data states none.")] = 0,
    hertz_per_bin: Annotated[
        float | None, typer.Option(help="The spacing of a table's bins, to print hertz.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The file. [default: build/CLASSES.json]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Train a quantile pair, a network for a budget, conceptors, or weights on two ranges."""
    from hwsim.cli.reading import read_recordings, usual_model
    from software_ref.catalogue import default_name
    from software_ref.data import TimitFilter, load_data
    from software_ref.data.labelled_frames import labelled_frames
    from software_ref.data.sources import check_no_spacing, is_audio_source, needs_audio
    from software_ref.data.spectra import resolve_classes
    from software_ref.front_end import named_front_end
    from software_ref.network.search_options import check_search_options

    if model in (None, "z", "b", "network", "conceptor") and (ranges, max_weight) != (None, None):
        raise InputError("--ranges and --max-weight are for the OWA and LDA models; add --model")
    if model != "conceptor":
        refuse(
            "is for conceptors; add --model conceptor",
            look_ahead=look_ahead,
            no_context=no_context,
            neurons=neurons,
            bias=bias,
            kilobytes=kilobytes,
        )
    elif not is_audio_source(data):
        raise needs_audio(data)
    check_search_options(max_len, jobs)
    only = TimitFilter(dialect, sex, sentences)
    if audio := is_audio_source(data):
        check_no_spacing(data, hertz_per_bin)
        utterances, rate = read_recordings(data, seed, only, rate)
    else:
        check_tables_take_none(data, front_end=kind, rate=rate, hop=hop, centres=centres)
        with progress_bar("Reading"):
            spectra = load_data(data, seed=seed, hertz_per_bin=hertz_per_bin, only=only)
    names = resolve_classes((utterances if audio else spectra).classes, class_names(classes))
    model = model or usual_model(names, data)
    output = output or BUILD / f"{default_name(names)}.json"
    check_output(output, data)
    if model != "network" and (cells, front) != (None, None):
        raise InputError("--cells and --front are for networks; add --model network")
    if model == "conceptor":
        from hwsim.cli.train_conceptor import run_conceptor_training
        from software_ref.conceptor.training import Settings

        refuse("is for models of single frames; leave it out", centres=centres)
        settings = Settings(look_ahead, not no_context, neurons, bias, kilobytes, seed)
        front_end = named_front_end(kind or "mel-bands", rate, hop)
        run_conceptor_training(utterances, names, settings, front_end, bits, output, as_json)
        return
    if model == "network":
        from hwsim.cli.train_network import check_network_request

        check_network_request(names)
    if audio:
        with progress_bar("Reading") as progress:
            spectra = labelled_frames(
                utterances,
                named_front_end(kind, rate, hop),
                classes=names,
                centres=centres,
                progress=progress,
            )
    if model == "network":
        from hwsim.cli.train_network import train_network

        any_level = audio and not utterances.items[0].sentence  # TIMIT's level is controlled
        train_network(
            spectra, names, cells, max_len, bits, jobs, seed, output, front, as_json, any_level
        )
        return
    if ranges is None:
        from software_ref.quantile.search import load_kernels

        with progress_bar("Loading the search, which compiles on first use"):
            load_kernels(model != "z")
    bits = 8 if bits is None else bits
    if model == "z" or model == "b":
        from hwsim.cli.train_pair import run_pair_training

        run_pair_training(spectra, names, model, max_len, bits, jobs, output, as_json)
    else:
        from hwsim.cli.train_linear import run_linear_training

        run_linear_training(
            spectra, names, model, ranges, max_weight, max_len, bits, jobs, output, as_json
        )
