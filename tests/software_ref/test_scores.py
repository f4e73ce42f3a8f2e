import numpy as np
import pytest
from sklearn import metrics

from hwsim.cli.commands.evaluate import score_text
from software_ref.errors import InputError
from software_ref.scores import NO_CLIP, score


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.choice(4, 500, p=[0.7, 0.2, 0.05, 0.05])
    answers = np.where(random.random(500) < 0.6, truth, random.integers(4, size=500))
    scores = score(["h#", "b", "c", "d"], truth, answers)
    assert scores.confusion == metrics.confusion_matrix(truth, answers).tolist()
    assert scores.precision == pytest.approx(metrics.precision_score(truth, answers, average=None))
    assert scores.recall == pytest.approx(metrics.recall_score(truth, answers, average=None))
    assert scores.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(truth, answers)
    )
    assert scores.accuracy_without_silence == pytest.approx(np.mean((truth == answers)[truth > 0]))
    assert "majority_class" not in scores.facts()


def test_the_baseline_is_the_commonest_class_in_training_and_not_in_the_test():
    scores = score("abc", [0, 0, 0, 1], [0, 0, 0, 0], training=[1, 1, 0])
    assert (scores.majority_class, scores.majority_accuracy) == ("b", 0.25)
    assert (scores.precision, scores.recall) == ([0.75, None, None], [1, 0, None])
    assert scores.balanced_accuracy == 0.5


def test_clips_are_decided_by_vote_and_have_their_own_baseline():
    frames = ("ab", [0, 0, 0, 1, 1, 1], [1, 0, 0, 1, 0, 1])
    clips = [9, 9, 9, 4, 4, NO_CLIP]
    scores = score(*frames, clips=clips, training=[0, 0, 0, 1, 1], training_clips=[0, 0, 0, 1, 2])
    assert scores.clips.confusion == [[1, 0], [1, 0]]  # the tie in clip 4 goes to the first class
    assert (scores.majority_class, scores.clips.majority_class) == ("a", "b")
    assert scores.facts()["clips"]["count"] == 2
    assert score(*frames, clips=clips, clip_answers=[1, 0]).clips.errors == 0


@pytest.mark.parametrize(("truth", "answers"), [([], []), ([0], [0, 1]), ([0], [2]), ([-1], [0])])
def test_indices_that_do_not_fit_are_refused(truth, answers):
    with pytest.raises(InputError):
        score("ab", truth, answers)


def test_many_classes_are_printed_as_a_list_that_fits_a_terminal():
    truth = np.arange(610) % 61
    scores = score([f"p{n}" for n in range(61)], truth, truth // 2 * 2, training=truth)
    lines = score_text(scores, "test").splitlines()
    assert max(map(len, lines)) <= 100
    assert lines[5].split() == ["p1", "10", "0.0%", "-", "p0", "(10)"]
