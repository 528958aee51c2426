"""Which tags staff have put up. A reader goes by this where a tag has no password to prove itself with."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from tagformat.errors import TagtrailError

RECORDED_TAGS_FILE = "recorded-tags.json"
_VERSION = 1


class RecordedTag(NamedTuple):
    uid: str
    has_password: bool
    emulated: bool = False


RecordedTags = Mapping[int, tuple[RecordedTag, ...]]
"""By item number: its real tag, and its emulated one."""


class _File(msgspec.Struct):
    version: int
    tags: msgspec.Raw


def save_recorded_tags(folder: Path, tags: RecordedTags) -> None:
    write_atomically(folder / RECORDED_TAGS_FILE, msgspec.json.encode({"version": _VERSION, "tags": tags}))


def load_recorded_tags(folder: Path) -> RecordedTags:
    path = folder / RECORDED_TAGS_FILE
    if not path.exists():
        return {}
    try:
        file = msgspec.json.decode(path.read_bytes(), type=_File)
        require_known_version(file.version, _VERSION, path)
        return msgspec.json.decode(file.tags, type=dict[int, tuple[RecordedTag, ...]])
    except msgspec.DecodeError as error:
        raise TagtrailError(f"{path} is damaged. Delete it, and do a staff round or join again.") from error
