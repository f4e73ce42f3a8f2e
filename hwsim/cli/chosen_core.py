"""The core that a command's options name."""

from pathlib import Path

from gen.verilog import Core, build_core
from hwsim.digital.verification import emitted_core
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel


def chosen_core(
    model: QuantileModel,
    name: str,
    arch: str,
    pipeline: int | None,
    bits: int | None,
    folder: Path | None,
) -> tuple[Core, bytes | None]:
    """A fresh core, or the one in the folder of --core with the Verilog that is there."""
    if folder is None:
        return build_core(model, name, arch=arch, pipeline=pipeline, bits=bits), None
    if pipeline is not None or bits is not None:
        raise InputError("the folder of --core fixes the pipeline and the bits; leave those out")
    return emitted_core(model, folder)
