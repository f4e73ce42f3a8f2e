"""Prove a core's claims, or find the frame that breaks one."""

import math
import re
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gen.verilog import Core
from hwsim import programs
from hwsim.digital.diagnosis import Mismatch
from hwsim.digital.verification import replay
from hwsim.proof import specification
from hwsim.proof.elaboration import Module, UnreadableError, elaborate
from hwsim.proof.lemmas import Lemma, check
from hwsim.proof.parallel import parallel_claims, parallel_goals
from hwsim.proof.portability import ambiguity
from hwsim.proof.problem import Goal, ProofProblem
from hwsim.proof.samples import Samples
from hwsim.proof.solver import ABC, AT_A_GLANCE, FOR_WHOLE_CORES, Deadline, Solver, question
from hwsim.proof.stream import stream_claims, stream_goals
from hwsim.proof.words import unsigned
from software_ref.errors import InputError, option
from software_ref.network import require_network

TIMEOUT = 300.0
MAX_TIMEOUT = 1e6
_SHARE_FOR_LEMMAS = 0.8  # the rest of the time is kept for finding a counterexample


@dataclass(frozen=True)
class Claim:
    """One thing that is said of a core, and how its proof ended."""

    name: str
    statement: str
    status: Literal["proved", "failed", "unproved"]


@dataclass(frozen=True)
class Counterexample:
    """Input on which a claim fails."""

    claim: str
    frames: list[list[int]]  # the codes of every bin; none if the claim is not about a result
    mismatch: Mismatch | None  # what the bench saw on Icarus, against the reference


@dataclass(frozen=True)
class Proof:
    """The verdict is "refuted" only if a simulation of the core differs from the reference."""

    verdict: Literal["proved", "refuted", "unproved"]
    claims: list[Claim]
    lemmas: int
    counterexample: Counterexample | None
    reason: str | None  # why the verdict is "unproved"
    seconds: float

    @property
    def proved(self) -> bool:
        """Whether every claim holds, for all inputs."""
        return self.verdict == "proved"


def specify(core: Core) -> specification.Specification:
    """What `prove_core` compares a core with. Its `verilog` is written from the model alone."""
    network = require_network(core.model, "a proof")
    if core.takes != "codes":
        raise InputError(
            "a core with a front end has no proof; verify it by simulation, and prove the core on "
            f"codes, with {option('arch', 'stream')}"
        )
    return specification.Specification(network, bin_by_bin=core.arch == "stream")


def prove_core(
    core: Core, *, verilog: str | bytes | None = None, timeout: float = TIMEOUT
) -> Proof:
    """Prove the Verilog of a pair or a network equal to the model's specification, for all inputs.

    Parameters
    ----------
    core : one that takes codes. From `emit_verilog`, its file is read as it is on disk.
    verilog : text to prove in place of the core's own.
    timeout : seconds, after which the verdict is "unproved".

    Text that simulation and synthesis could read differently is "unproved", with the line as the
    reason. Other kinds of model, and a Yosys or a solver that does not work, raise InputError.

    Examples
    --------
    >>> hwsim.prove(hwsim.emit_verilog(model, "build/words")).proved  # doctest: +SKIP
    """
    specified = specify(core)
    if not (math.isfinite(timeout) and 0 < timeout <= MAX_TIMEOUT):
        raise InputError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:.0f} s")
    if not re.fullmatch(r"[A-Za-z_]\w*", core.top):
        raise InputError(f"{core.top!r} is not the name of a Verilog module")
    programs.YOSYS.require()
    ABC.require()
    source = core.design_files()[core.source_name] if verilog is None else verilog
    text = source if isinstance(source, str) else source.decode(errors="replace")
    started, deadline = time.monotonic(), Deadline(timeout)
    if core.arch == "stream":
        statements = stream_claims(core.model.front_end.bins)
    else:
        statements = parallel_claims(core.latency or 0)

    attempt = _Attempt()
    reason: str | None = f"the time limit of {timeout:g} s ran out"
    try:
        attempt.run(core, specified, text, deadline)
    except UnreadableError as error:
        reason = str(error)
    except subprocess.TimeoutExpired:
        pass
    else:
        if not deadline.passed:
            reason = "the solver stopped without an answer"
    claims = [Claim(name, said, attempt.status(name)) for name, said in statements.items()]

    counterexample = None
    verdict: Literal["proved", "refuted", "unproved"] = "unproved"
    if all(claim.status == "proved" for claim in claims):
        verdict, reason = "proved", None
        # An edit may be read two ways for a cause that `ambiguity` does not know.
        if text != core.verilog and (mismatch := replay(core, None, source)):
            verdict, counterexample = "refuted", Counterexample("class", [], mismatch)
            claims = [replace(claim, status="unproved") for claim in claims]
    elif attempt.broken:
        # Of a wrong score and a wrong class, the class says more.
        name = "class" if "class" in attempt.broken else next(iter(attempt.broken))
        frames = attempt.broken[name]
        mismatch = replay(core, np.array(frames) if frames else None, source)
        counterexample = Counterexample(name, frames, mismatch)
        reason = (
            "the solver breaks a claim, but the bench did not; the fault may need exact timing, "
            "or a state that the core never reaches"
        )
        if counterexample.mismatch:
            verdict, reason = "refuted", None
    seconds = time.monotonic() - started
    return Proof(verdict, claims, attempt.lemmas, counterexample, reason, seconds)


