"""Generated frames and samples reach every class, decision and threshold."""

import numpy as np
import pytest
from hypothesis import given

from gen.sample import covering_rows, covering_sample
from gen.stimulus import corner_frames, random_frames, threshold_frames
from gen.thresholds import standing
from gen.verilog import core_for
from hwsim.digital.verification import verify_rtl
from software_ref.catalogue import NETWORKS, load_model
from software_ref.coding import Coding
from software_ref.front_end import Table
from software_ref.network import (
    ArgMax,
    Branch,
    Decision,
    Network,
    Quantile,
    Sum,
    Term,
    Tree,
    Votes,
    network_of,
)
from tests.strategies import networks
from tests.thresholds import one_code_off


def wide(join, classes, count):
    """Sums so wide that chance never puts a score on its threshold."""
    decisions = tuple(
        Decision(
            (
                Term(3, Sum(1 + 3 * k, 12 + 3 * k)),
                Term(-2, Sum(70 - 2 * k, 87 - 2 * k)),
                Term(1, Quantile(90 + k, 96 + k, 3)),
            ),
            2000 + 37 * k,
        )
        for k in range(count)
    )
    return Network(decisions, join, tuple(classes), Table(120), Coding(12, 1.0, 0.0))


LETTERS = "abcdefghijklmnopq"
WIDE = {
    "argmax": wide(ArgMax(), "abcdef", 6),
    "votes": wide(Votes(tuple(map(Branch, "aaabbc", "bcdcdd"))), "abcd", 6),
    "deep tree": wide(Tree(tuple(map(Branch, LETTERS, [*range(1, 16), "q"]))), LETTERS, 16),
}


@pytest.mark.parametrize("name", ["dcl-iy", "aa-ao", "tcl-ih-cochlea", *NETWORKS, *WIDE])
def test_any_threshold_one_code_off_changes_the_class_of_a_corner(name):
    network = WIDE.get(name) or network_of(load_model(name))
    codes = corner_frames(network).codes
    right = network.integer_class(codes)
    assert all((each.integer_class(codes) != right).any() for each in one_code_off(network))


@pytest.mark.parametrize("arch", ["parallel", "stream"])
def test_verilog_with_a_threshold_one_code_off_fails_without_data(arch):
    network = wide(ArgMax(), "abc", 3)
    faulty = core_for(one_code_off(network)[3], arch=arch).verilog
    result = verify_rtl(core_for(network, arch=arch), frames=1, verilog=faulty)
    assert (result.passed, result.mismatches > 0) == (False, True)


@given(networks())
def test_a_lead_and_its_settling_say_what_a_moved_threshold_would_do(network):
    codes = np.concatenate([random_frames(network, 50).codes, threshold_frames(network).codes])
    leads, settles, classes = standing(network, codes)
    for place, faulty in enumerate(one_code_off(network)):
        index, lead = divmod(place, 2)
        expected = settles[:, index] & (leads[:, index] == lead)
        np.testing.assert_array_equal(faulty.integer_class(codes) != classes, expected)


def outcomes(network, codes):
    leads, settles, classes = standing(network, codes)
    frames, decisions = np.nonzero(settles)
    return {*classes, *zip(decisions, leads[frames, decisions] > 0, strict=True)}


@pytest.mark.parametrize("name", WIDE)
def test_a_limit_too_low_is_raised_until_the_sample_shows_all_that_the_data_does(name):
    network = WIDE[name]
    codes = random_frames(network, 2000).codes
    codes = codes[np.argsort(network.integer_class(codes), kind="stable")]
    few, hundred = (covering_rows(network, codes, limit) for limit in (1, 100))
    assert 1 < len(few) < len(hundred) == 100
    assert outcomes(network, codes[few]) == outcomes(network, codes)
    assert np.diff(hundred).max() < 30


@pytest.mark.parametrize("name", WIDE)
def test_what_the_data_lacks_is_made_up_and_counted_apart(name):
    network, silence = WIDE[name], np.zeros((5, 120), np.int64)
    sample = covering_sample(network, silence)
    assert (sample.given, sample.codes[:5].any(), sample.untested) == (5, False, [])
    assert len(outcomes(network, sample.codes)) == len(network.classes) + 2 * len(network.decisions)


def test_what_no_frame_can_show_is_named():
    never = Decision((Term(1, Sum(1, 2)),), 1000)
    network = Network((never,), Tree((Branch("a", "b"),)), ("a", "b"), Table(2), Coding(4, 1, 0))
    sample = covering_sample(network, np.zeros((1, 2), np.int64))
    assert sample.untested == ["class 'b'", "decision 0 firing"]
