import json
from pathlib import Path

import numpy as np
import pytest

from software_ref.catalogue import load_model
from software_ref.errors import InputError
from tests.released_files import holds_all_of

KEPT = Path(__file__).parents[1] / "model_files" / "v1-conceptor.json"


def test_a_version_1_file_opens_whole_and_answers_as_it_did():
    model = load_model(KEPT)
    assert holds_all_of(model, KEPT)
    codes = (np.arange(40)[:, None] // 8 * [37, 61, 23, 89] + 90) % 256
    trace = model.integer_trace(codes)
    assert trace.evidence.sum() == -32996
    assert trace.classes.tolist() == [1] * 12 + [0] * 8 + [1] * 20
    frames = codes * model.coding.step + model.coding.offset
    assert model.predict(frames, "float").tolist() == ["low"] * 13 + ["hiss"] * 3 + ["low"] * 24


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m["classes"].append("third"), "each form must fit"),
        (lambda m: m.update(real=m["integer"]), "each form must fit"),
        (lambda m: m["integer"]["encoder"]["tanh"].update(data="AAAA"), "3 bytes are not int8"),
        (lambda m: m["integer"]["encoder"]["tanh"].update(dtype="object"), "Invalid enum"),
        (lambda m: m["integer"]["encoder"].pop("bias"), "missing"),
        (lambda m: m["integer"]["evidence"]["signs"].update(shape=[0, 2**70], data=""), ""),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    content = json.loads(KEPT.read_text())
    damage(content["model"])
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"damaged.*{message}"):
        load_model(tmp_path / "m.json")
