import json
import re
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from myhdl import StopSimulation, block, delay, instance

from gen.verilog import core_for, emit_verilog
from hwsim import programs
from hwsim.digital import data_playbacks, simulators
from hwsim.digital.verification import verify_rtl
from rtl.axis import flag
from software_ref.audio.recording import Recording
from software_ref.catalogue import load_model
from software_ref.coding import Coding
from software_ref.errors import InputError
from software_ref.front_end import ConstantQ, EqualLoudness, LogPeriodogram, MelBands, Mfcc
from software_ref.model_file import save_model
from software_ref.quantile import Quantile, QuantilePair
from tests.hwsim.digital.small_cores import planted

SMALL = Mfcc(bins=4, filters=5, window_length=12, hop=7, fft_length=16)


def pair(front_end, coding=None):
    neurons = Quantile.bin(2), Quantile.bin(1)
    return QuantilePair(
        *neurons, 0.5, ("a", "b"), front_end, coding or Coding.spanning(-20.0, 30.0)
    )


@pytest.fixture(scope="module")
def core():
    return core_for(pair(SMALL), takes="pcm")


@pytest.fixture
def recording(tmp_path):
    sound = np.random.default_rng(0).normal(0, 0.1, 12 + 7 * 99)
    soundfile.write(tmp_path / "noise.wav", sound, 16_000)
    return Recording.open(tmp_path / "noise.wav")


@pytest.mark.parametrize(
    ("front_end", "coding"),
    [
        (SMALL, None),
        (MelBands(bins=9, window_length=15, hop=1, fft_length=16), Coding(16, 1e-3, -20)),
        (MelBands(bins=2, window_length=2, hop=300, fft_length=8), Coding(4, 9.0, 3)),
        (LogPeriodogram(bins=3, window_length=8, hop=8, full_scale=1), None),
        (LogPeriodogram(bins=2, window_length=4, hop=9), None),
        (LogPeriodogram(bins=5, window_length=11, hop=4), Coding(5, 0.01, 15)),
        (EqualLoudness.at_rate(1000), None),
        (ConstantQ(bins=3, rate=1000, window_length=20, hop=20, bins_per_octave=2), None),
    ],
    ids=str,
)
def test_every_stream_equals_the_reference_and_the_verilog_lints_clean(front_end, coding, lint):
    made = core_for(pair(front_end, coding), takes="pcm")
    result = verify_rtl(made, simulator="icarus")
    assert result.passed, result
    assert list(result.streams) == [stage.name for stage in made.stages]
    assert min(result.streams.values()) >= result.frames > 20
    assert lint(made.top, made.verilog) == ""
    assert made.verilog.isascii()


@pytest.mark.parametrize(
    ("stage", "pattern", "replacement", "run"),
    [
        ("frames", r"before_first <= 1'b1", "before_first <= 1'b0", ""),
        ("frames", r"\(surplus != MOST_SURPLUS\) && ", "", "back-pressure"),
        ("windowed", r"total <= 32768", "total <= 0", ""),
        ("spectrum", r"loudness\[1\] <= 1'b1", "loudness[0] <= 1'b1", "square|held"),
        ("spectrum", r"butterfly_carry <= phase\[WRITE_YR\]", "butterfly_carry <= 0", ""),
        ("spectrum", r"        angle <= 0;", "if ($time < 99 || !rst) angle <= 0;", "reset"),
        ("power", r"total <= \(total \+ mac_product\)", "total <= mac_product", ""),
        ("bands", r"\(doublings != TOP_SHARE_BIT\)", "(doublings[1:0] != 3)", ""),
        ("levels", r"zero <= .*", "zero <= 1'b0;", "silence"),
        ("cepstra", r"m_axis_tlast = \(row == LAST_ROW\)", "m_axis_tlast = (row == 2)", ""),
        ("codes", r"\(!m_axis_tready\)", "1'b0", "back-pressure"),
        ("classes", r"m_axis_tdata <= .*", "m_axis_tdata <= 1'bx;", ""),
    ],
)
def test_a_fault_planted_in_a_stage_is_laid_at_its_door(core, stage, pattern, replacement, run):
    result = verify_rtl(core, verilog=planted(core, stage, pattern, replacement))
    assert not result.passed
    assert result.first_mismatches[0].stream == stage
    assert any(re.search(run, found.run) for found in result.first_mismatches)


def test_a_core_that_gives_nothing_fails(core):
    dead = core.verilog.replace("(idle && (!surplus", "(1'b0 && (!surplus")
    result = verify_rtl(core, verilog=dead)
    assert (result.passed, result.frames) == (False, 0)
    assert str(result.first_mismatches[0]).count("frames, at frame 1, beat 1: no beat") == 1


@pytest.mark.parametrize(
    ("text", "failure"), [("initial #900 $finish;", "stopped"), ("wire wire;", "could not compile")]
)
def test_a_simulation_that_does_not_finish_fails(core, text, failure):
    result = verify_rtl(core, verilog=core.verilog.replace("endmodule", text + "endmodule", 1))
    assert not result.passed
    assert failure in result.failure


def test_recordings_without_a_frame_do_not_pass(core, tmp_path):
    soundfile.write(tmp_path / "short.wav", np.zeros(5), 16_000)
    result = verify_rtl(core, [Recording.open(tmp_path / "short.wav")])
    assert (result.passed, result.mismatches) == (False, 0)
    assert "nothing was compared" in result.failure


