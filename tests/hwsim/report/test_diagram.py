import itertools
import re

import pytest

from gen.lowering import lower
from gen.netlist import Op
from hwsim.report.diagram import lay_out
from hwsim.report.sections.netlist import operations, outline
from software_ref.catalogue import load_model


def ends(path):
    x, y = map(float, re.match(r"M(\S+) ([\d.]+)", path).groups())
    end_x, end_y, onward = re.search(r" ([\d.]+) ([\d.]+)(?:H(\S+))?$", path).groups()
    return (x, y), (float(onward or end_x), float(end_y))


@pytest.mark.parametrize("name", ["aa-ao", "phonemes5"])
def test_following_the_drawn_wires_gives_back_the_netlist(name):
    netlist = lower(load_model(name))
    layout = lay_out(operations(netlist), 26)
    wires = [ends(path) for path, _ in layout.paths]
    comes_from = {end: start for start, end in wires}
    outlets = {(round(x + box.width, 1), round(y, 1)): box.name for box, x, y in layout.boxes}

    def source(point):
        return outlets[point] if point in outlets else source(comes_from[point])

    drawn = {
        box.name: {
            source(start)
            for start, (end_x, end_y) in wires
            if abs(end_x - x) < 0.1 and abs(end_y - y) < box.height / 2
        }
        for box, x, y in layout.boxes
    }
    for node in netlist.nodes:
        if node.op is not Op.CONSTANT:
            assert drawn[node.name] == {
                k for k in node.operands if netlist[k].op is not Op.CONSTANT
            }
    assert drawn["out class"] == {netlist.outputs["class"]}


def test_boxes_lie_apart_and_inside_the_picture():
    model = load_model("phonemes5")
    for boxes in (operations(lower(model)), outline(model)):
        layout = lay_out(boxes, 26)
        for box, x, y in layout.boxes:
            assert 0 <= x <= layout.width - box.width
            assert box.height / 2 <= y <= layout.height - box.height / 2
        for (one, x1, y1), (other, x2, y2) in itertools.combinations(layout.boxes, 2):
            assert x1 + one.width < x2 or abs(y1 - y2) > (one.height + other.height) / 2
