"""A circuit and its drive as SPICE files."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from spice.amplifiers import behavioural_subcircuits
from spice.circuit import (
    AmplifierStage,
    Averager,
    Circuit,
    Device,
    MemristorGate,
    Reference,
    Switch,
    Volts,
)
from spice.drive import EDGE, Chip, Drive
from spice.expressions import assignments, card, comment, number
from spice.memristors import memristor_subcircuit
from spice.subcircuits import Subcircuit
from spice.transistors import TRANSISTOR_SUBCIRCUITS

PARTS, CORE, STIMULUS = "parts.cir", "core.cir", "stimulus.cir"
INCLUDES = "\n".join(f".include {name}" for name in (PARTS, CORE, STIMULUS))

_TOLERANCE = 1e-5
_LEAST_STEPS = 4  # in a frame
_AT_ONCE = 1e-6  # of a frame


def deck_files(circuit: Circuit, drive: Drive, heading: Sequence[str] = ()) -> dict[str, str]:
    """The three files that `INCLUDES` names. `heading` becomes the core's opening comment."""
    drive.check(circuit)
    return {
        PARTS: _parts(circuit, drive) + "\n",
        CORE: "\n".join([comment(heading), *_core(circuit, drive)]) + "\n",
        STIMULUS: "\n".join(_stimulus(circuit, drive)) + "\n",
    }


def probe(circuit: Circuit, node: str) -> str:
    """What ngspice calls a node of the circuit."""
    return node if node in circuit.pins else f"xcore.{node}"


def state_probes(circuit: Circuit, chip: Chip) -> dict[int, str]:
    """The state's node in each memristor that is known to have one."""
    if isinstance(circuit.device, Subcircuit):
        return {}
    names = enumerate(circuit.memristors)
    return {index: f"xcore.x{name}.state" for index, name in names if index not in chip.stuck}


def supply_probes(circuit: Circuit) -> list[tuple[str, str]]:
    """The node and the branch current of each source that powers the circuit."""
    probes = [(name, f"b{name}#branch") for name in circuit.inputs]
    if circuit.level == "transistor":
        return [*probes, ("vdd", "vdd#branch"), ("vss", "vss#branch")]
    stages = circuit.stages
    return probes + [(probe(circuit, s.name), f"b.xcore.x{s.name}.bout#branch") for s in stages]


def frame_source(node: str, values: Volts, frame_time: float, edge: float = EDGE) -> str:
    """A node that starts from 0 V and holds one value in each frame.

    ngspice searches a B source's table by bisection, and a V source's from its start.
    """
    before = np.concatenate([[0], values[:-1]])
    points = [(-1.0, 0.0)]
    for frame in np.flatnonzero(values != before).tolist():
        points += [(frame, before[frame]), (frame + edge, values[frame])]
    points.append((len(values) + 1, values[-1]))
    pairs = [f"{number(time * frame_time)},{number(value)}" for time, value in points]
    rows = (", ".join(pairs[start : start + 4]) for start in range(0, len(pairs), 4))
    return f"B{node} {node} 0 V = pwl(time,\n+ " + ",\n+ ".join(rows) + ")"


def device_subcircuit(device: Device, cycling: bool = False) -> str:
    """The text of `hw_memristor`. `cycling` adds pins that vary it from frame to frame."""
    return str(device) if isinstance(device, Subcircuit) else memristor_subcircuit(device, cycling)


def _parts(circuit: Circuit, drive: Drive) -> str:
    memristor = device_subcircuit(circuit.device, drive.chip.cycles is not None)
    amplifiers = TRANSISTOR_SUBCIRCUITS
    if circuit.level == "behavioural":
        amplifiers = behavioural_subcircuits(circuit.amplifiers, circuit.supply)
    real, simulated = drive.frame_time, drive.deck_frame(circuit)
    return (
        f"* A frame of {real:g} s takes {simulated:g} s here: memristors and behavioural poles are"
        f" sped up by this.\n.param hw_speedup={number(real / simulated)}\n\n"
        f"{memristor}\n\n{amplifiers}"
    )


