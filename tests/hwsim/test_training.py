import csv
import json

import numpy as np
import pytest

from gen.stream.cost import estimate_cells
from gen.verilog import build_core
from hwsim.digital.synthesis import synthesise
from hwsim.training.shipped import train_shipped
from software_ref.catalogue import NETWORKS, load_model


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    lines = [",".join(f"bin{number}" for number in range(1, 17)) + ",label"]
    for row in range(240):
        values = random.normal(10, 1.5, 16)
        values[row % 2 * 8 :][:6] += 1.5
        lines.append(f"{','.join(map(str, values))},{['hum', 'hiss'][row % 2]}")
    (tmp_path / "table.csv").write_text("\n".join(lines))
    return "table.csv"


def test_the_command_meets_its_budget_and_writes_the_front(command, table, tmp_path):
    line = f"train {table} --model network --cells 30 --front front -o net.json --json"
    trained = json.loads(command("hwsim", *line.split()).stdout)
    core = build_core(load_model(tmp_path / "net.json"), arch="stream")
    assert synthesise(core).cells == trained["cells"] <= 30
    assert trained["validation_accuracy"] > 0.85

    rows = list(csv.DictReader((tmp_path / "front" / "front.csv").read_text().splitlines()))
    cells = [load_model(tmp_path / "front" / row["file"]).training.cells for row in rows]
    assert cells == sorted(cells) == [int(row["cells"]) for row in rows]
    assert cells[0] < trained["cells"]
    assert (tmp_path / "front" / "front.png").read_bytes().startswith(b"\x89PNG")


def test_a_budget_that_nothing_fits_says_what_would(command, table, tmp_path):
    ended = command("hwsim", "train", table, "--model", "network", "--cells", 5)
    assert ended.returncode == 2
    assert "no network fits in 5 cells: the smallest for these classes takes" in ended.stderr
    assert not (tmp_path / "build").exists()


@pytest.mark.parametrize("name", NETWORKS)
def test_shipped_networks_fit_their_budgets_at_100_mhz(name):
    model = load_model(name)
    result = synthesise(build_core(model, arch="stream"))
    assert result.cells <= model.training.budget
    assert result.fmax_mhz >= 100
    assert estimate_cells(model) == pytest.approx(result.cells, rel=0.12)


@pytest.mark.parametrize("name", NETWORKS)
def test_shipped_networks_are_what_their_commands_train(esl, name):
    assert train_shipped(name) == load_model(name)
