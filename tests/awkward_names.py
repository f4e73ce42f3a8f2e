"""Names that mean something to Verilog, SPICE, a shell, a spreadsheet, HTML or matplotlib."""

import csv

import numpy as np

from software_ref.coding import Coding
from software_ref.data import Spectra
from software_ref.front_end import Table
from software_ref.network import Branch, Decision, Network, Term, Tree
from software_ref.network.neurons import Quantile

AWKWARD_NAMES = [
    "two words",
    "two_words",
    "é ü",
    "鳥の声",
    "h#",
    "module",
    "logic",
    "*/ `define x /*",
    ".end",
    "a\n.end\nendmodule\\",
    "say \"a\", 'b'",
    "$(touch ran)`touch ran`",
    "=1+1",
    "-rf",
    "3rd",
    "</svg><script>document.title='ran'</script>",
    r"$\frac$ {{ 7 * 7 }}",
    "\x1b[31m[/b]",
    "x" * 120 + "a" + "x" * 120,
    "x" * 120 + "b" + "x" * 120,
]


def spectra_of(names):
    """Class k has a peak in bin k + 1, and the last bin is quiet. The bins have no hertz."""
    index = np.repeat(np.arange(len(names)), 8)
    values = np.random.default_rng(0).normal(4, 0.4, (len(index), len(names) + 1))
    values[np.arange(len(index)), index] += 6
    is_test = np.arange(len(index)) % 4 == 0
    return Spectra.from_arrays(values.round(2), np.array(names)[index], is_test=is_test)


def network_of(names):
    """It looks for each peak of `spectra_of` in turn."""
    last, quiet = len(names) - 1, Term(-1, Quantile.bin(len(names) + 1))
    decisions = [Decision((Term(1, Quantile.bin(k + 1)), quiet), 2) for k in range(last)]
    branches = [Branch(k + 1 if k + 1 < last else names[last], names[k]) for k in range(last)]
    front_end, coding = Table(len(names) + 1), Coding(4, 1.0, 0.0)
    return Network(tuple(decisions), Tree(tuple(branches)), tuple(names), front_end, coding)


def write_table(path, data):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["class", "split", *(f"x.{k + 1}" for k in range(data.front_end.bins))])
        for label, is_test, values in zip(data.labels, data.is_test, data.values, strict=True):
            writer.writerow([label, "test" if is_test else "train", *values])
