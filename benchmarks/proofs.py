"""Print a table of every shipped model, proved in both architectures."""

import os

from gen.verilog import build_core
from hwsim.proof import prove_core
from software_ref.catalogue import QUANTILE_MODELS, load_model


def measured(name: str, arch: str) -> str:
    core = build_core(load_model(name), name, arch=arch)
    verilog = core.verilog
    started = sum(os.times()[:4])
    proof = prove_core(core, verilog=verilog)
    return f"{proof.verdict} | {proof.lemmas} | {sum(os.times()[:4]) - started:.1f}"


if __name__ == "__main__":
    print("| model | parallel | lemmas | CPU s | stream | lemmas | CPU s |")
    print("|---" * 7 + "|")
    for name in QUANTILE_MODELS:
        print(f"| `{name}` | {measured(name, 'parallel')} | {measured(name, 'stream')} |")