def _core(circuit: Circuit, drive: Drive) -> Iterator[str]:
    yield card(".subckt", circuit.name, *circuit.pins)
    memristors = stages = 0
    factors = repeat(1.0) if drive.chip.resistors is None else iter(drive.chip.resistors)
    for element in circuit.elements:
        name = element.name
        match element:
            case Reference():
                yield f"V{name} {name} 0 {number(element.volts)}"
            case MemristorGate():
                yield "\n" + comment([f"{name} = {element.kind}({', '.join(element.inputs)})"])
                for source in element.inputs:
                    pins = (source, name) if element.kind == "max" else (name, source)
                    yield from _memristor(circuit, drive, memristors, pins)
                    memristors += 1
            case Averager():
                yield f"\n* {name} = a weighted mean"
                resistors = zip(element.inputs, element.resistors, strict=True)
                for place, (source, ohms) in enumerate(resistors, 1):
                    yield f"R{name}_{place} {source} {name} {number(ohms * next(factors))}"
            case AmplifierStage():
                yield from _stage(circuit, element, drive, stages)
                stages += 1
            case Switch():
                yield card(f"X{name}", *element.inputs, name, "hw_switch")
    yield ".ends"


def _memristor(circuit: Circuit, drive: Drive, index: int, pins: Sequence[str]) -> Iterator[str]:
    chip, name = drive.chip, circuit.memristors[index]
    values = {key: column[index] for key, column in chip.coefficients.items()}
    factors = []
    if chip.cycles is not None:
        factors = [f"{name}_scale", f"{name}_pace"]
        for node, column in zip(factors, np.log(chip.cycles[:, index].T), strict=True):
            yield frame_source(node, column, drive.deck_frame(circuit), _AT_ONCE)
    if index in chip.stuck:
        assert not isinstance(circuit.device, Subcircuit)
        ohms = number(
            (circuit.device.coefficients | values)["r_on" if chip.stuck[index] else "r_off"]
        )
        scale = f" / exp(v({factors[0]}))" if factors else ""
        yield f"B{name} {' '.join(pins)} I = v({','.join(pins)}) / {ohms}{scale}"
    else:
        yield card(f"X{name}", *pins, *factors, "hw_memristor", assignments(values))


def _stage(circuit: Circuit, stage: AmplifierStage, drive: Drive, index: int) -> Iterator[str]:
    name, (first, *rest), offsets = stage.name, stage.inputs, drive.chip.offsets
    if offsets is not None and offsets[:, index].any():
        yield frame_source(f"{name}_offset", offsets[:, index], drive.deck_frame(circuit), _AT_ONCE)
        yield f"E{name}_offset {name}_in {first} {name}_offset 0 1"
        first = f"{name}_in"
    yield card(f"X{name}", first, *rest, name, f"hw_{stage.kind}")


def _stimulus(circuit: Circuit, drive: Drive) -> Iterator[str]:
    frame = drive.deck_frame(circuit)
    yield comment([f"{len(drive)} frames of {frame:g} s, each read at its end."])
    yield card("Xcore", *circuit.pins, circuit.name)
    if circuit.level == "transistor":
        yield "* The supplies rise with the first frame, since the run starts from 0 V everywhere."
        for rail, volts in (("vdd", circuit.supply), ("vss", -circuit.supply)):
            yield f"V{rail[1:]} {rail} 0 pwl(0 0 {number(frame * EDGE)} {number(volts)})"
    for name, column in zip(circuit.inputs, drive.inputs.T, strict=True):
        yield frame_source(name, column, frame)
    yield "* The corners of this source make ngspice step onto each edge of the inputs."
    edge = frame * EDGE
    yield card("Vframe frame 0 pulse(0 1 0", *map(number, (edge, edge, edge, frame))) + ")"
    yield card(".options method=gear", assignments(_tolerances(circuit, drive)))
    yield card(".tran", *map(number, (frame, frame * len(drive), 0, frame / _LEAST_STEPS)), "uic")


def _tolerances(circuit: Circuit, drive: Drive) -> dict[str, float]:
    tolerances = {"trtol": 1, "reltol": _TOLERANCE * drive.slack(circuit)}
    if isinstance(circuit.device, Subcircuit):
        # Textbook states decay to 0 V, where a tighter tolerance ends in "timestep too small".
        tolerances = {"trtol": 7, "reltol": 1e-4}
    return tolerances | ({"abstol": 1e-9} if circuit.level == "transistor" else {})