def test_long_recordings_are_cut_into_runs_that_hold_each_frame_once(
    core, recording, monkeypatch, tmp_path
):
    monkeypatch.setattr(data_playbacks, "RUN_FRAMES", 30)
    result = verify_rtl(core, [recording], output=tmp_path / "kept", waves=True)
    assert result.waveform.stat().st_size > 10_000
    assert (result.passed, result.frames) == (True, 100)
    assert core.clocks / 4 < result.clocks / result.frames <= core.clocks


def test_verilator_gives_the_verdict_that_icarus_gives(core, recording):
    rare = core.verilog.replace("zero <= (s_axis_tdata == 0)", "zero <= s_axis_tdata[7:0] == 0")
    icarus, verilator = (
        verify_rtl(core, [recording], verilog=rare, simulator=name)
        for name in simulators.SIMULATORS
    )
    assert 0 < verilator.mismatches < 30
    assert vars(verilator) == vars(icarus) | {"simulator": "verilator"}


def test_the_simulator_suits_the_run(monkeypatch):
    assert [simulators.choose_simulator(None, s) for s in (1, 100)] == ["icarus", "verilator"]
    monkeypatch.setattr(programs.Verilator, "can_simulate", False)
    assert simulators.choose_simulator(None, 100) == "icarus"
    assert simulators.choose_simulator("icarus", 6000) == "icarus"
    with pytest.raises(InputError, match=r"about 100 minutes; .* install Verilator 5"):
        simulators.choose_simulator(None, 6000)


def test_the_blocks_simulate_in_myhdl_too(core):
    samples = np.random.default_rng(0).integers(-3000, 3000, 19).tolist()
    stages, codes = core.stages[:-1], []
    links = [link.signals() for link in core.chain.links[:-1]]
    clk, rst = flag(), flag()

    @block
    def bench():
        @instance
        def drive():
            waiting, links[-1].tready.next = samples[:], True
            for clock in range(2 * core.clocks):
                rst.next, clk.next, links[0].tvalid.next = (
                    clock == 0,
                    False,
                    bool(clock and waiting),
                )
                links[0].tdata.next = waiting[0] if waiting else 0
                yield delay(1)
                if links[0].tvalid and links[0].tready:
                    waiting.pop(0)
                if links[-1].tvalid:
                    codes.append(int(links[-1].tdata))
                clk.next = True
                yield delay(1)
            raise StopSimulation

        pairs = zip(stages, links, links[1:], strict=False)
        return drive, [stage.block(clk, rst, source, result) for stage, source, result in pairs]

    simulation = bench()
    simulation.run_sim(quiet=1)
    simulation.quit_sim()
    assert codes == core.front_end.codes(samples).ravel().tolist()


def test_the_emitted_folder_is_the_same_each_time_and_checks_itself(command, tmp_path, recording):
    save_model(pair(SMALL), tmp_path / "m.json")
    emit_verilog(pair(SMALL), tmp_path / "here", "m", takes="pcm")
    assert command("gen.verilog", "--classifier", "m.json", "--input", "pcm").returncode == 0
    folder = tmp_path / "build" / "m"
    assert all(
        own.read_bytes() == (tmp_path / "here" / own.name).read_bytes() for own in folder.iterdir()
    )
    alone = subprocess.run([sys.executable, folder / "bench.py"], capture_output=True, text=True)
    assert (alone.returncode, alone.stdout[:5]) == (0, "PASS:")

    source = folder / "m_core.v"
    source.write_text(source.read_text().replace("total <= 32768", "total <= 0"))
    ended = command("hwsim", "verify", "m.json", recording.path, "--core", folder, "--json")
    facts = json.loads(ended.stdout)
    assert (ended.returncode, facts["frames"]) == (1, 100)
    assert facts["first_mismatches"][0]["stream"] == "windowed"


def test_an_edited_or_missing_table_fails(tmp_path):
    folder = tmp_path / "m"
    made = emit_verilog(pair(SMALL), folder, "m", takes="pcm")
    other = core_for(pair(SMALL), "n", takes="pcm")
    assert len(made.tables) == 7
    assert not set(made.tables) & set(other.tables)
    assert made.verilog.count("initial") == len(made.tables)
    bench = [sys.executable, folder / "bench.py"]

    table = folder / "m_core_spectrum_twiddle.hex"
    assert table.read_text().startswith("// One turn of a cosine")
    table.write_text(table.read_text().replace("4000 ", "3000 "))
    assert verify_rtl(made).first_mismatches[0].stream == "spectrum"
    assert subprocess.run(bench, cwd=tmp_path, capture_output=True).returncode == 1

    table.unlink()
    with pytest.raises(InputError, match=rf"cannot read .*{table.name}"):
        verify_rtl(made)
    assert subprocess.run(bench, cwd=tmp_path, capture_output=True).returncode == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("verify dcl-iy esl --input pcm", "is not audio"),
        ("verify dcl-iy --input pcm --arch parallel", "leave out --arch"),
        ("verify dcl-iy --core parallel --arch stream", "holds a parallel core; leave out --arch"),
        ("verify dcl-iy --core parallel --input pcm", "takes codes; leave out --input"),
        ("verify dcl-iy --core parallel --top mine", "name; leave out --top"),
    ],
)
def test_options_that_cannot_hold_are_refused(command, tmp_path, line, message):
    emit_verilog(load_model("dcl-iy"), tmp_path / "parallel")
    ended = command("hwsim", *line.split())
    assert ended.returncode == 2
    assert message in ended.stderr
