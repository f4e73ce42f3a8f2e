"""The core that a model and a command's options call for, and the one that a folder holds."""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from gen.folders import read_marker
from gen.verilog.core import Core, StreamCore, build_core
from gen.verilog.folder import MANIFEST, write_core_folder
from gen.verilog.stage import to_rtl
from gen.verilog.staged import StagedCore, staged_core
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.network import network_of

AnyCore: TypeAlias = Core | StagedCore


def core_for(
    model: Model,
    name: str | None = None,
    *,
    arch: str | None = None,
    takes: str | None = None,
    pipeline: int | None = None,
    bits: int | None = None,
) -> AnyCore:
    """`takes` is "codes" or "pcm", which is a system's default. `build_core` explains the rest."""
    if takes not in (None, "codes", "pcm"):
        raise InputError(f"a core's input must be codes or pcm, got {takes!r}")
    pcm = (takes or model.takes) == "pcm"
    if network_of(model) and not pcm:
        return build_core(model, name, arch=arch or "parallel", pipeline=pipeline, bits=bits)  # type: ignore[arg-type]
    if arch not in (None, StreamCore.arch) or pipeline is not None:
        raise InputError("this core is a chain of streams; leave out --arch and --pipeline")
    model = model if bits is None else model.with_bits(bits)
    stages = [to_rtl(step, stream) for stream, step in model.steps().items()]
    return staged_core(model, stages, name, pcm=pcm, needed=model.bins_read)


def emit_verilog(
    model: Model,
    output: str | Path,
    name: str | None = None,
    *,
    arch: str | None = None,
    takes: str | None = None,
    pipeline: int | None = None,
    bits: int | None = None,
) -> AnyCore:
    """Write a model's Verilog, manifest and bench into the folder `output`."""
    core = core_for(model, name, arch=arch, takes=takes, pipeline=pipeline, bits=bits)
    write_core_folder(Path(output), core.files())
    return core


def emitted_core(model: Model, folder: Path) -> tuple[AnyCore, bytes]:
    """The core that `folder` says it holds, and the Verilog that it does hold."""
    manifest = read_marker(folder / MANIFEST) or {}
    try:
        if manifest["arch"] == StagedCore.arch:
            bits = manifest["coding"]["bits"]
            other_bits = None if bits == model.coding.bits else bits
            core = core_for(model, takes=manifest["input"]["kind"], bits=other_bits)
        else:
            arch, bits = manifest["arch"], manifest["input"]["bits"]
            core = core_for(model, arch=arch, pipeline=manifest["latency"], bits=bits)
        core = replace(core, top=manifest["top"])
        if core.manifest != manifest:
            which = f" ({manifest['formula']})" if "formula" in manifest else ""
            raise InputError(
                f"{folder} was emitted from another model{which}; "
                "give that model, or emit this one again"
            )
        return core, (folder / core.source_name).read_bytes()
    except (KeyError, TypeError, OSError) as error:
        raise InputError(
            f"{folder} does not hold a whole core; emit one with `python -m gen.verilog`"
        ) from error
