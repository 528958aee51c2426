"""Finds the file that a catalogue's cell names, and never one outside the folders that staff gave.

A cell may hold a path from the catalogue, a path on another computer or a web address. So a file is known by
the end of its path: the one that shares the longest end with the cell is taken, down to the bare name.
Failing that, a name may lack its suffix, or spell it another way.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tools.tables.item_cells import MEDIA_SUFFIX, PICTURE_SUFFIX, first_file

_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://|www\.", re.IGNORECASE)
_ANCHORED = re.compile(r"[\\/]|[a-z]:", re.IGNORECASE)
# A catalogue may lie in Downloads, among private pictures. So only these folders by it are searched.
_USUAL_FOLDERS = re.compile(r"(picture|image|img|photo|object|upload|audio|media|bild|foto)(s|er)?")
_SITE_DATA = "_data"
"""Jekyll sites, such as CollectionBuilder's, keep their catalogue here, beside the folder of files."""
_OUTSIDE = "is outside the catalogue's folder"
_SAME_SUFFIX = {".jpeg": ".jpg", ".jfif": ".jpg", ".tiff": ".tif", ".heif": ".heic", ".aiff": ".aif"}

Parts = tuple[str, ...]


class UnusableFileError(Exception):
    """The message goes on from the file's name."""


class MissingFileError(UnusableFileError):
    """The file was not given."""


class _Match(NamedTuple):
    path: Path
    asked: Parts
    """The cell's path, folded."""
    shared: float
    """How many parts at the end agree. Infinite for a path that leads straight to the file."""


class SourceFolders:
    """Paths are read as Windows and macOS read them: either slash, any letter case, any form of an accent."""

    def __init__(self, catalogue_folder: Path, media_folder: Path | None = None) -> None:
        self._home = catalogue_folder.resolve()
        self._site = self._home.parent if self._home.name == _SITE_DATA else self._home
        self._media = media_folder and media_folder.resolve()
        self._roots = list(dict.fromkeys(filter(None, (self._media, self._home, self._site))))
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find_all(
        self, cells: Iterable[str], kind: re.Pattern[str] = PICTURE_SUFFIX
    ) -> dict[str, Path | UnusableFileError]:
        """Each cell's file, or why it has none. Of several, the first. `kind` has the suffixes to try."""
        found: dict[str, Path | UnusableFileError] = {}
        claims = defaultdict[Path, dict[str, _Match]](dict)
        for cell in dict.fromkeys(cells):
            try:
                match = self._find(first_file(cell), kind)
                found[cell], claims[match.path][cell] = match.path, match
            except UnusableFileError as error:
                found[cell] = error
            except OSError:
                found[cell] = UnusableFileError("may not be read")
        for path, matches in claims.items():
            for cell in _outbid(matches):
                found[cell] = MissingFileError(
                    f"was not found: the {path.name} that is there could be another's"
                )
        return found

    def unused(self, used: Iterable[Path]) -> list[str]:
        """The other pictures and recordings in the folder that staff named."""
        if not self._media:
            return []
        taken = {path.resolve() for path in used}
        paths = (path for path in _files_under(self._media) if MEDIA_SUFFIX.fullmatch(path.suffix))
        return sorted(
            path.relative_to(self._media).as_posix() for path in paths if path.resolve() not in taken
        )

    def _find(self, text: str, kind: re.Pattern[str]) -> _Match:
        if _WEB_ADDRESS.match(text):
            for spelling in _paths_in(text):
                if match := self._by_end(_parts(spelling)) or self._by_stem(_parts(spelling), kind):
                    return match
            raise MissingFileError(
                "is a web address, which is not fetched, and no file of its name was found"
            )
        parts, is_anchored = _parts(text), _ANCHORED.match(text)
        for root in self._roots:
            # A path from the top of the disk is followed only if it leads through this folder.
            above = _parts(str(root)) if is_anchored else ()
            leads_here = _folded_all(parts[: len(above)]) == _folded_all(above)
            if leads_here and (path := self._follow(root, parts[len(above) :])):
                return _Match(path, _folded_all(path.parts[len(root.parts) :]), float("inf"))
        if match := self._by_end(parts) or self._by_end(_parts(unquote(text))) or self._by_stem(parts, kind):
            return match
        if is_anchored or ".." in parts:
            raise MissingFileError(f"{_OUTSIDE}, and no copy of it was found")
        raise MissingFileError("was not found")

    def _follow(self, path: Path, parts: Parts) -> Path | None:
        for part in parts:
            names = [part] if part == ".." else self._listing(path).get(_folded(part), [])
            if len(names) > 1 and part not in names:
                raise UnusableFileError(f"could be {' or '.join(sorted(names))}. Spell it exactly")
            if not names or not (path := path / (part if part in names else names[0])).exists():
                return None
        return self._inside(path, is_linked=".." not in parts) if path.is_file() else None

    def _inside(self, path: Path, *, is_linked: bool = True) -> Path | None:
        """Resolving follows links, so this also stops one that points out of the folders."""
        real = path.resolve()
        if any(map(real.is_relative_to, self._roots)):
            return real
        if is_linked:
            raise UnusableFileError(f"is a link to a file that {_OUTSIDE}")
        return None

    def _by_end(self, parts: Parts) -> _Match | None:
        asked = _folded_all(parts)
        for length in range(len(asked), 0, -1):
            for index in self._indexes:
                if paths := index.get(asked[-length:]):
                    return self._only(paths, asked, length)
        return None

    def _by_stem(self, parts: Parts, kind: re.Pattern[str]) -> _Match | None:
        """`1990.10` is 1990.10.jpg, and `pen.jpg` is pen.jpeg. But `pen.png` is another picture."""
        if not parts:
            return None
        name = Path(_folded(parts[-1]))
        stem, suffix = name.stem, name.suffix
        if MEDIA_SUFFIX.fullmatch(suffix):
            usual = _SAME_SUFFIX.get(suffix, suffix)
            suffixes = [each for each in self._suffixes if _SAME_SUFFIX.get(each, each) == usual]
        else:
            stem, suffixes = stem + suffix, list(filter(kind.fullmatch, self._suffixes))
        matches = list(filter(None, (self._by_end((*parts[:-1], stem + each)) for each in suffixes)))
        best = [match for match in matches if match.shared == max(each.shared for each in matches)]
        if len(best) > 1:
            raise UnusableFileError(
                f"could be {' or '.join(each.path.name for each in best)}. Spell it exactly"
            )
        return best[0] if best else None

    @cached_property
    def _suffixes(self) -> list[str]:
        return sorted({Path(end[-1]).suffix for index in self._indexes for end in index if len(end) == 1})

    def _only(self, paths: list[Path], asked: Parts, length: int) -> _Match | None:
        # A loose front.jpg is likelier to be 2/front.jpg than 1/front.jpg is.
        loose = [path for path in paths if path.parents[length - 1] in self._roots]
        if len(paths := loose[:1] or paths) > 1:
            names = [Path(*path.parts[-length - 1 :]).as_posix() for path in sorted(paths)[:3]]
            raise UnusableFileError(f"could be {' or '.join(names)}. Give its folder too")
        real = self._inside(paths[0])
        return _Match(real, asked, length) if real else None

    @cached_property
    def _indexes(self) -> list[dict[Parts, list[Path]]]:
        """Files by each end of their path: those in the named folder, and those by the catalogue."""
        near: list[tuple[Path, Path]] = []
        for root in dict.fromkeys((self._home, self._site)):
            for folded, names in self._listing(root).items():
                for path in (root / name for name in names):
                    if path.is_file():
                        near.append((root, path))
                    elif _USUAL_FOLDERS.fullmatch(folded):
                        near += [(root, file) for file in _files_under(path)]
        named = [(self._media, file) for file in _files_under(self._media)] if self._media else []
        return [_by_ends(named), _by_ends(near)]

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            names = defaultdict(list)
            for path in folder.iterdir() if folder.is_dir() else ():
                names[_folded(path.name)].append(path.name)
            self._listings[folder] = names
        return self._listings[folder]


