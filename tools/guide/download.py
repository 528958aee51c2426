"""What a phone downloads unasked, and in which order. It is the same for everybody with one language.

static/copy.js does the downloading. Large pictures and sound are never part of it.
"""

from collections.abc import Sequence
from enum import StrEnum, auto
from itertools import chain
from typing import NamedTuple

import msgspec

from reader.screens.languages import Language
from tools.guide import pictures
from tools.guide.files import Files

MOST_UNASKED_BYTES = 10_000_000
_LEFT_FOR_TAPS = 0.1
"""If a guide does not fit, taps fetch the rest. This share of the limit is left for the first of them."""


class Kept(StrEnum):
    """What works offline once the download is done."""

    EVERYTHING = auto()
    TEXT = auto()
    """All texts, but not all pictures."""
    NOTHING = auto()
    """Not even all texts."""


class Download(NamedTuple):
    """Paths, in the order in which they are fetched."""

    texts: list[str]
    thumbnails: list[str]
    pictures: list[str]
    other_languages: list[str]


class Downloads:
    def __init__(self, files: Files, languages: list[Language], media: list[str], bundles: list[str]) -> None:
        """`media` is the paths of the pictures that count as texts, since everybody sees them."""
        self._files, self._languages, self._media, self._bundles = files, languages, media, bundles

    def add(self, edition: str, language: Language, page: str, spent: int) -> tuple[Kept, int]:
        """Adds the file that gives a phone its page and its download.

        `spent` is what the phone has fetched before that. Gives what then works offline, and all the bytes.
        """
        files, own = self._files, dict.fromkeys(self._texts(language))
        others = dict.fromkeys(
            path for each in self._languages for path in self._texts(each) if path not in own
        )
        thumbnails = files.paths("thumbnails", suffix=pictures.SUFFIX)
        wanted = Download([*own], thumbnails, [*dict.fromkeys(self._bundles)], [*others])

        def encoded(download: Download, kept: Kept) -> bytes:
            return msgspec.json.encode({"page": page, "kept": kept, **download._asdict()})

        spent += max((files.size([path]) for path in files.paths(f"taps/{language.content}")), default=0)
        download, kept = _cut_to_fit(files, wanted, spent + len(encoded(wanted, Kept.EVERYTHING)))
        path = files.put(f"data/{edition}-{language.code}.json", encoded(download, kept))
        return kept, spent + files.size([path, *chain(*download)])

    def _texts(self, language: Language) -> list[str]:
        # Cards come before rows, so a tap that finds its row on the phone needs nothing more for its list.
        for_lists = self._files.paths(f"words/{language.code}", f"cards/{language.content}", "rows", "plans")
        return [*for_lists, *self._media, *self._files.paths("names", f"stories/{language.content}")]


def _cut_to_fit(files: Files, wanted: Download, spent: int) -> tuple[Download, Kept]:
    room = MOST_UNASKED_BYTES - spent
    texts, thumbnails, pictures = (files.size(paths) for paths in wanted[:3])
    if texts + pictures > room:
        room -= int(MOST_UNASKED_BYTES * _LEFT_FOR_TAPS)
    elif texts + pictures + thumbnails > room:
        # Lists can show the screen-sized pictures, only later.
        wanted = wanted._replace(thumbnails=[])

    def fitting(paths: Sequence[str]) -> list[str]:
        nonlocal room
        return [path for path in paths if (room := room - files.size([path])) >= 0]

    download = Download(*map(fitting, wanted))
    if download.texts != wanted.texts:
        return download, Kept.NOTHING
    return download, Kept.EVERYTHING if download.pictures == wanted.pictures else Kept.TEXT
