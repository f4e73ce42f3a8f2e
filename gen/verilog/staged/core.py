"""A classifier's stages as a core, with or without a front end before them."""

from collections.abc import Collection, Sequence

from gen.verilog.core import Core
from gen.verilog.names import top_name
from gen.verilog.stage import Stage
from gen.verilog.staged.front_end import front_end_stages
from software_ref.integer_front_end import IntegerFrontEnd
from software_ref.model import Model


def staged_core(
    model: Model,
    classifier: Sequence[Stage],
    name: str | None = None,
    *,
    pcm: bool,
    needed: Collection[int] | None = None,
    top: str | None = None,
) -> Core:
    """A core of the stages `classifier`, behind the model's integer front end if `pcm`.

    `needed` names the bins that the classifier reads, from 1, if not all. `name` and `top` are as
    in `core_for`.
    """
    front_end = IntegerFrontEnd(model.front_end, model.coding, needed) if pcm else None
    stages = *(front_end_stages(front_end) if front_end else []), *classifier
    return Core(model, top_name(model, name, top), "staged", stages, front_end)
