"""The rounds that a report is made from."""

from dataclasses import replace
from pathlib import Path

from reader.core.catalogue import Catalogue
from reader.storage.backup import Backup, load_backup
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tools.staff.emulated import emulated_backup


class ReportError(TagtrailError):
    """The inputs do not belong together, or an output would replace one of them."""


def read_source(source: Path, backup: Path | None = None) -> Backup:
    """A backup, a venue's emulated tags, or a backup in the words of the venue's present catalogue."""
    if not source.is_dir():
        if backup:
            raise ReportError(f"{source} is not a venue's folder. To compare two backups, use --since.")
        return load_backup(source)
    venue = Venue.load(source)
    if not backup:
        return emulated_backup(source, venue)
    saved = _backup_of(venue, backup)
    return saved._replace(venue=_described_by(venue, saved.venue))


def read_earlier(path: Path, latest: Backup) -> Backup:
    earlier = _backup_of(latest.venue, path)
    if earlier.emulated != latest.emulated:
        its, others = ("emulated", "real") if earlier.emulated else ("real", "emulated")
        raise ReportError(
            f"{path} is a backup of {its} tags, and the report is on {others} ones, so their counts do not "
            f"compare. Give two backups of {its} tags."
        )
    return earlier


def is_later(one: Backup, other: Backup) -> bool:
    """Backups are dated to the second. Within one, the tags that have counted more are the later."""
    if one.made != other.made:
        return one.made > other.made
    ours, theirs = one.counters, other.counters
    return sum(ours[number].head.visits - theirs[number].head.visits for number in ours.keys() & theirs) > 0


def _backup_of(venue: Venue, path: Path) -> Backup:
    saved = load_backup(path)
    if saved.venue.id != venue.id:
        raise ReportError(
            f"{path} is a backup of another venue: its id is {saved.venue.id:08X}, and this one's is "
            f"{venue.id:08X}. Choose a backup of the same venue."
        )
    return saved


def _described_by(now: Venue, then: Venue) -> Venue:
    """Which items there were, and how their counts aged, stay as on the day of the backup."""
    old = then.catalogue
    items = now.catalogue.items[: len(old)] + old.items[len(now.catalogue) :]
    return replace(
        then,
        catalogue=Catalogue(items, old.retired, old.new, old.clusters),
        settings=then.settings._replace(url=now.settings.url),
    )
