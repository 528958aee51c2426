"""The backups and merges that a venue keeps in its folder, by date. None is ever changed or removed.

Their names tell them apart, as in `backups/real/2027-01-31T174502Z-1-round.backup`, so listing them
opens none. The number orders those that were made within one second.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from reader.storage.backup import Backup, encode_backup, load_backup
from reader.storage.envelope import StaffFileError
from reader.storage.files import write_atomically

BACKUPS_FOLDER = "backups"
_DATE = "%Y-%m-%dT%H%M%SZ"


class Source(StrEnum):
    ROUND = "round"
    MERGE = "merge"


_NAME = re.compile(rf"(.+Z)-(\d+)-({'|'.join(Source)})\.backup")


class KeptBackup(NamedTuple):
    made: datetime
    sequence: int
    source: Source
    path: Path

    def load(self) -> Backup:
        return load_backup(self.path)


def kept_backups(folder: Path, *, emulated: bool) -> list[KeptBackup]:
    """Oldest first."""
    found = []
    for path in _place(folder, emulated).glob("*.backup"):
        if name := _NAME.fullmatch(path.name):
            with suppress(ValueError):
                made = datetime.strptime(name[1], _DATE).replace(tzinfo=UTC)
                found.append(KeptBackup(made, int(name[2]), Source(name[3]), path))
    return sorted(found)


def latest_backup(folder: Path, *, emulated: bool, before: datetime | None = None) -> Backup | None:
    """The newest that is whole, of all or of those made before a moment."""
    for kept in reversed(kept_backups(folder, emulated=emulated)):
        if before is None or kept.made < before:
            with suppress(StaffFileError):
                return kept.load()
    return None


def keep_backup(folder: Path, backup: Backup, source: Source) -> Path:
    """File a backup under its date, unless it is there already."""
    data, made = encode_backup(backup), backup.made.astimezone(UTC).replace(microsecond=0)
    same_second = [kept for kept in kept_backups(folder, emulated=backup.emulated) if kept.made == made]
    for kept in same_second:
        if kept.path.read_bytes() == data:
            return kept.path
    sequence = max((kept.sequence for kept in same_second), default=0) + 1
    path = _place(folder, backup.emulated) / f"{made:{_DATE}}-{sequence}-{source}.backup"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)
    return path


def has_kept_name(path: Path) -> bool:
    """Whether it is named and placed as `keep_backup` does it."""
    return bool(_NAME.fullmatch(path.name)) and path.parent.parent.name == BACKUPS_FOLDER


def _place(folder: Path, emulated: bool) -> Path:
    return folder / BACKUPS_FOLDER / ("emulated" if emulated else "real")
