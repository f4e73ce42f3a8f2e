"""The conceptor core and its gate against the reference, on the Verilog that is emitted."""

import re
from dataclasses import replace
from functools import cache, partial

import msgspec
import numpy as np
import pytest
from hypothesis import Phase, given, settings

from gen.verilog import core_for
from gen.verilog.playback import Playback
from gen.verilog.staged.conceptor_rom import core_layout, evidence_interval, rom_contents
from hwsim.digital.data_playbacks import Playlist
from hwsim.digital.verification import verify_rtl
from rtl.conceptor.core import sleeping_clocks
from rtl.conceptor.rows import level_shape, sum_shape
from software_ref.catalogue import load_model
from software_ref.conceptor.recogniser import Layer
from software_ref.conceptor.recogniser.decoder import MAX_INTEGER_COST
from software_ref.conceptor.recogniser.evidence import MAX_INTEGER_RANK
from software_ref.errors import InputError
from software_ref.record.stored_array import StoredArray
from tests.recognisers import gated, model_of, recogniser, recognisers

BARE = {"neurons": 0, "transitions": 0, "lag": 0, "states_per_class": 1, "classes": 2, "groups": 2}
SHAPES = {
    "nothing optional": BARE | {"bins": 2, "channels": 1, "dimensions": 1, "input_taps": (0,)},
    "ties everywhere": {"style": "tied", "transitions": 24},
    "saturating, at the highest rank": {"style": "extreme", "rank": MAX_INTEGER_RANK, "groups": 1},
    "256 states": {"classes": 64, "states_per_class": 4, "groups": 2, "dimensions": 1, "lag": 2},
}


