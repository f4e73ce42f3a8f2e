"""`hwsim verify --target rtl`."""

from dataclasses import asdict
from pathlib import Path

from gen.command_line import report
from hwsim.cli.chosen_core import chosen_core
from hwsim.digital.verification import verify_rtl
from software_ref.data import load_data_for
from software_ref.model_file import QuantileModel
from software_ref.outputs import check_writable


def check_rtl(
    model: QuantileModel,
    name: str,
    data: str | None,
    *,
    arch: str,
    pipeline: int | None,
    bits: int | None,
    folder: Path | None,
    waves: bool,
    output: Path,
    as_json: bool,
) -> bool:
    """Run, print, and return whether it passed."""
    core, verilog = chosen_core(model, name, arch, pipeline, bits, folder)
    spectra = None if data is None else load_data_for(model, data)
    check_writable(output / core.source_name)
    result = verify_rtl(core, spectra, verilog=verilog, output=output, waves=waves)

    checked = (folder or output) / core.source_name
    frames = "generated frames (no DATA was given)" if result.generated else f"frames of {data}"
    lines = [str(mismatch) for mismatch in result.first_mismatches]
    if result.failure:
        lines.append(f"FAIL: {checked}: {result.failure}; see {output / 'bench.log'}")
    else:
        lines.append(
            f"{'PASS' if result.passed else 'FAIL'}: {checked} on {result.frames} {frames} "
            f"and {result.corners} corners: {result.mismatches} mismatches"
        )
    if result.waveform:
        lines.append(f"Waveform: {result.waveform}")
    report(as_json, {"target": "rtl", "source": checked, **asdict(result)}, "\n".join(lines))
    return result.passed
