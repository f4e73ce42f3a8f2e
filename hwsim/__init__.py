"""From labelled sound to tiny, verified hardware.

Each function does what the command of its name does, for every kind of model, and is imported
when it is first used.

>>> import hwsim
>>> data = hwsim.load_data("recordings")  # doctest: +SKIP
>>> model = hwsim.train(data, kind="conceptor")  # doctest: +SKIP
>>> hwsim.verify(hwsim.emit_verilog(model, "build/words"), data).passed  # doctest: +SKIP
True
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "software_ref.errors",
    "emit_spice": "gen.spice",
    "emit_verilog": "gen.verilog",
    "evaluate": "software_ref.evaluation",
    "load_data": "software_ref.data",
    "load_model": "software_ref.catalogue",
    "overwriting": "software_ref.outputs",
    "predict": "hwsim.labelling",
    "save_model": "software_ref.model_file",
    "synthesise": "hwsim.digital.synthesis",
    "train": "hwsim.training",
    "trainer": "hwsim.training",
    "write_report": "hwsim.report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hwsim' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(_HOMES)


__all__ = list(_HOMES)
