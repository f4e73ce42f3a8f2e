"""The goals of a stream core.

Its registers are of two kinds: those that the m_axis ports show, and the rest, which work on the
frame. An ideal beat is one with the first kind cleared and both sides ready. Goals about one clock,
from any state at all, show that every stream moves the working registers as its ideal beats alone
would. One more follows a whole frame of ideal beats. Together they cover streams of any length.
"""

from collections.abc import Sequence

from hwsim.proof import words
from hwsim.proof.elaboration import ClockCycle
from hwsim.proof.invariants import Invariants
from hwsim.proof.lemmas import Lemma
from hwsim.proof.logic import FALSE, TRUE
from hwsim.proof.problem import Goal, ProofProblem
from hwsim.proof.specification import CLASS
from hwsim.proof.words import Word


def stream_claims(bins: int) -> dict[str, str]:
    """What is claimed of a core of `bins` beats a frame, in words, by name."""
    return {
        "class": f"from the start state, any {bins}-beat frame gets the specification's class",
        "restart": "rst or a tlast beat, in any state, brings back the start state",
        "stalls": "idle clocks and back-pressure, of any length, change no frame's class",
        "valid": "m_axis_tvalid rises on the clock after a tlast beat, and at no other time",
        "hold": "a class stays on offer, unchanged, until it is taken",
        "ready": "s_axis_tready is low exactly while a class waits for m_axis_tready",
        "reset": "one clock of rst, in any state, withdraws the class on offer",
    }


def stream_goals(problem: ProofProblem) -> dict[str, Goal]:
    """The goal behind each of `stream_claims`."""
    stream = _Stream(problem)
    return {"class": stream.frame_goal(), **stream.clock_goals()}


class _Stream:
    def __init__(self, problem: ProofProblem) -> None:
        self.problem, self.circuit, self.core = problem, problem.circuit, problem.core
        ports = (self.core.nets[port].bits for port in ("m_axis_tdata", "m_axis_tvalid"))
        shown = set(self.core.circuit.cone(bit for bits in ports for bit in bits))
        self.working = [k for k, bit in enumerate(self.core.state) if bit >> 1 not in shown]
        anywhere = self.circuit.variables(len(self.core.state))
        data = self.circuit.variables(problem.network.coding.bits)
        ended = self.ideal_beat(anywhere, data, TRUE).next_state
        # A register that the start state leaves out may hold anything when a frame begins.
        self.start = {k: ended[k] for k in self.working if ended[k] in (FALSE, TRUE)}

    def ideal_beat(self, state: Sequence[int], data: Word, last: int) -> ClockCycle:
        cleared = [FALSE] * len(state)
        for k in self.working:
            cleared[k] = state[k]
        flags = {"rst": FALSE, "s_axis_tvalid": TRUE, "s_axis_tlast": last, "m_axis_tready": TRUE}
        ports = {port: (flag,) for port, flag in flags.items()}
        # The bits of the port above a code may be anything, so the core is proved to ignore them.
        spare = self.circuit.variables(len(self.core.inputs["s_axis_tdata"]) - len(data))
        return self.core.place(self.circuit, {**ports, "s_axis_tdata": (*data, *spare)}, cleared)

    def after(self, clock: ClockCycle) -> ClockCycle:
        return self.core.place(self.circuit, {}, clock.next_state)

    def frame_goal(self) -> Goal:
        problem = self.problem
        anywhere = self.circuit.variables(len(self.core.state))
        state = tuple(self.start.get(k, bit) for k, bit in enumerate(anywhere))
        invariants = Invariants(problem)
        for number, data in problem.frame.items():
            problem.deadline.enforce()
            beat = self.ideal_beat(state, data, TRUE if number == len(problem.frame) else FALSE)
            invariants.advance(number, [beat.word(net) for net in self.core.registers])
            state = beat.next_state
        offered = self.after(beat)["m_axis_tdata"]
        right = words.equal(self.circuit, offered, problem.expected[CLASS])
        return Goal([invariants.conclusion(right)], [problem.frame])

    def clock_goals(self) -> dict[str, Goal]:
        circuit = self.circuit
        both, implies, same = circuit.both, circuit.implies, circuit.same
        now = self.core.place(circuit, {})
        reset, last = now.flag("rst"), now.flag("s_axis_tlast")
        ideal = self.ideal_beat(now.state, now.bits(self.core.inputs["s_axis_tdata"]), last)
        then = self.after(now)
        waits = both(now.flag("m_axis_tvalid"), now.flag("m_axis_tready") ^ 1)
        beat = both(now.flag("s_axis_tvalid"), now.flag("s_axis_tready"))
        ends, offers = both(beat, last), then.flag("m_axis_tvalid")

        def offers_as(clock: ClockCycle) -> int:
            return words.equal(circuit, then["m_axis_tdata"], clock["m_axis_tdata"])

        before, moved, after = now.state, ideal.next_state, now.next_state
        follows = [same(after[k], circuit.choose(beat, moved[k], before[k])) for k in self.working]
        follows.append(implies(ends, offers_as(self.after(ideal))))
        started = circuit.all(same(after[k], value) for k, value in self.start.items())
        running = {
            "stalls": circuit.all(follows),
            "valid": implies(waits ^ 1, same(offers, ends)),
            "hold": implies(waits, both(offers, offers_as(now))),
        }
        claims = {name: implies(reset ^ 1, holds) for name, holds in running.items()} | {
            "restart": implies(circuit.either(reset, ends), started),
            "ready": same(now.flag("s_axis_tready"), waits ^ 1),
            "reset": implies(reset, offers ^ 1),
        }
        return {name: Goal([Lemma(holds)]) for name, holds in claims.items()}
