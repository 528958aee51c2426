"""A folder's snapshot as a backup file, and other devices' snapshots taken into it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reader.storage import envelope
from reader.storage.backup import KIND, Backup, for_venue, load_backup, require_no_newer_items, save_backup
from reader.storage.folder import require_not_a_venues_file
from reader.storage.kept_backups import Source, keep_backup
from reader.storage.snapshot import SavedSnapshot
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tools.latest_counts import has_visits, latest_known


class Merged(NamedTuple):
    emulated: bool
    newer: list[int]
    """The items of which the files knew more than the folder did."""
    known: Backup
    kept: Path | None
    """Where the result is filed under today's date, unless nothing was new."""


def export_snapshot(folder: Path, out: Path, *, emulated: bool | None = None) -> Backup:
    """Of the real tags, if the folder knows of a visit to one and `emulated` does not choose."""
    venue = Venue.load(folder)
    backup = SavedSnapshot(folder, venue, emulated=bool(emulated)).backup()
    if emulated is None and not has_visits(backup):
        other = SavedSnapshot(folder, venue, emulated=True).backup()
        backup = other if has_visits(other) else backup
    if envelope.holds_one(out, KIND):
        require_not_a_venues_file(out)
        old = load_backup(out)
        if (old.venue.id, old.emulated) != (venue.id, backup.emulated) or _knows_more(old, backup):
            raise TagtrailError(f"{out} holds counts that this snapshot lacks. Choose another name.")
    save_backup(out, backup)
    return backup


def merge_snapshots(folder: Path, files: Sequence[Path]) -> Merged:
    """Takes all of the files or, if one does not belong, none."""
    venue = Venue.load(folder)
    backups = [for_venue(load_backup(path), venue, path) for path in files]
    for path, backup in zip(files, backups, strict=True):
        require_no_newer_items(backup, venue, path)
    kinds = {backup.emulated for backup in backups if backup.known}
    if len(kinds) > 1:
        names = ", ".join(str(path) for path, one in zip(files, backups, strict=True) if one.emulated)
        raise TagtrailError(f"Real and emulated tags are merged apart. These are of emulated tags: {names}.")
    emulated = True in kinds
    newer = SavedSnapshot(folder, venue, emulated=emulated).merge(*backups)
    known = latest_known(folder, venue, emulated=emulated)
    return Merged(emulated, sorted(newer), known, keep_backup(folder, known, Source.MERGE) if newer else None)


def _knows_more(old: Backup, new: Backup) -> bool:
    return any(
        record.lifetime_visits > (new.lifetime_visits(item) or 0) for item, record in old.known.items()
    )
