"""The cocotb test of a staged core. Run it with `python bench.py`."""

from pathlib import Path
from typing import Any

import cocotb
from bench import judge
from cocotb.triggers import RisingEdge, Timer


@cocotb.test()
async def every_stream_equals_reference(dut: Any) -> None:
    await RisingEdge(dut.done)
    await Timer(1, "ns")
    report = judge(Path.cwd())
    assert not report["mismatches"], f"{report['mismatches']} mismatches"
