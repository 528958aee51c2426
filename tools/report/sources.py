"""The backups that a report is made from."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from reader.storage.backup import Backup, Survey, load_backup
from reader.storage.envelope import StaffFileError
from reader.storage.kept_backups import Source, kept_backups, latest_backup
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tools.latest_counts import has_visits, latest_known
from tools.report.months import Month, list_months


class ReportError(TagtrailError):
    """The inputs do not belong together, or an output would replace one of them."""


class Sources(NamedTuple):
    name: str
    """The venue's title or, if it has none, the name of the folder or backup."""
    latest: Backup
    earlier: Backup | None = None
    """Where the period starts."""
    month: Month | None = None
    last_round: Backup | None = None
    """The last staff round before `latest`, if that is not one itself."""
    months: tuple[Month, ...] = ()
    """For the trend: those that had ended by then."""
    swapped: bool = False
    """Whether the backup that was given as the start proved to be the later one."""


def read_sources(
    source: Path, backup: Path | None = None, since: Path | None = None, *, emulated: bool | None = None
) -> Sources:
    """`source` is a backup or a venue's folder. `emulated` chooses among a folder's tags."""
    if source.is_dir():
        return _of_venue(source, backup, since, emulated)
    if backup:
        raise ReportError(f"{source} is not a venue's folder. To compare two backups, use --since.")
    latest = _of_kind(source, load_backup(source), emulated)
    earlier = _comparable(since, _backup_of(latest.venue, since), latest) if since else None
    if since and earlier and _is_later(earlier, latest):
        return Sources(earlier.venue.settings.title or since.stem, earlier, latest, swapped=True)
    return Sources(latest.venue.settings.title or source.stem, latest, earlier)


def months_on_offer(folder: Path, *, emulated: bool | None = None) -> list[Month]:
    """Oldest first. Unless `emulated` chooses, they are the real tags' once a visitor has touched one."""
    if emulated is None:
        real = latest_backup(folder, emulated=False)
        emulated = not (real and has_visits(real)) and bool(kept_backups(folder, emulated=True))
    return list_months(folder, emulated=emulated)


def read_month(folder: Path, month_id: str, *, emulated: bool | None = None) -> Sources:
    if not folder.is_dir():
        raise ReportError(f"Months come from the backups in a venue's folder, and {folder} is not one.")
    venue, months = Venue.load(folder), months_on_offer(folder, emulated=emulated)
    if not months:
        raise ReportError(
            "The venue has no dated backup yet. `tagtrail backup` and `tagtrail merge` keep one."
        )
    ids = [month.id for month in months]
    if month_id not in (*ids, "latest"):
        raise ReportError(f"No backup closes the month {month_id}. There are reports for {', '.join(ids)}.")
    month = months[-1 if month_id == "latest" else ids.index(month_id)]
    latest = _backup_of(venue, month.end.path)
    earlier = _backup_of(venue, month.start.path) if month.start else None
    return _with_history(folder, venue, Sources("", latest, earlier, month))


def _of_venue(folder: Path, backup: Path | None, since: Path | None, emulated: bool | None) -> Sources:
    venue = Venue.load(folder)
    earlier = _backup_of(venue, since) if since else None
    if backup:
        latest = _of_kind(backup, _backup_of(venue, backup), emulated)
    else:
        is_rehearsal = emulated is None and earlier and earlier.emulated
        latest = _dated(folder, latest_known(folder, venue, emulated=True if is_rehearsal else emulated))
    sources = Sources("", latest, earlier)
    if since and earlier and _is_later(_comparable(since, earlier, latest), latest):
        sources = Sources("", earlier, latest, swapped=True)
    if backup or sources.swapped:
        sources = sources._replace(latest=_with_present_details(venue, sources.latest))
    return _with_history(folder, venue, sources)


def _dated(folder: Path, known: Backup) -> Backup:
    """What a folder knows of its real tags is as old as its last round or merge, unless it has a reader."""
    kept = None if known.emulated else latest_backup(folder, emulated=False)
    if not kept or _totals(kept) != _totals(known):
        return known
    if kept.venue.catalogue.active == known.venue.catalogue.active:
        return kept._replace(venue=known.venue)
    return known._replace(made=kept.made)


def _totals(backup: Backup) -> dict[int, tuple[str, int, int]]:
    return {number: (each.uid, each.visits, each.lost_visits) for number, each in backup.known.items()}


def _with_history(folder: Path, venue: Venue, sources: Sources) -> Sources:
    latest = sources.latest
    months = list_months(folder, emulated=latest.emulated)
    return sources._replace(
        name=venue.settings.title or folder.resolve().name,
        last_round=None
        if latest.survey is Survey.TESTED
        else last_round(folder, latest.emulated, latest.made),
        months=tuple(month for month in months if month.end.made <= latest.made),
    )


def last_round(folder: Path, emulated: bool, until: datetime | None = None) -> Backup | None:
    """The latest staff round that the venue keeps, of all or of those made by some moment."""
    for kept in reversed(kept_backups(folder, emulated=emulated)):
        if kept.source is Source.ROUND and (until is None or kept.made <= until):
            with suppress(StaffFileError):
                if (backup := kept.load()).survey is Survey.TESTED:
                    return backup
    return None


def _kind(emulated: bool) -> str:
    return "emulated" if emulated else "real"


def _of_kind(path: Path, backup: Backup, emulated: bool | None) -> Backup:
    if emulated is not None and emulated != backup.emulated:
        raise ReportError(
            f"{path} is a backup of {_kind(backup.emulated)} tags. Leave out --{_kind(emulated)}."
        )
    return backup


def _comparable(path: Path, earlier: Backup, latest: Backup) -> Backup:
    if earlier.emulated != latest.emulated:
        its, others = _kind(earlier.emulated), _kind(latest.emulated)
        raise ReportError(
            f"{path} is a backup of {its} tags, and the report is on {others} ones, so their counts do not "
            f"compare. Give two backups of {its} tags."
        )
    return earlier


def _is_later(one: Backup, other: Backup) -> bool:
    """Backups are dated to the second. Within one, the tags that have counted more are the later."""
    if one.made != other.made:
        return one.made > other.made
    ours, theirs = one.known, other.known
    return sum(ours[n].lifetime_visits - theirs[n].lifetime_visits for n in ours.keys() & theirs) > 0


def _backup_of(venue: Venue, path: Path) -> Backup:
    saved = load_backup(path)
    if saved.venue.id != venue.id:
        raise ReportError(
            f"{path} is a backup of another venue: its id is {saved.venue.id:08X}, and this one's is "
            f"{venue.id:08X}. Choose a backup of the same venue."
        )
    return saved


def _with_present_details(now: Venue, backup: Backup) -> Backup:
    """Which items there were, and how their counts aged, stay as on the day of the backup."""
    then, present = backup.venue, now.catalogue
    items = [
        present.items[number] if present.is_same_item(number, item.id) else item
        for number, item in enumerate(then.catalogue.items)
    ]
    catalogue = present.with_items(items, then.catalogue.retired)
    catalogue.new = then.catalogue.new
    settings = then.settings._replace(url=now.settings.url, guide=now.settings.guide)
    return backup._replace(venue=replace(then, catalogue=catalogue, settings=settings))
