"""Brings the pictures and recordings that staff give into a venue's `media` folder."""

import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from reader.folder import MEDIA_FOLDER
from reader.media import HASH_DIGITS, LOGO_PIXELS, PICTURE_PIXELS, PICTURE_SUFFIX, PLAN_PIXELS, thumbnail_name
from reader.storage.files import drafting
from reader.venue import Venue
from tools.setup import recordings
from tools.setup.sources import UnusableFileError
from tools.setup.undo import UNDO_FOLDER

MAX_FILE_MEGABYTES = 500

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""


class Kind(StrEnum):
    """The first two are also fields of `Content`."""

    PICTURE = "picture"
    AUDIO = "audio"
    PLAN = "plan"
    LOGO = "logo"


class Source(NamedTuple):
    kind: Kind
    path: Path
    page: int = 1
    """Of a PDF."""


class MediaImport:
    """New files wait in a temporary folder, which lasts as long as this object, until `store` is called."""

    def __init__(self, existing: Path | None) -> None:
        """A file that the `existing` media folder has, or had until the last change, is used again."""
        self._waiting = Path(tempfile.mkdtemp(prefix="tagtrail-media-"))
        self._folders = [*([existing, existing.with_name(UNDO_FOLDER)] if existing else []), self._waiting]
        weakref.finalize(self, shutil.rmtree, self._waiting, ignore_errors=True)

    def add_all(self, sources: Iterable[Source], progress: Progress) -> dict[Source, str | UnusableFileError]:
        """For each, its name in the media folder, or why it can't be used."""

        def add(source: Source) -> str | UnusableFileError:
            try:
                return self._add(source)
            except UnusableFileError as error:
                return error
            except PermissionError:
                return UnusableFileError("may not be read")

        distinct, found = list(dict.fromkeys(sources)), dict[Source, str | UnusableFileError]()
        # Threads are enough, since the codecs let go of the interpreter while they work.
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for source, result in zip(distinct, pool.map(add, distinct), strict=True):
                found[source] = result
                progress(len(found), len(distinct))
        finally:
            pool.shutdown(cancel_futures=True)
        return found

    def path(self, name: str) -> Path | None:
        """Where a file is for now, so that a preview can show it."""
        return next((folder / name for folder in self._folders if (folder / name).is_file()), None)

    def store(self, folder: Path, venue: Venue) -> None:
        """Only what the venue uses. An earlier preview may have prepared more."""
        for name in venue.media():
            if not (wanted := folder / MEDIA_FOLDER / name).is_file() and (path := self.path(name)):
                wanted.parent.mkdir(exist_ok=True)
                with drafting(wanted, public=True) as draft:
                    shutil.copyfile(path, draft)

    def _add(self, source: Source) -> str:
        kind, path, page = source
        if path.stat().st_size > MAX_FILE_MEGABYTES * 1e6:
            raise UnusableFileError(f"is over {MAX_FILE_MEGABYTES} MB. Save a smaller copy")
        # One file gives different results as a picture and as a plan, so that is hashed too.
        digest = hashlib.sha256(f"{kind}{page if page != 1 else ''}".encode())
        if kind is Kind.AUDIO:
            sound, suffix = recordings.cleaned(path.read_bytes())
            digest.update(sound)
            if not self.path(name := digest.hexdigest()[:HASH_DIGITS] + suffix):
                (self._waiting / name).write_bytes(sound)
            return name
        with path.open("rb") as file:
            name = hashlib.file_digest(file, lambda: digest).hexdigest()[:HASH_DIGITS] + PICTURE_SUFFIX
        if not self.path(name) or (kind is Kind.PICTURE and not self.path(thumbnail_name(name))):
            for made, data in _prepared(source, name).items():
                (self._waiting / made).write_bytes(data)
        return name


def _prepared(source: Source, name: str) -> dict[str, bytes]:
    from tools.setup import pictures  # Its libraries are slow to load, and most changes need none.

    if source.kind is Kind.LOGO:
        logo = pictures.as_logo(pictures.prepare(source.path, LOGO_PIXELS, source.page))
        return {name: pictures.encode(logo, quality=90, effort=4)}
    if source.kind is Kind.PLAN:
        plan = pictures.on_ground(pictures.prepare(source.path, PLAN_PIXELS, source.page))
        return {name: pictures.encode(plan, effort=4)}
    picture = pictures.on_ground(pictures.prepare(source.path, PICTURE_PIXELS))
    return {
        name: pictures.encode(picture),
        thumbnail_name(name): pictures.encode(pictures.thumbnail(picture)),
    }
