"""Copies of pictures that are small enough for a phone to fetch them all.

Each is made when a guide first needs it, and is then kept beside its picture.
"""

import atexit
import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

from PIL import Image, ImageOps

from reader.media import copy_name, is_hashed_name, thumbnail_name
from reader.storage.files import drafting

MOST_SCREEN_BYTES, MOST_LIST_BYTES = 20_000, 2_500
_SCREEN_PIXELS, _LIST_PIXELS = 720, 128
_QUALITIES = (72, 55, 40)
"""Below the last, fewer pixels look better than coarser ones."""


def screen_copies(pictures: Iterable[Path]) -> dict[Path, Path]:
    """For each picture that can be read, one of about a screen's width, within `MOST_SCREEN_BYTES`."""
    return _copies(pictures, "screen", _screen_copy)


def list_copies(pictures: Iterable[Path]) -> dict[Path, Path]:
    """For each picture that can be read, a small square within `MOST_LIST_BYTES`."""
    return _copies(pictures, "list", _list_copy)


def _screen_copy(source: Path) -> bytes:
    with Image.open(source) as picture:
        scale = min(1, _SCREEN_PIXELS / max(picture.size))
        size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
        return _within(picture.resize(size), MOST_SCREEN_BYTES)


def _list_copy(source: Path) -> bytes:
    thumbnail = source.with_name(thumbnail_name(source.name))
    with Image.open(thumbnail if thumbnail.is_file() else source) as picture:
        side = min(_LIST_PIXELS, *picture.size)
        return _within(ImageOps.fit(picture, (side, side)), MOST_LIST_BYTES)


def _within(picture: Image.Image, most_bytes: int) -> bytes:
    """Gives up quality first, and then pixels."""
    for quality in _QUALITIES:
        # At the last quality a picture takes about two thirds of what it does at the first.
        if len(data := _encoded(picture, quality)) <= most_bytes or len(data) > 1.5 * most_bytes:
            break
    smaller = picture
    while len(data) > most_bytes:
        expected = len(data) * (1 if quality == _QUALITIES[-1] else 2 / 3)
        scale, quality = min(1, 0.97 * (most_bytes / expected) ** 0.5), _QUALITIES[-1]
        smaller = picture.resize((max(1, int(smaller.width * scale)), max(1, int(smaller.height * scale))))
        data = _encoded(smaller, quality)
    return data


def _encoded(picture: Image.Image, quality: int) -> bytes:
    data = io.BytesIO()
    picture.save(data, "WEBP", quality=quality, method=2)
    return data.getvalue()


def _copies(pictures: Iterable[Path], size: str, make: Callable[[Path], bytes]) -> dict[Path, Path]:
    def copy(source: Path) -> Path | None:
        beside = source.with_name(copy_name(source.name, size))
        if beside.is_file():
            return beside
        with suppress(OSError):
            for place in _places(source, beside, scratch):
                with suppress(OSError):
                    if not place.is_file():
                        with drafting(place, public=True) as draft:
                            draft.write_bytes(make(source))
                    return place
        return None

    sources, scratch = list(dict.fromkeys(pictures)), _scratch()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {source: made for source, made in zip(sources, pool.map(copy, sources), strict=True) if made}


def _places(source: Path, beside: Path, scratch: Path) -> Iterator[Path]:
    """Only a name that is a hash stands for one picture for good. A folder can also be read-only."""
    if is_hashed_name(source.name):
        yield beside
    yield scratch / f"{hashlib.sha256(source.read_bytes()).hexdigest()}-{beside.name}"


@cache
def _scratch() -> Path:
    """Lasts as long as the process."""
    folder = tempfile.mkdtemp(prefix="tagtrail-copies-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
