"""What each half of `timit-system` costs: two tables of docs/results.md."""

import numpy as np

from gen.verilog import core_for
from gen.verilog.playback import Playback
from hwsim.digital.data_playbacks import Playlist
from hwsim.digital.synthesis import synthesise
from hwsim.digital.verification import verify_rtl
from rtl.conceptor.core import sleeping_clocks
from software_ref.catalogue import load_model
from software_ref.data import load_data
from software_ref.system.model import recording_codes

PAUSE_FRAMES = 400  # 3 s


def with_pause(codes):
    """The sentence, and then its own first 75 ms over and over."""
    return np.vstack([codes, np.resize(codes[1:11], (PAUSE_FRAMES, codes.shape[1]))])


def sizes(model):
    print("| behind the front end | cells | block RAMs | DSPs | SPRAMs | MHz | real time needs |")
    print("|---|---|---|---|---|---|---|")
    halves = {"discriminants": model.gate.discriminant, "conceptors": model.conceptors}
    for name, part in (halves | {"both": model}).items():
        made = synthesise(core_for(part, name, takes="pcm"), "up5k")
        print(
            f"| {name} | {made.cells:,} | {made.block_rams} | {made.dsps} | {made.sprams} "
            f"| {made.fmax_mhz:.1f} | {made.real_time_mhz:.2f} MHz |",
            flush=True,
        )


def activity(model):
    """With codes offered on every clock, a core is never idle: the clocks of a run are its work."""
    sentences = [each for each in load_data("timit-sample").items if each.is_test]
    plain = [
        np.concatenate(list(recording_codes(model.conceptors, each.recording)))
        for each in sentences
    ]
    print("\n| input | core | awake | clocks a frame, simulated | counted |\n|---|---|---|---|---|")
    for heard, name, part, streams in (
        ("sentences", "conceptors", model.conceptors, plain),
        ("sentences", "both", model, plain),
        ("with 3 s pauses", "both", model, list(map(with_pause, plain))),
    ):
        core, frames = core_for(part, takes="codes"), sum(map(len, streams))
        result = verify_rtl(
            core, Playlist.of([Playback(heard, codes) for codes in streams], frames)
        )
        assert result.passed, result
        awake, counted = frames, frames * core.clocks
        if part is model:
            awake = sum(int(model.gate.awake(codes).sum()) for codes in streams)
            counted = awake * core.stages[-1].clocks + frames  # a clock for each verdict
            counted += (frames - awake) * sleeping_clocks(model.front_end.bins + 1)
        print(
            f"| {heard} | {name} | {awake / frames:.1%} | {result.clocks / frames:,.1f} "
            f"| {counted / frames:,.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    system = load_model("timit-system")
    sizes(system)
    activity(system)
