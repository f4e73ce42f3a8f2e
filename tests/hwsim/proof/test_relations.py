import numpy as np

from gen.verilog import build_core
from hwsim.proof import prove_core, solver
from hwsim.proof.relations import Relations
from software_ref.coding import Coding
from software_ref.front_end import Table
from software_ref.network import Branch, Decision, Network, Sum, Term, Tree

A, B, C = np.random.default_rng(0).integers(0, 256, (3, 200))


def test_the_shortest_relations_are_all_found():
    relations = Relations([A, B, C, 7 - A, 2 * A + 1, B - 4 * C, A + B + C])
    assert relations.shortest(0, [1, 2, 3, 4]) == [({3: 1, 0: 1}, 7), ({4: -1, 0: 2}, -1)]
    assert relations.shortest(5, [0, 1, 2]) == [({1: -1, 2: 4, 5: 1}, 0)]
    assert relations.shortest(6, [0, 1, 2]) == relations.shortest(6, []) == []
    assert list(relations.all())[-1] == ({0: -1, 1: -1, 2: -1, 6: 1}, 0)


def test_decisions_that_read_the_same_bins_are_proved_apart(monkeypatch):
    """Their scores add up to one another, and lemmas that said so would be too hard at a glance."""
    monkeypatch.setattr("hwsim.proof.lemmas.FOR_LEMMAS", solver.AT_A_GLANCE)
    monkeypatch.setattr("hwsim.proof.prover._Attempt._ask_outright", lambda *arguments: None)
    weights = np.random.default_rng(0).choice([-2, -1, 1, 2], (10, 8)).tolist()
    decisions = tuple(
        Decision(tuple(Term(w, Sum(2 * k + 1, 2 * k + 2)) for k, w in enumerate(row)), 0)
        for row in weights
    )
    join = Tree((*(Branch("a", k + 1) for k in range(9)), Branch("a", "b")))
    network = Network(decisions, join, ("a", "b"), Table(18), Coding(8, 1.0, 0.0))
    assert prove_core(build_core(network, arch="stream")).proved
