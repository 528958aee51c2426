"""The best that a folder knows of its tags without a walk round them, for the guide and the report."""

from pathlib import Path
from typing import NamedTuple

from reader.core.ranking.totals import Totals
from reader.snapshot import totals_of
from reader.storage.backup import Backup, load_backup
from reader.storage.snapshot import SavedSnapshot, Summary
from reader.venue import Venue
from tagformat.errors import TagtrailError


class Counts(NamedTuple):
    backup: Backup
    """Says whether they are of emulated tags."""
    totals: Totals


def latest_counts(folder: Path, venue: Venue, backup_path: Path | None = None) -> Counts:
    """Those of a backup, if one is named. Otherwise as `latest_known` chooses."""
    backup = load_backup(backup_path) if backup_path else latest_known(folder, venue)
    if backup.venue.id != venue.id:
        raise TagtrailError(f"{backup_path} is a backup of another venue.")
    known = {item: record for item, record in backup.known.items() if record.visits or record.phones}
    return Counts(backup, totals_of(venue, {item: Summary.of(record) for item, record in known.items()}))


def latest_known(folder: Path, venue: Venue, *, emulated: bool | None = None) -> Backup:
    """All that rounds and merges have found on the real tags, or what the emulated tags hold now.

    Unless `emulated` chooses, it is the real tags as soon as a visitor is known to have touched one.
    """
    from tools.staff.emulated import emulated_backup
    from tools.staff.knowledge import with_what_rounds_know

    if not emulated:
        real = with_what_rounds_know(folder, venue, SavedSnapshot(folder, venue, emulated=False).backup())
        if emulated is False or has_visits(real):
            return real
    return emulated_backup(folder, venue)


def has_visits(backup: Backup) -> bool:
    return any(record.lifetime_visits or record.phones for record in backup.known.values())
