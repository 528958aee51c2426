"""The pictures and recordings that any edition has had, so that `check` can look for those left on a host.

The list stays in the venue's folder. On the host it would lead anybody to what was withdrawn.
"""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from reader.folder import MEDIA_FOLDER
from reader.media import MediaName, is_media_name
from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version

_FILE = "published.json"
_VERSION = 1


class _Record(msgspec.Struct):
    version: int
    names: list[MediaName] = []


def published_media(folder: Path) -> list[str]:
    """Their names. Those that were in an edition most lately come first."""
    try:
        record = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Record)
    except (FileNotFoundError, msgspec.DecodeError):
        return []
    require_known_version(record.version, _VERSION, folder / _FILE)
    return record.names


def record_media(folder: Path, paths: Iterable[str]) -> None:
    """`paths` are those of a guide's files."""
    names = [path.removeprefix(f"{MEDIA_FOLDER}/") for path in paths if path.startswith(f"{MEDIA_FOLDER}/")]
    known = published_media(folder)
    if (names := list(dict.fromkeys([*filter(is_media_name, names), *known]))) != known:
        write_atomically(folder / _FILE, msgspec.json.encode(_Record(_VERSION, names)))
