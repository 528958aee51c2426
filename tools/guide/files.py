"""The files of a guide that is being made, and how they are named.

A name under data/ comes from a hash of the content, so a copy of such a file is never out of date.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec

_Pieces = Sequence[bytes | Path]


def short_hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]


class Files(Mapping[str, bytes]):
    """From each path in the site to its content. Pictures and sound stay on disk until they are asked for."""

    def __init__(self) -> None:
        self._pieces: dict[str, _Pieces] = {}
        self.groups: dict[str, tuple[str, int]] = {}
        """By a name such as cards/en: the hash that names its parts, and how many there are."""

    def __getitem__(self, path: str) -> bytes:
        return b"".join(each.read_bytes() if isinstance(each, Path) else each for each in self._pieces[path])

    def __iter__(self) -> Iterator[str]:
        return iter(self._pieces)

    def __len__(self) -> int:
        return len(self._pieces)

    def __contains__(self, path: object) -> bool:
        return path in self._pieces

    def size(self, paths: Iterable[str]) -> int:
        return sum(_size(piece) for path in paths for piece in self._pieces[path])

    def put(self, path: str, *pieces: bytes | Path) -> str:
        self._pieces[path] = pieces
        return path

    def add(self, content: bytes, suffix: str) -> str:
        return self.put(f"data/{short_hash(content)}{suffix}", content)

    def add_group(self, name: str, parts: Sequence[_Pieces], suffix: str = ".json") -> None:
        """All its parts share one hash, so that the page need not list thousands."""
        digest = short_hash(" ".join(map(hash_of_pieces, parts)).encode())
        self.groups[name] = digest, len(parts)
        for place, pieces in enumerate(parts):
            self.put(f"data/{digest}-{place}{suffix}", *pieces)

    def add_json(self, name: str, parts: Iterable[object]) -> None:
        self.add_group(name, [[msgspec.json.encode(part)] for part in parts])

    def paths(self, *names: str, suffix: str = ".json") -> list[str]:
        """The parts of these groups, in order. A group that the guide lacks has none."""
        groups = [self.groups[name] for name in names if name in self.groups]
        return [f"data/{digest}-{place}{suffix}" for digest, count in groups for place in range(count)]


def hash_of_pieces(pieces: _Pieces) -> str:
    """The name of a picture's file is a hash already, so the file is not read."""
    return short_hash(b"".join(each.name.encode() if isinstance(each, Path) else each for each in pieces))


def _size(piece: bytes | Path) -> int:
    return piece.stat().st_size if isinstance(piece, Path) else len(piece)
