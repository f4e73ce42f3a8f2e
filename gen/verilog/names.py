"""The name of a core's top module."""

import re

from software_ref.errors import InputError, option
from software_ref.model import Model
from software_ref.text.names import identifier

_LONGEST = 128  # it also names files
# The keywords of IEEE 1800-2017, which include Verilog's; those of Icarus; and the bench's modules.
_RESERVED = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class
clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign
default defparam design disable dist do edge else end endcase endchecker endclass endclocking
endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram
endproperty endsequence endspecify endtable endtask enum event eventually expect export extends
extern final first_match for force foreach forever fork forkjoin function generate genvar global
highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include
initial inout input inside instance int integer interconnect interface intersect join join_any
join_none large let liblist library local localparam logic longint macromodule matches medium
modport module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or
output package packed parameter pmos posedge primitive priority program property protected pull0
pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence
rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0
rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal
showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct
super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait wait_order
wand weak weak0 weak1 while wildcard wire with within wor xnor xor
bool wone wreal
hwsim_player hwsim_watcher
"""


def module_name(name: str) -> str:
    """A legal identifier. No Verilog keyword, and none of our nets, ends in `_core`."""
    return f"{identifier(name)}_core"


def top_name(model: Model, name: str | None, top: str | None) -> str:
    """`top` if it is given and legal; else an identifier made from `name`, or from the classes."""
    if top is None:
        return module_name(name or "-".join(model.classes))
    if not re.fullmatch(rf"[A-Za-z_][A-Za-z0-9_]{{0,{_LONGEST - 1}}}", top):
        raise InputError(
            f"{option('top')} must be a Verilog identifier: at most {_LONGEST} letters, digits and "
            f"underscores, with no digit first; got {top!r}"
        )
    if top in _RESERVED.split():
        raise InputError(f"{top!r} is a reserved word; try {option('top', f'{top}_core')}")
    return top
