"""A chain of stages as one core, and the files of its folder."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import msgspec

from gen.verilog import folder, header
from gen.verilog.stage import Stage
from gen.verilog.staged.front_end import front_end_stages
from gen.verilog.staged.runs import Run, code_corners, pcm_corners
from gen.verilog.staged.top import Chain
from gen.verilog.staged.vectors import Tap, bench_files, vector_files
from software_ref.integer_front_end import PCM, IntegerFrontEnd
from software_ref.model import Model
from software_ref.model_file import model_json
from software_ref.step import Format, Frames


@dataclass(frozen=True)
class StagedCore:
    model: Model
    top: str
    front_end: IntegerFrontEnd | None  # None for a core that takes codes
    classifier: tuple[Stage, ...]  # the last gives one class index a beat

    arch: ClassVar[str] = "staged"

    @cached_property
    def stages(self) -> list[Stage]:
        return [*(front_end_stages(self.front_end) if self.front_end else []), *self.classifier]

    @property
    def source(self) -> Format:
        codes = Format(0, self.model.coding.largest, self.model.front_end.bins)
        return PCM if self.front_end else codes

    @property
    def clocks(self) -> int:
        """The most that a frame takes, even if no two stages ever worked at once."""
        return sum(stage.clocks for stage in self.stages)

    @property
    def real_time_hertz(self) -> float | None:
        """The clock that keeps up with any sound; None for a core that takes codes."""
        if self.front_end is None:
            return None
        return self.clocks * self.front_end.front_end.rate / self.front_end.front_end.hop

    @property
    def weights(self) -> bytes:
        return b"".join(stage.weights for stage in self.stages)

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.top, self.source, self.front_end is None, self.stages)

    @cached_property
    def taps(self) -> list[Tap]:
        """Every stream that the bench compares, in the order of the chain."""
        return self.chain.taps

    @property
    def tables(self) -> folder.Files:
        """The files that the Verilog reads, which a tool needs beside it."""
        return {}

    def design_files(self) -> dict[str, bytes]:
        """The Verilog and its tables, by file name."""
        return {self.source_name: self.verilog.encode()}

    @property
    def takes(self) -> str:
        return "pcm" if self.front_end else "codes"

    @property
    def source_name(self) -> str:
        return f"{self.top}.v"

    @property
    def summary(self) -> str:
        names = " > ".join(stage.name for stage in self.stages)
        source = "samples" if self.front_end else "codes"
        return f"{source} > {names}; at most {self.clocks} clocks a frame"

    @cached_property
    def verilog(self) -> str:
        return self.chain.verilog(header.staged_header(self.top, self.model, self.summary))

    @property
    def manifest(self) -> dict[str, Any]:
        coding = msgspec.to_builtins(self.model.coding)
        given = {"kind": "codes", **coding}
        if self.front_end:
            sound = self.front_end.front_end
            given = {"kind": "pcm", "bits": 16, "signed": True, "rate": sound.rate}
            given |= {"window": sound.window_length, "hop": sound.hop}
        return {
            "generator": "hwsim",
            "top": self.top,
            "sources": [self.source_name],
            "arch": self.arch,
            "ports": {name: len(signal) for name, signal in self.chain.ports.items()},
            "classes": list(self.model.classes),
            "input": given,
            "coding": coding,
            "bins": self.model.front_end.bins,
            "model_sha256": hashlib.sha256(model_json(self.model)).hexdigest(),
            "clocks_a_frame": self.clocks,
            "patience": max(stage.clocks for stage in self.stages) + 100,
            "weight_bytes": len(self.weights),
            "streams": [tap.description for tap in self.taps],
        }

    def expected(self, given: Frames) -> dict[str, Frames]:
        """The reference's value of every stream, for all that is sent between two resets."""
        streams: dict[str, Frames] = {}
        for stage in self.stages:
            streams |= stage.reference(given)
            given = streams[stage.name]
        return streams

    def corners(self, frames: int) -> list[Run]:
        """Generated runs that each give about `frames` frames, and one that outlasts all memory."""
        memory = max(stage.memory for stage in self.stages)
        if self.front_end:
            return pcm_corners(self.front_end.framing, frames, self.clocks, memory)
        return code_corners(self.source, frames, self.clocks, memory)

    def vectors(self, runs: Sequence[Run]) -> folder.Files:
        expected = [self.expected(run.given) for run in runs]
        return vector_files(runs, expected, self.chain.input, self.taps, self.clocks)

    def files(self, runs: Sequence[Run] | None = None) -> folder.Files:
        return {
            self.source_name: self.verilog,
            "model.json": model_json(self.model),
            **bench_files(self.chain, self.weights),
            **self.vectors(self.corners(self.corner_frames) if runs is None else runs),
            **folder.runner_files(self.manifest),
        }

    @cached_property
    def corner_frames(self) -> int:
        """Frames enough for three classes, however long the classifier waits for context."""
        frames = 3
        while len(self.expected(self.corners(frames)[0].given)[self.stages[-1].name].values) < 3:
            frames += 1 + frames // 8
        return frames


def staged_core(
    model: Model,
    classifier: Sequence[Stage],
    name: str | None = None,
    *,
    pcm: bool,
    needed: Collection[int] | None = None,
) -> StagedCore:
    """The stages of a classifier, behind the model's integer front end if `pcm`.

    `needed` names the bins that the classifier reads, if not all.
    """
    front_end = IntegerFrontEnd(model.front_end, model.coding, needed) if pcm else None
    module = header.module_name(name or "-".join(model.classes))
    return StagedCore(model, module, front_end, tuple(classifier))
