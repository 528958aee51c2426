"""Brings the pictures and audio that a catalogue names into a venue's `media` folder."""

import hashlib
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from reader.media import PICTURE_PIXELS, PICTURE_SUFFIX, PLAN_PIXELS, thumbnail_name
from reader.storage.files import drafting
from reader.venue import Venue
from tools.setup.sources import SourceFolder, UnusableFileError

MAX_FILE_MEGABYTES = 500
_HASH_DIGITS = 20
_HASHED_NAME = re.compile(rf"[0-9a-f]{{{_HASH_DIGITS}}}\.")
_MOST_AT_ONCE = 4
# How each kind of audio file begins.
_AUDIO_OPENINGS = {
    ".aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    ".mp3": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    ".m4a": rb"....ftyp(M4[AB] |mp4|iso|3gp|dash)",
    ".ogg": rb"OggS",
    ".wav": rb"RIFF....WAVE",
    ".flac": rb"fLaC",
}

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""


class Kind(StrEnum):
    """The first two are also fields of `Content`."""

    PICTURE = "picture"
    AUDIO = "audio"
    PLAN = "plan"


class Wanted(NamedTuple):
    kind: Kind
    cell: str


class MediaImport:
    """New files wait in a temporary folder, which lasts as long as this object, until `store` is called."""

    def __init__(self, existing: Path | None) -> None:
        """A file that the `existing` media folder has already is not prepared again."""
        self._existing = existing
        self._waiting = Path(tempfile.mkdtemp(prefix="tagtrail-media-"))
        weakref.finalize(self, shutil.rmtree, self._waiting, ignore_errors=True)

    def add_all(
        self, wanted: Iterable[Wanted], folder: Path, progress: Progress
    ) -> dict[Wanted, str | UnusableFileError]:
        """For each, its name in the media folder, or why it can't be used."""
        sources, distinct = SourceFolder(folder), list(dict.fromkeys(wanted))

        def add(one: Wanted) -> str | UnusableFileError:
            try:
                return self.add(one.kind, sources.find(one.cell))
            except UnusableFileError as error:
                return error
            except PermissionError:
                return UnusableFileError("may not be read")

        found: dict[Wanted, str | UnusableFileError] = {}
        with ThreadPoolExecutor(min(_MOST_AT_ONCE, os.cpu_count() or 1)) as pool:
            for one, result in zip(distinct, pool.map(add, distinct), strict=True):
                found[one] = result
                progress(len(found), len(distinct))
        return found

    def add(self, kind: Kind, source: Path) -> str:
        """The file's name in the media folder. May raise UnusableFileError."""
        if source.stat().st_size > MAX_FILE_MEGABYTES * 1e6:
            raise UnusableFileError(f"is over {MAX_FILE_MEGABYTES} MB. Save a smaller copy")
        with source.open("rb") as file:
            suffix = _audio_suffix(file.read(12)) if kind is Kind.AUDIO else PICTURE_SUFFIX
            file.seek(0)
            # The kind is hashed too, since one file gives different results as a picture and as a plan.
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(kind.encode()))
        name = digest.hexdigest()[:_HASH_DIGITS] + suffix
        if self.path(name) and (kind is not Kind.PICTURE or self.path(thumbnail_name(name))):
            return name
        if kind is Kind.AUDIO:
            shutil.copyfile(source, self._waiting / name)
            return name
        from tools.setup import pictures

        picture = pictures.prepare(source, PLAN_PIXELS if kind is Kind.PLAN else PICTURE_PIXELS)
        (self._waiting / name).write_bytes(pictures.encode(picture))
        if kind is Kind.PICTURE:
            (self._waiting / thumbnail_name(name)).write_bytes(pictures.encode(pictures.thumbnail(picture)))
        return name

    def path(self, name: str) -> Path | None:
        """Where a file is for now, so that a preview can show it."""
        places = (folder / name for folder in (self._waiting, self._existing) if folder)
        return next((place for place in places if place.is_file()), None)

    def store(self, media: Path, venue: Venue) -> None:
        """Only what the venue uses. An earlier preview may have prepared more."""
        used = venue.media()
        for path in (path for path in self._waiting.iterdir() if path.name in used):
            media.mkdir(exist_ok=True)
            with drafting(media / path.name, public=True) as draft:
                shutil.copyfile(path, draft)


def remove_unused(media: Path, venue: Venue) -> None:
    if media.is_dir():
        used = {name.partition(".")[0] for name in venue.media()}
        for path in media.iterdir():
            if path.name.partition(".")[0] not in used and _HASHED_NAME.match(path.name):
                path.unlink(missing_ok=True)


def _audio_suffix(opening: bytes) -> str:
    for suffix, pattern in _AUDIO_OPENINGS.items():
        if re.match(pattern, opening, re.DOTALL):
            return suffix
    raise UnusableFileError("is not MP3, M4A, AAC, Ogg, WAV or FLAC audio. Save it as one")
