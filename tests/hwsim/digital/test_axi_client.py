"""Stream cores under cocotbext-axi, an independent client, with all its defaults."""

import json
import os

import cocotb
import numpy as np
import pytest
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.runner import get_runner

from software_ref.step import Frames


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def client(dut):
    from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

    frames, classes = json.loads(os.environ["EXCHANGE"])
    dut.rst.value = 1
    Clock(dut.clk, 10, "ns").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    for frame in frames:
        await source.send(bytes.fromhex(frame))
    assert [list((await sink.recv()).tdata) for _ in classes] == classes


@pytest.mark.parametrize("kind", ["stream", "pcm", "conceptor", "system"])
def test_bytes_go_in_and_the_references_classes_come_out(kind, tmp_path):
    from tests.hwsim.digital.small_cores import small_core  # the simulator imports this file too

    core, random = small_core(kind), np.random.default_rng(0)
    if core.takes == "pcm":
        values = random.integers(-9000, 9000, (30, 8))
    else:
        values = random.integers(0, core.model.coding.largest, (12, core.model.front_end.bins))
    given = Frames(values.reshape(-1, 1) if core.takes == "pcm" else values)
    classes = core.expected(given)["classes"].values
    assert len(np.unique(classes)) > 1
    size = core.ports["s_axis_tdata"] // 8
    frames = [frame.astype(f"<u{size}").tobytes().hex() for frame in values]

    for name, content in core.design_files().items():
        (tmp_path / name).write_bytes(content)
    runner = get_runner("icarus")
    runner.build(sources=[tmp_path / core.source_name], hdl_toplevel=core.top, build_dir=tmp_path)
    exchange = {"EXCHANGE": json.dumps([frames, classes.tolist()])}
    runner.test(__name__, core.top, extra_env=exchange | {"COCOTB_REWRITE_ASSERTION_FILES": ""})
