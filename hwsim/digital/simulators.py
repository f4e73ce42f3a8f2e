"""Choose between Icarus Verilog, which starts at once, and Verilator, which runs far faster."""

from hwsim import programs
from software_ref.errors import InputError

SIMULATORS = ("icarus", "verilator")
_VERILATOR_BUILD_SECONDS = 12
_PATIENCE_SECONDS = 900


def choose_simulator(asked: str | None, icarus_seconds: float, waves: bool = False) -> str:
    """`icarus_seconds` is about how long the run would take on Icarus."""
    if asked not in (None, *SIMULATORS):
        raise InputError(f"there is no simulator {asked!r}; choose {' or '.join(SIMULATORS)}")
    if waves:
        if asked == "verilator" or (asked is None and icarus_seconds > _PATIENCE_SECONDS):
            raise InputError("waveforms come from short runs on Icarus; leave out --waves")
        asked = "icarus"
    long = icarus_seconds > _VERILATOR_BUILD_SECONDS
    wanted = asked == "verilator" or (asked is None and (long or not programs.IVERILOG.path))
    if wanted and programs.VERILATOR.can_simulate:
        return "verilator"
    advice = f"Verilator 5 or later, with make: {programs.VERILATOR.install_line}"
    if asked == "verilator":
        raise InputError(f"--simulator verilator needs {advice}")
    if asked is None and icarus_seconds > _PATIENCE_SECONDS:
        raise InputError(
            f"this run would take Icarus about {icarus_seconds / 60:.0f} minutes; "
            f"add --simulator icarus to wait for it, or install {advice}"
        )
    programs.IVERILOG.require()
    programs.VVP.require()
    return "icarus"
