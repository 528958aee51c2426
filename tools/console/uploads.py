"""Files that staff drop on the page. Each stays inside its upload's own folder, whatever name it brings."""

import re
import shutil
from pathlib import Path, PurePosixPath
from threading import Lock
from typing import IO

from flask import request

from reader.app.server import BadRequestError
from tools.setup.media import MAX_FILE_MEGABYTES
from tools.tables.item_cells import MEDIA_SUFFIX

MOST_FILES, MOST_GIGABYTES = 100_000, 20
_DEEPEST, _LONGEST_NAME_BYTES = 20, 255
# What Windows would take for a drive, a folder, a device or another file's name.
_UNSAFE_NAME = re.compile(r"|.*[\\:\0-\x1f].*|.*[. ]|(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.I | re.S)
_TABLE_SUFFIXES = (".xlsx", ".csv", ".tsv", ".ods", ".xls", ".xlsb")
_CATALOGUE_NAME = re.compile(r"item|catalog|katalog|collection|object|product", re.IGNORECASE)


class Upload:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.received = folder / "received"
        self._sizes: dict[PurePosixPath, int] = {}
        self._drops: dict[PurePosixPath, int] = {}
        self._bytes = 0
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._sizes)

    def receive(self) -> None:
        """Keep the request's body, under the `path` in its query. `drop` numbers files that came together."""
        request.max_content_length = None
        if (size := request.content_length or 0) > MAX_FILE_MEGABYTES * 10**6:
            raise BadRequestError(f"It is over {MAX_FILE_MEGABYTES} MB.")
        request.max_content_length = size + 1
        self.add(request.args["path"], request.stream, size, request.args.get("drop", 0, int))

    def add(self, name: str, content: IO[bytes], size: int, drop: int = 0) -> None:
        parts = name.split("/")
        too_long = len(parts) > _DEEPEST or any(len(part.encode()) > _LONGEST_NAME_BYTES for part in parts)
        if too_long or any(map(_UNSAFE_NAME.fullmatch, parts)):
            raise BadRequestError("Its name, or its folder's, can't be used. Rename it.")
        relative, path = PurePosixPath(name), self.received.joinpath(*parts)
        with self._lock:
            grown = self._bytes + size - self._sizes.get(relative, 0)
            if grown > MOST_GIGABYTES * 10**9 or len(self) + (relative not in self._sizes) > MOST_FILES:
                raise BadRequestError(f"The limit is {MOST_FILES:,} files and {MOST_GIGABYTES} GB in all.")
            path.parent.mkdir(parents=True, exist_ok=True)
            # A preview may be reading the earlier file of this name.
            with (draft := self._folder / "arriving").open("wb") as file:
                shutil.copyfileobj(content, file)
            draft.replace(path)
            self._sizes[relative], self._drops[relative], self._bytes = size, drop, grown

    def paths(self) -> list[Path]:
        with self._lock:
            return [self.received / path for path in self._sizes]

    def path(self, name: str) -> Path:
        if PurePosixPath(name) not in self._sizes:
            raise BadRequestError("That file did not arrive. Choose it again.")
        return self.received / name

    def spreadsheets(self) -> dict[str, int]:
        """The files that could be the catalogue, the likeliest first, each with the number of its drop."""

        def likelihood(path: PurePosixPath) -> tuple[object, ...]:
            is_table, is_named_so = path.suffix.lower() in _TABLE_SUFFIXES, _CATALOGUE_NAME.search(path.stem)
            return -len(path.parts), drops[path], is_table, bool(is_named_so)

        with self._lock:
            drops = dict(self._drops)
        others = sorted(path for path in drops if not MEDIA_SUFFIX.fullmatch(path.suffix))
        # A file that was given by itself may be of any kind, so that staff hear what kind it is.
        found = [path for path in others if len(path.parts) == 1 or path.suffix.lower() in _TABLE_SUFFIXES]
        return {str(path): drops[path] for path in sorted(found, key=likelihood, reverse=True)}

    def discard(self) -> None:
        """It is then empty, and can be used again."""
        with self._lock:
            shutil.rmtree(self.received, ignore_errors=True)
            self._sizes, self._drops, self._bytes = {}, {}, 0
