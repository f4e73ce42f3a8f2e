"""Whether a conceptor model's ROM can fit a device, and what to do when its core does not."""

from software_ref.conceptor.training.settings import UP5K_KILOBYTES
from software_ref.errors import InputError
from software_ref.model import Model
from software_ref.model_file import SequenceModel
from software_ref.system import SystemModel

_BLOCK_BYTES = 512
_BLOCK_RAMS = {"hx8k": 32, "up5k": 30}


def default_device(model: Model) -> str:
    """Conceptors need the UP5K's multipliers and SPRAM."""
    return "up5k" if isinstance(model, SequenceModel) else "hx8k"


def rom_blocks(model: SequenceModel) -> int:
    return -(-_rom_bytes(model) // _BLOCK_BYTES)


def check_rom_fits(model: Model, device: str) -> None:
    """At once, where Yosys would take minutes to say the same."""
    if isinstance(model, SequenceModel) and rom_blocks(model) > _BLOCK_RAMS[device]:
        raise InputError(
            f"the model is too large for the {device}: its {_rom_bytes(model) / 1000:.1f} kB of "
            f"weights need {rom_blocks(model)} block RAMs, and the device has "
            f"{_BLOCK_RAMS[device]}; {_train_smaller(UP5K_KILOBYTES)}"
            + ", and use --device up5k"
            * (device != "up5k")
        )


def way_out(model: Model, device: str, block_rams: int) -> str | None:
    """For a core that does not fit, and takes so many block RAMs in all."""
    if not isinstance(model, SequenceModel):
        return None
    if device != "up5k":
        return "use --device up5k, whose SPRAM holds the working memory"
    excess = block_rams - _BLOCK_RAMS[device]
    if 0 < excess < rom_blocks(model):
        return _train_smaller((rom_blocks(model) - excess) * _BLOCK_BYTES // 100 / 10)
    return "train it with less look-ahead, or on the default front end"


def _rom_bytes(model: SequenceModel) -> int:
    return (model.conceptors if isinstance(model, SystemModel) else model).integer.integer_bytes


def _train_smaller(kilobytes: float) -> str:
    return (
        f"train a smaller one with `hwsim train DATA --model conceptor --kilobytes {kilobytes:g}`"
    )
