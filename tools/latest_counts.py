"""The best that a folder knows of its tags without a walk round them, for the guide and the report."""

from pathlib import Path
from typing import NamedTuple

from reader.core.ranking.totals import Row, Totals
from reader.storage.backup import Backup, for_venue, load_backup
from reader.storage.record import Record
from reader.storage.snapshot import SavedSnapshot
from reader.venue import Venue


class Counts(NamedTuple):
    backup: Backup
    """Says whether they are of emulated tags."""
    totals: Totals


def latest_counts(folder: Path, venue: Venue, backup_path: Path | None = None) -> Counts:
    """Those of a backup, if one is named. Otherwise as `latest_known` chooses."""
    if backup_path:
        backup = for_venue(load_backup(backup_path), venue, backup_path)
    else:
        backup = latest_known(folder, venue)
    half_life = backup.venue.settings.half_life
    rows = ((n, _row(each, half_life)) for n, each in backup.known.items() if each.has_visitors)
    return Counts(backup, Totals(len(venue.catalogue), rows))


def _row(record: Record, half_life: int | None) -> Row:
    """An item whose tag was replaced keeps what its earlier tags had learnt."""
    from tools.staff.fitting import with_lost_counts

    if not record.lost and not record.head.shape.segments:
        return Row(record.head, None, record.phones or 0)
    whole = with_lost_counts(record, half_life)
    return Row(whole.head, whole.before if whole.segments else None, record.phones or 0)


def latest_known(folder: Path, venue: Venue, *, emulated: bool | None = None) -> Backup:
    """All that rounds and merges have found on the real tags, or on the emulated ones as they are now.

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
    return any(record.has_visitors for record in backup.known.values())
