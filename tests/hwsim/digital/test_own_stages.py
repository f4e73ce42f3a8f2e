"""Cores that end in stages from outside the package."""

import numpy as np
import pytest

from gen.verilog import core_for, emit_verilog
from hwsim.digital.verification import verify_rtl
from software_ref.errors import InputError
from tests.hwsim.digital.parity_stage import parity_core
from tests.hwsim.digital.toy_model import LookUpModel


@pytest.mark.parametrize("pcm", [False, True])
def test_it_is_verified_with_or_without_the_front_end(pcm, lint):
    made = parity_core(pcm)
    result = verify_rtl(made)
    assert result.passed, result
    assert list(result.streams)[-2:] == ["mixed", "classes"]
    assert ("codes" in result.streams) == pcm
    assert lint(made.top, made.verilog) == ""


def test_wrong_weights_show_in_the_tap_though_the_class_is_right():
    result = verify_rtl(parity_core(False, weights=bytes([6, 0x58])))
    assert {found.stream for found in result.first_mismatches} == {"mixed"}


@pytest.mark.parametrize("takes", ["codes", "pcm"])
def test_a_new_kind_of_model_is_emitted_and_verified_with_its_table(takes, tmp_path, lint):
    core = emit_verilog(LookUpModel(), tmp_path / "toy", takes=takes)
    result = verify_rtl(core)
    assert result.passed, result
    assert lint(core.top, core.verilog) == ""
    (tmp_path / "toy" / "answers.hex").write_text("1\n" * 16)
    assert verify_rtl(core).first_mismatches[0].stream == "classes"


def test_a_step_with_no_hardware_is_refused_by_name():
    class Unbuilt(LookUpModel, frozen=True, tag="toy-unbuilt"):
        def steps(self):
            return {"classes": np.argmax}

    with pytest.raises(InputError, match=r"the step 'classes' \(.*\) has no Verilog form"):
        core_for(Unbuilt())
