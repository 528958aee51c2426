"""Which tags staff have put up. A reader goes by this where a tag has no password to prove itself with."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from reader.storage.files import write_atomically
from reader.storage.versions import require_known_version
from tagformat.chips import chip_named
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


def recorded_item(tags: RecordedTags, uid: str) -> int | None:
    return next((item for item, recorded in tags.items() if any(tag.uid == uid for tag in recorded)), None)


def save_recorded_tags(folder: Path, tags: RecordedTags) -> None:
    write_atomically(folder / RECORDED_TAGS_FILE, msgspec.json.encode({"version": _VERSION, "tags": tags}))


def load_recorded_tags(folder: Path) -> RecordedTags:
    path = folder / RECORDED_TAGS_FILE
    if not path.exists():
        return _from_registers(folder)
    try:
        file = msgspec.json.decode(path.read_bytes(), type=_File)
        require_known_version(file.version, _VERSION, path)
        return msgspec.json.decode(file.tags, type=dict[int, tuple[RecordedTag, ...]])
    except msgspec.DecodeError as error:
        raise TagtrailError(f"{path} is damaged. Delete it, and do a staff round or join again.") from error


def _from_registers(folder: Path) -> RecordedTags:
    """Release 0.1.0 kept the tags in the master folder's registers alone."""
    tags: dict[int, tuple[RecordedTag, ...]] = {}
    for name, emulated in (("register.sqlite", False), ("tags.sqlite", True)):
        for item, uid, chip, generation in _holders(folder / name) if (folder / "key").exists() else ():
            # That release gave a SLIX2 no password. A generation of -1 is a password that was never tried.
            is_open = generation is None or chip == "slix2" or not chip_named(chip).has_password
            if is_open or generation != -1:
                tags[item] = (*tags.get(item, ()), RecordedTag(uid, not is_open, emulated))
    return tags


def _holders(path: Path) -> list[tuple[int, str, str, int | None]]:
    """Empty while a round holds the register. Readers then go by the venue's settings."""
    if path.exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=0)) as database:
            return database.execute("SELECT item, uid, chip, generation FROM holders").fetchall()
    return []
