"""`hwsim verify --target rtl`."""

from dataclasses import asdict
from pathlib import Path

from gen.command_line import report
from gen.verilog import StagedCore
from hwsim.cli.chosen_core import chosen_core
from hwsim.cli.reading import read_spectra
from hwsim.cli.terminal import progress_bar
from hwsim.digital.staged import StagedVerification, verify_staged
from hwsim.digital.verification import Verification, verify_rtl
from software_ref.audio.recording import AUDIO_SUFFIXES, Recording
from software_ref.data import load_data_for
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.outputs import check_writable
from software_ref.system import SystemModel


def check_rtl(
    model: Model,
    name: str,
    data: str | None,
    *,
    arch: str | None,
    takes: str | None,
    simulator: str | None,
    split: str | None,
    pipeline: int | None,
    bits: int | None,
    folder: Path | None,
    waves: bool,
    output: Path,
    as_json: bool,
) -> bool:
    """Run, print, and return whether it passed."""
    if split and data is None:
        raise InputError("--split chooses a part of DATA; name the data, or leave it out")
    core, verilog = chosen_core(model, name, arch, takes, pipeline, bits, folder)
    check_writable(output / core.source_name)
    result: Verification | StagedVerification
    if isinstance(core, StagedCore):
        split = split or ("test" if isinstance(model, SystemModel) else "all")
        with progress_bar("Simulating") as progress:
            recordings = None if data is None else _recordings(model, data, split)
            result = verify_staged(
                core,
                recordings,
                verilog=verilog,
                simulator=simulator,
                output=output,
                waves=waves,
                progress=progress,
            )
        corners = "" if result.generated else f" and {result.corners} corners"
        extent = f"{corners}, in each of {len(core.taps)} streams on {result.simulator}"
    else:
        spectra = read_spectra(core.model, data)
        if spectra is not None and split in ("train", "test"):
            spectra = spectra.rows(spectra.is_test == (split == "test"))
        with progress_bar("Simulating"):
            result = verify_rtl(
                core, spectra, verilog=verilog, simulator=simulator, output=output, waves=waves
            )
        extent = f" and {result.corners} corners"

    checked = (folder or output) / core.source_name
    frames = "generated frames (no DATA was given)" if result.generated else f"frames of {data}"
    lines = [str(mismatch) for mismatch in result.first_mismatches]
    if result.failure:
        lines.append(f"FAIL: {checked}: {result.failure}; see {output / 'bench.log'}")
    else:
        lines.append(
            f"{'PASS' if result.passed else 'FAIL'}: {checked} on {result.frames} {frames}"
            f"{extent}: {result.mismatches} mismatches"
        )
    if result.waveform:
        lines.append(f"Waveform: {result.waveform}")
    report(as_json, {"target": "rtl", "source": checked, **asdict(result)}, "\n".join(lines))
    return result.passed


def _recordings(model: Model, data: str, split: str) -> list[Recording]:
    """Those of a corpus or a folder, or one audio file."""
    if Path(data).suffix.lower() in AUDIO_SUFFIXES and not Path(data).is_dir():
        return [Recording.open(data)]
    if not (dataset := load_data_for(model, data)).has_sound:
        raise InputError(
            f"{data} is not audio, and this core is checked on sound; give it timit-sample, "
            "a folder of labelled audio or one recording"
        )
    chosen = dataset.recordings(split)  # type: ignore[arg-type]
    # A recording that is split in time is two utterances.
    return list(dict.fromkeys(own.recording for own in chosen))