class _Attempt:
    def __init__(self) -> None:
        self.proved: set[str] = set()
        self.broken: dict[str, list[list[int]]] = {}  # each with its frames
        self.lemmas = 0
        self._solver = Solver()

    def status(self, name: str) -> Literal["proved", "failed", "unproved"]:
        return "failed" if name in self.broken else "proved" if name in self.proved else "unproved"

    def run(
        self, core: Core, specified: specification.Specification, source: str, deadline: Deadline
    ) -> None:
        if reason := ambiguity(source):
            raise UnreadableError(reason)
        module = elaborate(source, core.top, deadline)
        _check_ports(module, core.manifest["ports"])
        expected = elaborate(specified.verilog, specification.TOP, deadline)
        problem = ProofProblem(module, specified, expected, deadline)
        if core.arch == "stream":
            goals = stream_goals(problem)
        else:
            goals = parallel_goals(problem, core.latency or 0)

        for name, goal in goals.items():
            self._try_samples(name, goal, problem, problem.samples)
        proved: set[Lemma] = set()
        suspects: dict[str, list[Lemma]] = {}
        patience = Deadline(deadline.left() * _SHARE_FOR_LEMMAS)
        # Goals about control come first: they are quick, and a timeout should not cost them.
        for name, goal in sorted(goals.items(), key=lambda item: bool(item[1].frames)):
            if name not in self.broken:
                checked = check(problem.circuit, goal.lemmas, self._solver, patience)
                proved |= checked.proved
                if proved.issuperset(goal.lemmas):
                    self.proved.add(name)
                else:
                    suspects[name] = checked.suspects
        self.lemmas = len(proved)
        for name in suspects:
            self._ask_outright(name, goals[name], suspects[name], problem, deadline)

    def _try_samples(self, name: str, goal: Goal, problem: ProofProblem, samples: Samples) -> None:
        row = samples.first_false(problem.circuit.all(lemma.holds for lemma in goal.lemmas))
        if row is not None:
            self.broken[name] = [
                [int(samples.numbers(unsigned(bits))[row]) for bits in frame.values()]
                for frame in goal.frames
            ]

    def _ask_outright(
        self,
        name: str,
        goal: Goal,
        suspects: list[Lemma],
        problem: ProofProblem,
        deadline: Deadline,
    ) -> None:
        """With no cuts, an answer is a real frame. Asking where a lemma failed finds it sooner."""
        circuit = problem.circuit
        wrong = circuit.all(lemma.holds for lemma in goal.lemmas) ^ 1
        near = circuit.both(wrong, circuit.all(lemma.holds for lemma in suspects) ^ 1)
        # Once one claim is broken the verdict is settled, and the rest deserve only a glance.
        methods = AT_A_GLANCE if self.broken else FOR_WHOLE_CORES
        for literal, limit in ((near, Deadline(deadline.left() / 2)), (wrong, deadline)):
            asked = question(circuit, literal)
            answer = self._solver.solve([asked], methods, limit).get(asked.aiger)
            if answer and answer.possible:
                values = dict(zip(asked.variables, answer.inputs, strict=False))
                self._try_samples(name, goal, problem, Samples(circuit, 1, values))
                return
            if answer and literal == wrong:
                self.proved.add(name)


def _check_ports(module: Module, widths: Mapping[str, int]) -> None:
    found = {name: len(module.nets[name].bits) for name in (*module.inputs, *module.outputs)}
    wrong = {name for name, _ in found.items() ^ widths.items()}
    wrong |= {
        name
        for name in found
        if (name in module.outputs) != bool(re.match(r"out_|m_axis_t[dv]|s_axis_tready", name))
    }
    if wrong:
        raise UnreadableError(f"its port {min(wrong)} is not as the model's core has it")
