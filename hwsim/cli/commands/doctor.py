"""`hwsim doctor`."""

from gen.command_line import Json, report
from hwsim.cli.terminal import table


def doctor(as_json: Json = False) -> None:
    """Show which programs are here, and how to get the rest."""
    from hwsim.programs import PROGRAMS, VERILATOR
    from software_ref.data.corpus import ESL, TIMIT_SAMPLE

    programs, rows = {}, []
    for program in PROGRAMS:
        version = program.version()
        install = None if version else program.install_line
        programs[program.command] = {"path": program.path, "version": version, "install": install}
        advice = f"; install it with: {install}" if install else ""
        if program is VERILATOR and version:
            advice = f"; {program.path}, {VERILATOR.role}"
            programs[program.command]["role"] = VERILATOR.role
        rows.append((program.command, version or "missing", program.purpose + advice))
    data = {}
    for corpus in (ESL, TIMIT_SAMPLE):
        path = corpus.placed() or (corpus.cached if corpus.cached.is_file() else None)
        data[corpus.name] = path
        where = str(path or "downloaded on first use")
        rows.append((corpus.name, "found" if path else "absent", where))
    report(as_json, {"programs": programs, "data": data}, table(rows))
