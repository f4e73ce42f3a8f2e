"""Find a public corpus: in HWSIM_DATA, or else by a checksummed download into the cache."""

import os
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from software_ref.errors import InputError


@dataclass(frozen=True)
class Corpus:
    """Public data, with its address and its terms."""

    name: str
    url: str
    sha256: str
    file_names: tuple[str, ...]  # forms that HWSIM_DATA may hold, best first; last, the download's
    terms: str = ""

    @property
    def cached(self) -> Path:
        import pooch

        return Path(pooch.os_cache("hwsim"), self.name, self.file_names[-1])

    def placed(self) -> Path | None:
        """The user's own copy, if HWSIM_DATA holds one."""
        if root := os.environ.get("HWSIM_DATA"):
            paths = (Path(root, self.name, name) for name in self.file_names)
            return next((path for path in paths if path.exists()), None)
        return None

    def locate(self) -> Path:
        if placed := self.placed():
            return placed
        import pooch

        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(
                self.url,
                f"sha256:{self.sha256}",
                self.cached.name,
                self.cached.parent,
                downloader=pooch.HTTPDownloader(timeout=20),
            )
        except (OSError, ValueError) as error:
            reason = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
            root = os.environ.get("HWSIM_DATA")
            looked = f"it is not in HWSIM_DATA ({root}), and " if root else ""
            raise InputError(
                f"cannot get {self.name}: {looked}the download failed ({reason}). Fetch\n"
                f"  {self.url}\nand save it as {self.cached},\n"
                f"or as {self.name}/{self.cached.name} in the folder that HWSIM_DATA names"
            ) from error
        return self.cached

    def check(self, path: Path) -> None:
        import pooch

        if pooch.file_hash(path) != self.sha256:
            raise InputError(f"its checksum is wrong; fetch it again from {self.url}")

    def locate_folder(self) -> Path:
        """For a corpus of many files: the user's own folder, or the archive's, unpacked once."""
        placed, unpacked = self.placed(), self.cached.with_name("unpacked")
        if placed and placed.is_dir():
            return placed.parent
        if not unpacked.is_dir():
            archive = self.locate()
            try:
                self.check(archive)
                unpacked.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=unpacked.parent) as staging:
                    with zipfile.ZipFile(archive) as files:
                        files.extractall(Path(staging, "whole"))
                    Path(staging, "whole").rename(unpacked)
            except (OSError, InputError) as error:
                if not unpacked.is_dir():  # else another run has just unpacked it
                    raise InputError(
                        f"cannot unpack {archive}: {error}; unpack it in the folder that "
                        "HWSIM_DATA names, or set XDG_CACHE_HOME to a folder that can be written"
                    ) from error
        return unpacked


ESL = Corpus(
    "esl",
    "https://raw.githubusercontent.com/cran/ElemStatLearn/"
    "253e54016d004ac67879b594311651be3debbed4/data/phoneme.RData",
    "4dea961c4450d436210417f01c8d12fa94e3ab4506bdd5680e0e976e1be4285c",
    ("phoneme.csv", "phoneme.RData"),
    "TIMIT spectra from the R package ElemStatLearn, GPL 2 or later",
)

TIMIT_SAMPLE = Corpus(
    "timit-sample",
    "https://raw.githubusercontent.com/nltk/nltk_data/"
    "5f09e470fe339e1a119dd174ca284129a3c7a5bb/packages/corpora/timit.zip",
    "666c6650fb054001e2e1d9aa9b1889fc46629a0081ced7049686c2a598326668",
    ("train", "timit", "timit.zip"),
    "© 1993 Linguistic Data Consortium, CC BY-NC-SA: no commercial use",
)


def named(source: str | Path) -> Corpus | None:
    """The corpus that a DATA argument names, if it names one. A `Path` is always a file."""
    known = (each for each in (ESL, TIMIT_SAMPLE) if each.name == str(source).lower())
    return next(known, None) if isinstance(source, str) else None
