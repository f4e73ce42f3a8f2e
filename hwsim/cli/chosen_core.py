"""The core that a command's options name."""

from pathlib import Path

from gen.progress import progress_bar
from gen.verilog import AnyCore, StagedCore, core_for
from gen.verilog.choice import emitted_core
from software_ref.errors import InputError
from software_ref.model import Model


@progress_bar("Building")
def chosen_core(
    model: Model,
    name: str,
    arch: str | None,
    takes: str | None,
    pipeline: int | None,
    bits: int | None,
    folder: Path | None,
) -> tuple[AnyCore, bytes | None]:
    """A fresh core, or the one in the folder of --core with the Verilog that is there."""
    if folder is None:
        return core_for(model, name, arch=arch, takes=takes, pipeline=pipeline, bits=bits), None
    if pipeline is not None or bits is not None:
        raise InputError("the folder of --core fixes the pipeline and the bits; leave those out")
    core, verilog = emitted_core(model, folder)
    staged = isinstance(core, StagedCore)
    if arch not in (None, "stream" if staged else core.arch):
        raise InputError(f"{folder} holds a {core.arch} core; leave out --arch")
    if takes not in (None, held := core.manifest["input"].get("kind", "codes")):
        raise InputError(f"{folder} holds a core that takes {held}; leave out --input")
    return core, verilog
