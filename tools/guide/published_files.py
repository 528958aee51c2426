"""Files that any edition has had, so that `check` can look for those left on a host.

The list stays in the venue's folder. On the host it would lead anybody to what was withdrawn.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from reader.folder import MEDIA_FOLDER
from reader.media import is_media_name
from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version

_FILE = "published.json"
_VERSION = 1
# Texts come in many parts, which are uploaded and deleted together. So the first stands for them all.
_FIRST_PART = re.compile(r"data/[0-9a-f]+-0\.json")


class _Record(msgspec.Struct):
    version: int
    paths: list[str] = []


def published_files(folder: Path) -> list[str]:
    """Their paths in the guide. Those that were in an edition most lately come first."""
    try:
        record = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Record)
    except (FileNotFoundError, msgspec.DecodeError):
        return []
    require_known_version(record.version, _VERSION, folder / _FILE)
    return list(filter(is_worth_finding, record.paths))


def record_files(folder: Path, paths: Iterable[str]) -> None:
    known = published_files(folder)
    if (paths := list(dict.fromkeys([*filter(is_worth_finding, paths), *known]))) != known:
        write_atomically(folder / _FILE, msgspec.json.encode(_Record(_VERSION, paths)))


def is_worth_finding(path: str) -> bool:
    parent, _, name = path.partition("/")
    return is_media_name(name) if parent == MEDIA_FOLDER else bool(_FIRST_PART.fullmatch(path))
