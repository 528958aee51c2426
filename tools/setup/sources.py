"""Finds the file that a catalogue's cell names, and never one outside the catalogue's folder."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path, PureWindowsPath

_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://|www\.", re.IGNORECASE)
_BETWEEN_FILES = re.compile(r"[;|,\n]")
# A cell with a bare file name is also looked for in these.
_USUAL_FOLDERS = ("pictures", "images", "photos", "audio", "media")
_OUTSIDE = "is outside the catalogue's folder. Copy it there, and give its path from there"


class UnusableFileError(Exception):
    """The message goes on from the file's name."""


class SourceFolder:
    """Paths are read as Windows and macOS read them: either slash, any letter case, any form of an accent."""

    def __init__(self, folder: Path) -> None:
        self._root = folder.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._copied_from: dict[Path, PureWindowsPath] = {}

    def find(self, cell: str) -> Path:
        """The file. Of several in one cell, the first."""
        if _WEB_ADDRESS.match(cell):
            raise UnusableFileError("is a web address, and is not fetched. Put the file beside the catalogue")
        for text in (cell, _BETWEEN_FILES.split(cell)[0]):
            path, root = PureWindowsPath(text.strip().strip('"')), PureWindowsPath(self._root)
            path = path.relative_to(root) if path.is_relative_to(root) else path
            if found := self._copy_of(path) if path.anchor else self._search(path.parts):
                return found
        raise UnusableFileError("was not found in the catalogue's folder")

    def _copy_of(self, path: PureWindowsPath) -> Path:
        """Exports hold paths on other computers. The longest end of one that is in the folder is its copy."""
        found = next(filter(None, (self._search(path.parts[at:]) for at in range(1, len(path.parts)))), None)
        # Two paths that end alike, such as 1/front.jpg and 2/front.jpg, are not the same picture.
        if not found or self._copied_from.setdefault(found, path) != path:
            raise UnusableFileError(_OUTSIDE)
        return found

    def _search(self, parts: tuple[str, ...]) -> Path | None:
        starts = ((), *((name,) for name in _USUAL_FOLDERS if len(parts) == 1))
        return next(filter(None, (self._follow((*start, *parts)) for start in starts)), None)

    def _follow(self, parts: tuple[str, ...]) -> Path | None:
        path = self._root
        for part in parts:
            names = [part] if part == ".." else self._listing(path).get(_folded(part), [])
            if not names:
                return None
            if len(names) > 1 and part not in names:
                raise UnusableFileError(f"could be {' or '.join(sorted(names))}. Spell it exactly")
            step = path / (part if part in names else names[0])
            if not step.exists():
                return None
            # Resolving follows links, so this check also stops one that points out of the folder.
            if not (path := step.resolve()).is_relative_to(self._root):
                raise UnusableFileError(_OUTSIDE)
        return path if path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            names = defaultdict(list)
            for path in folder.iterdir() if folder.is_dir() else ():
                names[_folded(path.name)].append(path.name)
            self._listings[folder] = names
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
