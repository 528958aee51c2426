"""How much each item was used: in its whole life, or between two backups.

Both go by lifetime visits, which never fade and which follow an item from one tag to the next.
"""

from typing import NamedTuple

from reader.storage.backup import Backup, Survey
from reader.storage.record import Problem, Record


class Count(NamedTuple):
    taps: int
    """Visitors whom the venue's readers counted at the item. The tables call them its visits."""
    phones: int
    """About how often visitors' own phones touched it."""
    is_estimate: bool = False
    is_partial: bool = False
    """Whether there may have been taps that no backup knows of."""

    @property
    def popularity(self) -> int:
        return self.taps + self.phones


def credible_record(backup: Backup, number: int) -> Record | None:
    """The item's latest reading, unless visitors can't have made its count."""
    record = backup.best(number)
    return record if record and Problem.INFLATED not in record.problems else None


def was_read(backup: Backup, number: int) -> bool:
    """Whether the backup has a reading of its own, and not one that it took over from an earlier backup."""
    record = backup.records.get(number)
    return bool(record and record.is_trusted)


def lifetime_counts(backup: Backup) -> dict[int, Count]:
    """By item number. Retired items are left out, and so are tags that a round missed or could not use."""
    from_readers = backup.survey is Survey.READERS
    return {
        number: Count(record.lifetime_visits, record.phones or 0, record.is_estimate, from_readers)
        for number in backup.venue.catalogue.active
        if (from_readers or was_read(backup, number)) and (record := credible_record(backup, number))
    }


def period_counts(earlier: Backup | None, latest: Backup) -> dict[int, Count]:
    """Since `earlier`, or since the first tap. It has every item that was in use and whose count is known."""
    numbers = range(len(latest.venue.catalogue))
    return {number: count for number in numbers if (count := _gain(number, earlier, latest))}


def _gain(number: int, earlier: Backup | None, latest: Backup) -> Count | None:
    if earlier and not _has_same_item(earlier, latest, number):
        earlier = None
    new, old = credible_record(latest, number), earlier.best(number) if earlier else None
    if not new or (earlier and _has_no_start(earlier, number)):
        return None
    taps = new.lifetime_visits - (old.lifetime_visits if old else 0)
    phones = max(0, (new.phones or 0) - ((old.phones or 0) if old else 0))
    is_retired = number in latest.venue.catalogue.retired
    # Emulated tags are still read after their items retire. Real ones are taken off the wall.
    is_current = was_read(latest, number) or (is_retired and latest.emulated)
    if taps < 0 or (not taps + phones and (is_retired or not is_current)):
        return None
    # Readers' counts are some way behind the tags', so a period that starts from them may come out too high.
    is_estimate = new.is_estimate or bool(earlier and earlier.survey is Survey.READERS)
    has_gap = old is not None and (old.uid != new.uid or new.lost_visits > old.lost_visits)
    return Count(taps, phones, is_estimate, has_gap or not is_current or latest.survey is Survey.READERS)


def _has_same_item(earlier: Backup, latest: Backup, number: int) -> bool:
    then = earlier.venue.catalogue
    return number < len(then) and latest.venue.catalogue.is_same_item(number, then.items[number].id)


def _has_no_start(earlier: Backup, number: int) -> bool:
    """Whether the tag may have been counting on the earlier day, and the round did not learn how far."""
    if earlier.survey is Survey.READERS or not is_active(earlier, number):
        return False
    return number not in earlier.records or not earlier.best(number)


def is_active(backup: Backup, number: int) -> bool:
    catalogue = backup.venue.catalogue
    return number < len(catalogue) and number not in catalogue.retired
