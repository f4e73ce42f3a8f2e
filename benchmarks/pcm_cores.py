"""What each front end costs on the UP5K before a small pair, and how fast a corpus is verified."""

import os
import time

from gen.verilog import core_for
from hwsim.digital.synthesis import synthesise
from hwsim.digital.verification import verify_rtl
from software_ref.catalogue import load_model
from software_ref.coding import LOG_PERIODOGRAM_CODING
from software_ref.data import load_data
from software_ref.front_end import ConstantQ, EqualLoudness, LogPeriodogram, MelBands, Mfcc
from software_ref.quantile import Quantile, QuantilePair


def pair(front_end):
    """It reads five bins."""
    neurons = Quantile.max(6, 9), Quantile.bin(1)
    return QuantilePair(*neurons, 1.0, ("a", "b"), front_end, LOG_PERIODOGRAM_CODING)


MODELS = {
    "`dcl-iy`": load_model("dcl-iy"),
    "`mel-bands`": pair(MelBands()),
    "`mfcc`": pair(Mfcc()),
    "`equal-loudness`": pair(EqualLoudness()),
    "`log-periodogram` at 22,050 Hz": pair(LogPeriodogram.at_rate(22_050)),
    "`constant-q`": pair(ConstantQ()),
}

print("| core | cells | block RAMs | DSPs | SPRAMs | MHz | clocks a frame, at most | margin |")
print("|---|---|---|---|---|---|---|---|")
for name, model in MODELS.items():
    own = synthesise(core_for(model, takes="pcm"), "up5k")
    timing = f"{own.fmax_mhz:.0f} | {own.clocks_a_frame:,} | {own.margin:.0f}" if own.fits else "||"
    print(f"| {name} | {own.cells:,} | {own.block_rams} | {own.dsps} | {own.sprams} | {timing} |")

print("\n| core | frames | mismatches | clocks a frame | seconds | CPU seconds |")
print("|---|---|---|---|---|---|")
tests = [item.recording for item in load_data("timit-sample").items if item.is_test]
for name in ("`dcl-iy`", "`mel-bands`"):
    started, cpu = time.perf_counter(), sum(os.times()[:4])
    run = verify_rtl(core_for(MODELS[name], takes="pcm"), tests)
    assert run.failure is None, run.failure
    print(
        f"| {name} | {run.frames:,} | {run.mismatches} | {run.clocks / run.frames:,.0f} | "
        f"{time.perf_counter() - started:.0f} | {sum(os.times()[:4]) - cpu:.0f} |"
    )
