"""Each command's Python call, from the same files: `python -m ….calls NAME TIMES…`.

It leaves the call's clock, CPU and user seconds at each size in `calls.json`. One process runs
all sizes, so that the large one does not pay for imports that the usual one was spared.
"""

import json
import resource
import shutil
import sys
import time
from contextlib import chdir
from pathlib import Path

from benchmarks.commands.cases import CASES
from gen.spice import Chain, ChainDesign, build_circuit, emit_spice
from gen.verilog import core_for, emit_verilog
from hwsim.analog import listening
from hwsim.analog.sweep import ModelSubject, Sweep, run_sweep
from hwsim.analog.verification import verify_spice
from hwsim.digital.synthesis import synthesise
from hwsim.digital.verification import verify_rtl
from hwsim.labelling import predict
from hwsim.programs import PROGRAMS
from hwsim.proof import prove_core
from hwsim.report import write_report
from hwsim.training import train_for_cells
from software_ref.audio import Recording, write_features
from software_ref.catalogue import SHIPPED, load_model
from software_ref.chain.excerpt import Excerpt
from software_ref.conceptor.training import train_conceptor
from software_ref.data import load_data, load_data_for
from software_ref.data.synthetic import write_recordings
from software_ref.evaluation import evaluate
from software_ref.linear import parse_ranges, train_linear
from software_ref.plots.images import write_image
from software_ref.plots.prediction import plot_prediction
from software_ref.prediction import Labeller, label_table
from software_ref.quantile import train_pair
from software_ref.reproduction.conceptor import reproduce_conceptor
from software_ref.reproduction.quantile import reproduce_quantile

PAIR, OUT = ["dcl", "iy"], Path("out.csv")
REPEATED_UNDER = 1.5  # CPU seconds; so short a call is mostly first-use costs and noise
pair, five = load_model("dcl-iy"), load_model("phonemes5")


def scored(source, **options):
    return evaluate(five, load_data_for(five, source, **options))


def labelled(model, audio):
    Labeller(model, audio).write_labels(OUT, "csv")


def plotted():
    write_image(Path("out.png"), plot_prediction(Labeller(pair, "speech.wav"), None, None))
    labelled(pair, "speech.wav")


def net_core(arch):
    return core_for(load_model("net.json"), arch=arch)


def on_sentence(core):
    return verify_rtl(core, [Recording.open("sentence.wav")])


def swept(chips):
    plan = Sweep({"spread": "20%"}, chips)
    return run_sweep(ModelSubject(pair, load_data("esl")), plan, "swept")


def listened():
    model = load_model("tcl-ih-cochlea")
    excerpt = Excerpt.of(model, Recording.open("syllable.wav"))
    return listening.listen(Chain(build_circuit(model), ChainDesign()), excerpt)


CALLS = {
    "doctor": lambda n: [program.version() for program in PROGRAMS],
    "models": lambda n: [load_model(name) for name in SHIPPED],
    "make-recordings": lambda n: write_recordings("made", takes=n),
    "features": lambda n: write_features("speech.wav", OUT),
    "predict-audio": lambda n: Labeller(pair, "speech.wav").write_labels(OUT, "textgrid"),
    "predict-plot": lambda n: plotted(),
    "predict-flac": lambda n: labelled(pair, "stereo.flac"),
    "predict-conceptor": lambda n: labelled(load_model("words.json"), "speech.wav"),
    "predict-clips": lambda n: predict(five, "clips", OUT),
    "predict-table": lambda n: label_table(five, Path("table.csv"), OUT),
    "evaluate-table": lambda n: scored("table.csv"),
    "evaluate-array": lambda n: scored("table.npz"),
    "evaluate-audio": lambda n: scored("speech.wav", classes=five.classes),
    "evaluate-conceptor": lambda n: evaluate(load_model("words.json"), load_data("clips.csv")),
    "predict-detector": lambda n: predict(load_model("commands8"), "speech.wav", OUT),
    "train-z": lambda n: train_pair(load_data("table.npz"), PAIR, criterion="z"),
    "train-b": lambda n: train_pair(load_data("table.npz"), PAIR),
    "train-owa": lambda n: train_linear(
        load_data("table.npz"), PAIR, method="owa", ranges=parse_ranges("62-74,1")
    ),
    "train-network": lambda n: train_for_cells(load_data("table.npz"), PAIR, 60),
    "train-conceptor": lambda n: train_conceptor(load_data("clips")),
    "verilog-parallel": lambda n: emit_verilog(load_model("net.json"), "core"),
    "verilog-stream": lambda n: emit_verilog(load_model("net.json"), "core", arch="stream"),
    "spice": lambda n: emit_spice(load_model("net.json"), "decks"),
    "verify-parallel": lambda n: verify_rtl(core_for(pair), load_data("table.npz")),
    "verify-stream": lambda n: verify_rtl(core_for(pair, arch="stream"), load_data("table.npz")),
    "verify-pcm": lambda n: on_sentence(core_for(pair, takes="pcm")),
    "verify-conceptor": lambda n: on_sentence(core_for(load_model("words.json"))),
    "verify-spice": lambda n: verify_spice(build_circuit(pair), load_data("table.npz"), frames=n),
    "prove-parallel": lambda n: prove_core(net_core("parallel")),
    "prove-stream": lambda n: prove_core(net_core("stream")),
    "synth": lambda n: synthesise(net_core("stream")),
    "sweep": swept,
    "listen": lambda n: listened(),
    "report": lambda n: write_report("dcl-iy", "table.npz", "report.html"),
    "reproduce-quantile": lambda n: reproduce_quantile(Path("paper"), 6),
    "reproduce-conceptor": lambda n: reproduce_conceptor(Path("thesis"), "timit", 1),
}


def clocks():
    own, others = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    user = own.ru_utime + others.ru_utime
    return time.perf_counter(), user + own.ru_stime + others.ru_stime, user


def timed(name, count):
    shutil.rmtree("made", ignore_errors=True)
    before, result, after = clocks(), CALLS[name](count), clocks()
    for verdict in ("passed", "proved", "fits", "engines_agree"):
        assert getattr(result, verdict, True), result
    return [end - start for start, end in zip(before, after, strict=True)]


def steady(name, count):
    times = timed(name, count)
    return times if times[1] > REPEATED_UNDER else min(times, timed(name, count))


if __name__ == "__main__":
    name, results = sys.argv[1], []
    for times in map(int, sys.argv[2:]):
        with chdir(f"times{times}"):
            results.append(steady(name, CASES[name].count * times))
    Path("calls.json").write_text(json.dumps(results))
