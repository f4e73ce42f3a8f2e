"""Audio files as blocks of samples, each format by the library that reads it best."""

from pathlib import Path

from software_ref.audio.decoding.decoder import AudioDecoder
from software_ref.audio.decoding.layout import FileBytes, ogg_links, size_is_missing, starts_as_mpeg
from software_ref.audio.decoding.libsndfile import open_with_libsndfile
from software_ref.errors import InputError

__all__ = ["AudioDecoder", "open_decoder"]


def open_decoder(path: Path) -> AudioDecoder:
    """Read a file's header, whatever its suffix, and refuse one that disagrees with its size."""
    try:
        with path.open("rb") as file:
            content = FileBytes(file)
            if not content:
                raise InputError(f"{path} is empty: it has no bytes; copy or record it again")
            unsized = size_is_missing(path, content)
            for_ffmpeg = unsized or starts_as_mpeg(path, content)
            links = ogg_links(path, content)
    except OSError as error:
        raise InputError(
            f"cannot read {path} ({error.strerror or error}); name an audio file"
        ) from error
    if not for_ffmpeg and (decoder := open_with_libsndfile(path, links)):
        return decoder
    from software_ref.audio.decoding.ffmpeg import open_with_ffmpeg  # loads FFmpeg

    return open_with_ffmpeg(path, unsized)
