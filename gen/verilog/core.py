"""A model as a core of either architecture."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import msgspec

from gen.lowering import lower, reference_outputs
from gen.netlist import Netlist, passes
from gen.stimulus import Stimulus, corner_frames, random_frames
from gen.stream import Machine, build_machine
from gen.verilog import folder, header
from gen.verilog.conversion import convert
from gen.verilog.parallel import ParallelDesign
from gen.verilog.stream import StreamDesign
from software_ref.errors import InputError
from software_ref.model_file import QuantileModel, model_json

GENERATED_FRAMES = 1000


@dataclass(frozen=True)
class Core(ABC):
    model: QuantileModel
    top: str
    netlist: Netlist  # what the core computes, node by node

    arch: ClassVar[str]
    takes: ClassVar[str] = "codes"
    real_time_hertz: ClassVar[float | None] = None
    clocks: ClassVar[int] = 1

    @property
    @abstractmethod
    def design(self) -> ParallelDesign | StreamDesign: ...

    @property
    @abstractmethod
    def latency(self) -> int: ...

    @property
    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def _ports_comment(self) -> str: ...

    @abstractmethod
    def _bench(self, stimulus: Stimulus) -> folder.Files:
        """The checks and their vectors, which hold the answers of the reference."""

    @property
    def tables(self) -> folder.Files:
        """The files that the Verilog reads, which a tool needs beside it."""
        return {}

    def design_files(self) -> dict[str, bytes]:
        """The Verilog and its tables, by file name."""
        return {self.source_name: self.verilog.encode()}

    @property
    def source_name(self) -> str:
        return f"{self.top}.v"

    @cached_property
    def verilog(self) -> str:
        comment = header.model_header(self.top, self.model) + self._ports_comment()
        return convert(self.design.block(), self.top, self.design.ports, comment)

    @property
    def manifest(self) -> dict[str, Any]:
        return {
            **folder.design_manifest(self.design, self.top, self.arch, self.latency),
            "classes": list(self.model.classes),
            "input": msgspec.to_builtins(self.model.coding),
            "bins": self.model.front_end.bins,
            "formula": self.model.formula,
            "thresholds": [decision.threshold for decision in self.model.as_network().decisions],
        }

    def files(self, stimulus: Stimulus | None = None) -> folder.Files:
        if stimulus is None:
            stimulus = random_frames(self.model, GENERATED_FRAMES) + corner_frames(self.model)
        return {
            self.source_name: self.verilog,
            "model.json": model_json(self.model),
            **self._bench(stimulus),
            **folder.runner_files(self.manifest),
        }


class ParallelCore(Core):
    arch = "parallel"

    @cached_property
    def design(self) -> ParallelDesign:
        return ParallelDesign(self.netlist)

    @property
    def latency(self) -> int:
        return self.netlist.latency

    @property
    def summary(self) -> str:
        return header.parallel_summary(self.netlist)

    def _ports_comment(self) -> str:
        return header.parallel_header(self.netlist)

    def _bench(self, stimulus: Stimulus) -> folder.Files:
        expected = reference_outputs(self.model, stimulus.codes)
        return folder.parallel_checks(self.netlist, stimulus, expected)


class StreamCore(Core):
    arch = "stream"

    @cached_property
    def machine(self) -> Machine:
        return build_machine(self.model.as_network())

    @cached_property
    def design(self) -> StreamDesign:
        return StreamDesign(self.machine)

    @property
    def latency(self) -> int:
        return 1

    @property
    def summary(self) -> str:
        return header.stream_summary(self.machine)

    def _ports_comment(self) -> str:
        return header.stream_header(self.machine)

    def _bench(self, stimulus: Stimulus) -> folder.Files:
        return folder.stream_checks(stimulus, self.model.integer_class(stimulus.codes))


def build_core(
    model: QuantileModel,
    name: str | None = None,
    *,
    arch: str = "parallel",
    pipeline: int | None = None,
    bits: int | None = None,
) -> Core:
    """`pipeline` is a parallel core's register stages, 1 by default; `bits` recodes the input."""
    model = model if bits is None else model.with_bits(bits)
    top = header.module_name(name or "-".join(model.classes))
    if arch == ParallelCore.arch:
        netlist = passes.pipeline(lower(model), 1 if pipeline is None else pipeline)
        return ParallelCore(model, top, netlist)
    if arch != StreamCore.arch:
        raise InputError(f"the architecture must be parallel or stream, got {arch!r}")
    if pipeline not in (None, 1):
        raise InputError("a stream core's latency is always 1; leave out --pipeline")
    return StreamCore(model, top, lower(model))
