"""However a table was saved, `hwsim train` writes the same model file, byte for byte."""

import re

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from hwsim.cli import app


def each_line(text, change):
    return "".join(f"{change(number, line)}\n" for number, line in enumerate(text.splitlines()))


FORMS = {
    "semicolons and decimal commas": lambda text: re.sub(
        r"(?<=\d)\.(?=\d)", ",", text.replace(",", ";")
    ),
    "tabs": lambda text: text.replace(",", "\t"),
    "a byte-order mark": lambda text: f"\ufeff{text}",
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "empty rows": lambda text: text.replace("\n", "\n\n" + "," * text.split()[0].count(",") + "\n"),
    "a title": lambda text: f"Recorded in May, by Ann\n\n{text}",
    "another letter case": lambda text: each_line(text, lambda n, row: row if n else row.upper()),
    "an unnamed index": lambda text: each_line(text, lambda n, row: f"{n or ''},{row}"),
    "a named index": lambda text: each_line(text, lambda n, row: f"{n or 'row.names'},{row}"),
}


def all_at_once(text):
    for form in ("another letter case", "an unnamed index", "empty rows", "a title"):
        text = FORMS[form](text)
    for form in ("semicolons and decimal commas", "CRLF", "a byte-order mark"):
        text = FORMS[form](text)
    return text


def spectra(folder, random):
    """Each returns the table to save, its clean text, and the DATA that reads it."""
    rows = ["x.1,x.2,x.3,x.4,x.5,label,speaker"]
    for number in range(48):
        values = random.normal(size=5) + number % 2 * np.arange(5) / 2
        cells = [f"{value:.4f}" for value in values]
        rows.append(",".join([*cells, ("hum", "whine")[number % 2], f"s{number // 6}"]))
    return folder / "t.csv", rows, folder / "t.csv"


def clips(folder, random):
    rows = ["file,label,speaker"]
    for number in range(16):
        soundfile.write(folder / f"c{number}.wav", random.normal(0, 0.1, 400), 2000)
        rows.append(f"c{number}.wav,{('hum', 'whine')[number % 2]},s{number // 4}")
    return folder / "t.csv", rows, folder / "t.csv"


def timed_labels(folder, random):
    soundfile.write(folder / "t.wav", random.normal(0, 0.1, 8000), 2000)
    rows = [f"{n / 4:.2f},{n / 4 + 0.21:.2f},{('hum', 'whine')[n % 2]}" for n in range(16)]
    return folder / "t.csv", ["start,end,label", *rows], folder / "t.wav"


@pytest.mark.parametrize("kind", [spectra, clips, timed_labels])
def test_every_form_of_table_gives_the_same_model(tmp_path, kind):
    table, rows, data = kind(tmp_path, np.random.default_rng(0))
    clean, output = "\n".join(rows) + "\n", tmp_path / "out" / "model.json"

    def trained(text):
        table.write_bytes(text.encode())
        output.unlink(missing_ok=True)
        line = ["train", str(data), "--max-len", "3", "-o", str(output)]
        CliRunner().invoke(app, line, catch_exceptions=False)
        return output.read_bytes()

    expected = trained(clean)
    for name, form in (FORMS | {"all at once": all_at_once}).items():
        assert form(clean) != clean, name
        assert trained(form(clean)) == expected, name
    assert trained(clean.replace("hum", "whine", 2)) != expected