def _outbid(matches: dict[str, _Match]) -> list[str]:
    """Of cells that lead to one file, those that may mean another: 1/front.jpg is not 2/front.jpg."""
    best = max(match.shared for match in matches.values())
    leaders = {match.asked for match in matches.values() if match.shared == best}
    longest = max(leaders, key=len)

    def agrees(asked: Parts) -> bool:
        return all(one == other for one, other in zip(reversed(asked), reversed(longest), strict=False))

    is_settled = all(map(agrees, leaders))
    return [
        cell
        for cell, match in matches.items()
        if match.shared != float("inf") and not (is_settled and agrees(match.asked))
    ]


def file_name(cell: str) -> str:
    """The last part of the cell's first path, which stays the same when staff move their folders."""
    parts = _parts(first_file(cell)) if cell else ()
    return _folded(parts[-1]) if parts else ""


def _paths_in(address: str) -> list[str]:
    """What a downloaded copy may be called: as in the address's path, or else in its query."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return []
    in_query = [unquote(pair.partition("=")[2]) for pair in parts.query.split("&")]
    return [unquote(parts.path), parts.path, *filter(MEDIA_SUFFIX.search, in_query)]


def _by_ends(files: Iterable[tuple[Path, Path]]) -> dict[Parts, list[Path]]:
    index = defaultdict(list)
    for root, path in files:
        parts = _folded_all(path.parts[len(root.parts) :])
        for start in range(len(parts)):
            index[parts[start:]].append(path)
    return index


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


def _parts(path: str) -> Parts:
    """Without its drive."""
    return tuple(part for part in re.split(r"^[a-zA-Z]:|[\\/]", path) if part not in ("", "."))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _folded_all(parts: Parts) -> Parts:
    return tuple(map(_folded, parts))
