"""Input past a limit is refused at once: here, within 1.5 GB of address space and 10 s of CPU."""

import io
import os
import resource
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import soundfile

HEADER = "x.1,x.2,label\n"


def sparse(path, size, start=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def silent_wav(path, hours, rate):
    size = int(hours * 3600 * rate)
    form = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate, 1, 8)
    start = b"RIFF" + struct.pack("<I", size + 36) + b"WAVEfmt " + form
    sparse(path, size + 44, start + b"data" + struct.pack("<I", size))


def long_recording(folder, hours, rate):
    silent_wav(folder / "a.wav", hours, rate)
    (folder / "a.txt").write_text(f"0\t{hours * 1800}\ta\n{hours * 1800}\t{hours * 3600}\tb\n")


def large_labels(folder):
    silent_wav(folder / "a.wav", 0.001, 8000)
    sparse(folder / "a.txt", 2**31)


def many_folders(folder):
    for name in range(65):
        (folder / f"clips/{name}").mkdir(parents=True)
        soundfile.write(folder / f"clips/{name}/1.wav", np.zeros(9), 8000)


def inflating_archive(folder):
    header = io.BytesIO()
    shape = {"descr": "<f4", "fortran_order": False, "shape": (10**8, 256)}
    np.lib.format.write_array_header_1_0(header, shape)
    with zipfile.ZipFile(folder / "a.npz", "w") as archive:
        archive.writestr("values.npy", header.getvalue())


def table(text):
    return lambda folder: (folder / "t.csv").write_text(text())


CASES = {
    "table size": (
        lambda folder: sparse(folder / "t.csv", 2**31 + 1, HEADER.encode()),
        "train t.csv",
        "over the limit of 2,048 MB",
    ),
    "rows": (table(lambda: HEADER + "1,2,a\n" * 10_000_001), "train t.csv", "10,000,000 frames"),
    "bins": (
        table(lambda: "label," + ",".join(f"x.{n}" for n in range(20_000)) + "\na" + ",1" * 20_000),
        "train t.csv",
        "limit of 4097 bins",
    ),
    "classes": (
        table(lambda: HEADER + "".join(f"1,2,c{n}\n" for n in range(10_001))),
        "train t.csv",
        "10,001 classes",
    ),
    "name": (
        table(lambda: f"{HEADER}1,2,{'a' * 10**6}\n" + "1,2,b\n" * 9999),
        "train t.csv",
        "255",
    ),
    "network's classes": (many_folders, "train clips --model network", "limit of 64"),
    "array": (inflating_archive, "train a.npz", "over the limit of 8 GB"),
    "length": (lambda f: long_recording(f, 101, 1000), "predict dcl-iy a.wav", "100 hours"),
    "frames of audio": (lambda f: long_recording(f, 50, 16_000), "train a.wav", "8 GB in memory"),
    "labels": (large_labels, "train a.wav", "over the limit of 256 MB"),
    "range": (table(lambda: HEADER), "train t.csv --max-len 33", "1 to 32 bins"),
    "model": (lambda f: sparse(f / "m.json", 2**33), "evaluate m.json esl", "256 MB limit"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**29,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_at_once(case, tmp_path):
    write, line, message = CASES[case]
    write(tmp_path)
    ended = subprocess.run(
        [sys.executable, "-m", "hwsim", *line.split()],
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, ended.stderr[:7]) == (2, "error: "), ended.stderr
    assert message in ended.stderr
    assert not (tmp_path / "build").exists()