def verified(core, **options):
    return verify_rtl(core, simulator="icarus", **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_equals_the_reference_and_lints(shape, lint):
    core = core_for(model_of(recogniser(**SHAPES[shape])))
    result = verified(core)
    assert result.passed, result
    assert list(result.streams) == ["responses", "projected", "evidence", "classes"]
    assert lint(core.top, core.verilog) == ""


@settings(max_examples=10, phases=[Phase.generate])
@given(recognisers())
def test_any_small_recogniser_equals_the_reference(integer):
    result = verified(core_for(model_of(integer)))
    assert result.passed, result


@given(recognisers())
def test_the_rom_is_as_large_as_the_model_says(integer):
    tables = 256 + (integer.encoder.bias is not None) * integer.encoder.neurons * integer.classes
    assert len(rom_contents(integer)) == integer.integer_bytes
    assert core_layout(integer).walked_bytes + tables == integer.integer_bytes


@given(recognisers())
def test_each_width_holds_the_worst_operands_of_every_row(integer):
    layout = core_layout(integer)
    partial_sums, levels = [], []
    for layer in integer.layers:
        weights = layer.weights.values.astype(int)
        for operands in (np.where(weights < 0, -128, 127), np.where(weights < 0, 127, -128)):
            running = np.cumsum(weights * operands, axis=1)
            partial_sums += running.ravel().tolist()
            levels += layer.finish(running[:, -1], bits=62).tolist()
    assert (min(partial_sums), max(partial_sums)) == layout.sums
    assert (min(levels), max(levels)) == layout.levels
    for shape, (low, high) in (
        (sum_shape(layout), layout.sums),
        (level_shape(layout), layout.levels),
    ):
        assert shape.low <= low <= high <= shape.high


@pytest.mark.parametrize("sign", [-1, 1])
def test_no_score_can_leave_its_word(sign):
    integer = recogniser(rank=MAX_INTEGER_RANK)
    signs = StoredArray.of(np.full((3, MAX_INTEGER_RANK), sign), "int8")
    evidence = msgspec.structs.replace(integer.evidence, signs=signs)
    low, high = evidence_interval(msgspec.structs.replace(integer, evidence=evidence))
    assert (low, high) == ((-24576, 16383) if sign < 0 else (-16384, 24575))
    assert -(2**15) <= low - MAX_INTEGER_COST < high < 2**15


@pytest.mark.parametrize("narrowed", [None, "sums", "levels"])
def test_the_widest_sum_needs_every_bit(narrowed):
    """On codes of 0 this input layer reaches 2^18, so one bit fewer wraps."""
    integer = recogniser(**BARE, bins=16, channels=1, input_taps=(0,))
    inputs = Layer(StoredArray.of(np.full((1, 16), -128), "int8"), StoredArray.of([0], "int16"), 0)
    encoder = msgspec.structs.replace(integer.encoder, inputs=inputs)
    core = core_for(model_of(msgspec.structs.replace(integer, encoder=encoder)))
    (stage,) = core.stages
    layout = stage.block.keywords["layout"]
    assert layout.sums == layout.levels == (-128 * 127 * 16, 2**18)
    if narrowed:
        layout = replace(layout, **{narrowed: (-(2**18), 2**18 - 1)})
    stage = replace(stage, block=partial(stage.block, layout=layout))
    assert verified(replace(core, stages=(stage,))).passed == (narrowed is None)


@cache
def system(style="lively", biased=False):
    return core_for(gated(model_of(recogniser(4, style, biased=biased))), takes="codes")


def test_a_gated_core_takes_the_clocks_that_are_counted(lint):
    core = system()
    codes = np.random.default_rng(0).integers(0, 256, (60, 4)) >> (np.arange(60) // 9 % 2)[:, None]
    result = verify_rtl(core, Playlist.of([Playback("bursts", codes)], 60), simulator="icarus")
    assert result.passed, result
    awake = core.model.gate.awake(codes).sum()
    assert 20 < awake < 50
    # The discriminant's verdict costs one clock, and the bench's first beat another.
    active, asleep = core.stages[-1].clocks + 1, sleeping_clocks(5) + 1
    assert result.clocks == awake * active + (60 - awake) * asleep + 1
    assert lint(core.top, core.verilog) == ""


def test_a_system_takes_samples_and_sleeps_in_its_corners():
    result = verified(core_for(gated(model_of(recogniser()))))
    assert result.passed, result
    assert result.streams["evidence"] < result.streams["classes"] <= result.streams["codes"]


FAULTS = {
    "rounding": ("lively", "{wide_offset, 1'b1}", "{wide_offset, 1'b0}", "responses"),
    "a centre's ceiling": ("extreme", "CENTRE_MAX = 16383", "CENTRE_MAX = 16382", "evidence"),
    "a centre's floor": ("extreme", "CENTRE_MIN = 49152", "CENTRE_MIN = 49153", "evidence"),
    "saturation": ("extreme", "? BYTE_MIN : BYTE_MAX", "? 65409 : 126", "responses"),
    "the reservoir's start": ("lively", "blank ? 0 :", "blank ? 99 :", "responses"),
    "tanh": ("lively", "{(!row_result[7]), row", "{row_result[7], row", "responses"),
    "the bias's class": ("lively", ".number(best)", ".number(3'd0)", "responses"),
    "taps before time 0": ("lively", "wrapped)) ? 0", "wrapped)) ? 1", "projected"),
    "a tap": ("lively", "tap = 3;", "tap = 2;", "projected"),
    "a square's sign": ("lively", "negative <= row_word[15]", "negative <= 0", "evidence"),
    "a tie of scores": ("tied", "score > best_score", "score >= best_score", "classes"),
    "a tie of ways in": ("tied", "offer < {", "offer <= {", "classes"),
    "the ring of origins": ("lively", "LAST_SLOT = 2;", "LAST_SLOT = 1;", "classes"),
    "a reset of the scores": ("lively", "fresh <= 1'b1;", "", "classes"),
    "the hangover": ("lively", "(heard || (left != 0))", "(heard || (left > 1))", "gated"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught_in_its_stream(fault):
    style, right, wrong, stream = FAULTS[fault]
    core = system(style, biased="bias" in fault)
    assert core.verilog.count(right) == 1
    result = verified(core, verilog=core.verilog.replace(right, wrong))
    assert result.mismatches
    assert result.first_mismatches[0].stream == stream


def test_each_job_is_a_module_and_each_state_has_its_name():
    core = system(biased=True)
    modules = re.findall(rf"^module {core.top}_classes_(\w+) ", core.verilog, re.M)
    assert {"sequencer", "operands", "rows", "activation", "evidence", "decoder"} < set(modules)
    assert not re.search(r"(phase|step)\w* (==|!=|<=|>=) \d", core.verilog)


def test_the_shipped_system_lints_clean(lint):
    core = core_for(load_model("timit-system"), "system")
    assert lint(core.top, core.verilog) == ""


def test_more_than_256_states_are_refused():
    with pytest.raises(InputError, match="at most 256 states, and the model has 258, for 129 cl"):
        core_for(model_of(recogniser(classes=129)))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"arch": "parallel"}, "leave out .*arch.* and .*pipeline"),
        ({"pipeline": 2}, "leave out .*arch.* and .*pipeline"),
        ({"bits": 6}, "has 8 bits, not 6"),
    ],
)
def test_options_that_cannot_apply_are_refused(option, message):
    with pytest.raises(InputError, match=message):
        core_for(model_of(recogniser()), **option)
