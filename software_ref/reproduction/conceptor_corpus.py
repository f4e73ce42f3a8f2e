"""The sentences of a TIMIT folder that the thesis's experiment runs on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from software_ref.conceptor.thesis.snippets import Snippets
from software_ref.conceptor.tracks import Track, read_tracks
from software_ref.data import TimitFilter, load_data
from software_ref.data.utterance import Utterance, class_names
from software_ref.errors import InputError
from software_ref.front_end import Mfcc

FRONT_END = Mfcc()
_THESIS_SPEAKERS = TimitFilter(dialects="dr1", sex="m")


class SnippetSplit(NamedTuple):
    """The snippets of the training speakers, and of the test speakers."""

    training: Snippets
    test: Snippets


@dataclass(frozen=True, eq=False)
class ThesisSentences:
    """The experiment's snippets, and how their speakers were chosen."""

    whole: SnippetSplit
    without_sa: SnippetSplit | None  # None if there is no sa1 or sa2, or too little else
    thesis_subset: bool
    split_seed: int | None


def load_corpus(source: str | Path, all_speakers: bool = False) -> ThesisSentences:
    """The men of DR1, as in the thesis, where the folder has them on both sides of its split."""
    if not (loaded := load_data(source)).has_sound:
        raise InputError(f"{source} is not a folder; give `timit-sample` or a folder of TIMIT")
    utterances, split_seed = loaded.recordings(), loaded.split_seed
    if foreign := [each.recording.path for each in utterances if each.sentence is None]:
        raise InputError(
            f"{foreign[0]} is not named as TIMIT's sentences are, such as DR1/MCPM0/SA1.WAV; "
            "give a folder of TIMIT, or for other audio run `hwsim train --model conceptor`"
        )
    men = [each for each in utterances if _THESIS_SPEAKERS.keeps(each.sentence, each.speaker)]
    thesis_subset = not all_speakers and split_seed is None and _has_speakers(men)
    chosen = men if thesis_subset else utterances
    classes = class_names(chosen)
    tracks = read_tracks(chosen, FRONT_END, classes)
    whole = _split(tracks, classes)
    if whole is None:
        raise InputError(
            f"{source} has too few speakers with labelled speech; the experiment needs at least "
            "two for training and one for testing, as in TIMIT's TRAIN and TEST folders"
        )
    own = [t for t in tracks if TimitFilter(sentences="si,sx").keeps(t.utterance.sentence, "")]
    without_sa = _split(own, classes) if len(own) < len(tracks) else None
    return ThesisSentences(whole, without_sa, thesis_subset, split_seed)


def _has_speakers(utterances: Sequence[Utterance]) -> bool:
    """Two for training, since contexts are learned with a speaker held out, and one for testing."""
    training = {each.speaker for each in utterances if not each.is_test}
    return len(training) > 1 and any(each.is_test for each in utterances)


def _split(tracks: Sequence[Track], classes: Sequence[str]) -> SnippetSplit | None:
    labelled = [track for track in tracks if (track.labels >= 0).sum() > 1]
    if not _has_speakers([track.utterance for track in labelled]):
        return None
    sides = ([t for t in labelled if t.utterance.is_test == side] for side in (False, True))
    return SnippetSplit(*(Snippets.of(side, classes) for side in sides))
