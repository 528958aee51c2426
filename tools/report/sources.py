"""The history that a report is made from, and the two moments that it lies between."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.snapshot import saved_evidence
from reader.storage.place import Place, both_places
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.messages import Remedy, Step
from tools.history.backups import Backup, add_backup, history_of, load_backup
from tools.history.history import VenueHistory
from tools.history.opening import reading
from tools.history.store import now
from tools.history.taking_in import for_venue
from tools.report.moments import Moment
from tools.report.months import Month, latest_month, list_months


class ReportError(TagtrailError):
    """The inputs do not belong together, or an output would replace one of them."""


class Sources(NamedTuple):
    name: str
    """The venue's title or, if it has none, the name of the folder or backup."""
    is_rehearsal: bool
    end: Moment
    start: Moment | None = None
    month: Month | None = None
    evidence: Evidence = NO_EVIDENCE
    swapped: bool = False
    """Whether the backup that was given as the start proved to be the later one."""


def months_on_offer(place: Place) -> tuple[list[Month], Month | None]:
    """Oldest first, and the one that `latest` stands for."""
    with reading(place, Venue.load(place.venue_folder)) as history:
        months = list_months(history)
        return months, latest_month(history, months) if months else None


@contextmanager
def open_sources(
    source: Path,
    backup: Path | None = None,
    since: Path | None = None,
    *,
    month: str | None = None,
    rehearsal: bool | None = None,
) -> Iterator[Sources]:
    """`source` is a backup or a venue's folder. Unless `rehearsal` chooses, a folder's real tags are taken as
    soon as a visitor is known to have touched one.
    """
    if not source.is_dir() and (backup or month):
        raise ReportError(
            f"{source} is not a venue's folder.", Remedy(Step.COMPARE_BACKUPS, "compare two backups")
        )
    venue, path = (Venue.load(source), backup) if source.is_dir() else (None, source)
    later, earlier = (load_backup(each) if each else None for each in (path, since))
    if later and rehearsal not in (None, later.is_rehearsal):
        raise ReportError(
            f"{path} is a backup of {_kind(later)} tags. Leave out --{'emulated' if rehearsal else 'real'}."
        )
    known = venue or (later and later.venue)
    assert known
    for file, each in ((path, later), (since, earlier)):
        if each and each.venue.id != known.id:
            raise ReportError(
                f"{file} is a backup of another venue: its id is {each.venue.id:08X}, and this one's is "
                f"{known.id:08X}. Choose a backup of the same venue."
            )
    swapped = bool(later and earlier and earlier.made > later.made)
    if swapped:
        later, earlier, path = earlier, later, since
    with ExitStack() as stack:
        if later:
            then = _with_present_details(venue, later.venue) if venue else later.venue
            history, is_rehearsal = stack.enter_context(history_of(later, then)), later.is_rehearsal
        else:
            chosen = True if rehearsal is None and earlier and earlier.is_rehearsal else rehearsal
            history, is_rehearsal = _of_folder(stack, source, known, chosen)
        if earlier:
            if earlier.is_rehearsal != is_rehearsal:
                raise ReportError(
                    f"{since} is a backup of {_kind(earlier)} tags, and the report is not on those, so their "
                    f"counts do not compare. Give two backups of {_kind(earlier)} tags."
                )
            add_backup(history.store, for_venue(earlier, history.venue, since), as_of_its_day=True)
            history = VenueHistory(history.venue, history.store)
        name = history.venue.settings.title or (source.resolve().name if venue else (path or source).stem)
        chosen_month, start, end = _month(history, month) if month else (None, *_moments(history, earlier))
        evidence = saved_evidence(source) if venue else NO_EVIDENCE
        yield Sources(name, is_rehearsal, end, start, chosen_month, evidence, swapped)


def _of_folder(
    stack: ExitStack, folder: Path, venue: Venue, rehearsal: bool | None
) -> tuple[VenueHistory, bool]:
    for place in both_places(folder) if rehearsal is None else [Place(folder, rehearsal)]:
        history = stack.enter_context(reading(place, venue))
        if rehearsal is not None or history.has_visitors:
            break
    return history, place.is_rehearsal


def _moments(history: VenueHistory, earlier: Backup | None) -> tuple[Moment | None, Moment]:
    start = earlier and Moment.of_backup(history, min(earlier.made, now()), earlier.venue)
    at = max(history.last_news or now(), start.at if start else 0)
    return start, Moment.of_backup(history, at, history.venue)


def _month(history: VenueHistory, month_id: str) -> tuple[Month, Moment | None, Moment]:
    months = {month.id: month for month in list_months(history)}
    if not months:
        raise ReportError("No tag has been read yet, so there is no month to report on.", Step.CHECK_TAGS)
    month = latest_month(history, [*months.values()]) if month_id == "latest" else months.get(month_id)
    if not month:
        raise ReportError(
            f"Nothing is known of the month {month_id}. There are reports for {', '.join(months)}."
        )
    start = None if month.start is None else Moment.of_turn(history, month.start)
    return month, start, Moment.of_turn(history, month.end, month.known_until)


def _kind(backup: Backup) -> str:
    return "emulated" if backup.is_rehearsal else "real"


def _with_present_details(now: Venue, then: Venue) -> Venue:
    """Which items there were, and how their counts aged, stay as on the day of the backup."""
    present = now.catalogue
    items = [
        present.items[number] if present.is_same_item(number, item.id) else item
        for number, item in enumerate(then.catalogue.items)
    ]
    catalogue = present.with_items(items, then.catalogue.retired)
    catalogue.new = then.catalogue.new
    settings = then.settings._replace(
        url=now.settings.url, guide=now.settings.guide, title=now.settings.title
    )
    return replace(now, catalogue=catalogue, settings=settings)
