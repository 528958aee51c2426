"""Counts that visitors cannot have made, and tags that visitors should have reached and did not."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from statistics import median

from reader.core.ageing import basis, busier_by
from reader.core.stop import Stop
from reader.core.update import forward_counts
from tagformat.head import Entry, Head
from tagformat.image import Counters
from tagformat.scales import EXACT_COUNT, ratio_position
from tools.history.facts import Problem
from tools.history.history import VenueHistory
from tools.history.item_counts import ItemCounts
from tools.history.life import Life, Point
from tools.history.periods import level_at

# Room for a wrong clock, and for a worn tag, whose writes each stand for many visits.
_SPARE_VISITS = 1000
# An honest carried figure is an older and rounded copy of what the other tag holds. These leave it room.
_CARRIED_FACTOR, _CARRIED_SPARE = 4, 24
_EXACT_CARRIED_FACTOR, _EXACT_CARRIED_SPARE = 1.5, 6
# Chance alone leaves one tag in 20,000 with no visit, when it was due this many.
_VISITS_DUE = 10
_LEAST_SHARE_OF_NEIGHBOURS = 1 / 3


def problems_of_growth(old: Head, new: Head, most_visits: float) -> tuple[Problem, ...]:
    """Between two readings of one tag, in which time it can't have gained more than `most_visits`."""
    gained = new.visits - old.visits
    problems = {
        Problem.INFLATED: gained > most_visits + _SPARE_VISITS,
        Problem.MISLED: old.body != new.body and _outgrown(old, new, gained),
    }
    return tuple(problem for problem, is_found in problems.items() if is_found)


def _outgrown(old: Head, new: Head, gained: int) -> list[Entry]:
    """Entries that gained more visitors than the whole tag did, cut down to what they can have."""
    if old.shape != new.shape:
        return []
    found = []
    for entry in new.entries():
        most = (old.get(entry.item) or Entry(entry.item)).before + gained
        # Large counts move in steps of more than one.
        if entry.before > (most if most < EXACT_COUNT else 2 * most):
            found.append(entry._replace(before=most, just_before=min(most, entry.just_before)))
    return found


class CrossCheck:
    """Holds the figures that visitors carried to a tag against the tags that they were carried from."""

    def __init__(self, records: Mapping[int, ItemCounts], half_life: int | None) -> None:
        self._records, self._half_life = records, half_life
        self._suspects: set[int] = set()
        """Items about which some tag holds an impossible figure. A copy of their tag may have been about."""
        for number, record in records.items():
            self._suspect(number, record.head)

    def misled(self) -> list[int]:
        records = self._records.items() if self._suspects else ()
        return [number for number, record in records if self._corrections(number, record.head)]

    def mend(self, counters: Counters, then: ItemCounts | None) -> Counters:
        """The counters may be newer than the records. `then` is an earlier reading of the same tag."""
        here, head = counters.label.item, counters.head.copy()
        if then and then.visits <= head.visits:
            for entry in _outgrown(then.head, head, head.visits - then.visits):
                _put(head, entry)
        self._suspect(here, head)
        for entry in self._corrections(here, head):
            _put(head, entry)
        return counters._replace(head=head)

    def _suspect(self, here: int, head: Head) -> None:
        for entry in head.entries():
            if entry.after > _EXACT_CARRIED_SPARE and (due := self._due(here, head, entry)):
                theirs, growth = self._records[entry.item].head, self._growth(here, head, entry.item)
                # A figure may date from when the other tag was far busier, so its faded counts matter too.
                unfaded = theirs.visits / max(1, basis(theirs, here, self._half_life))
                ever = (theirs.get(here) or Entry(here)).before * unfaded * growth
                factor = _EXACT_CARRIED_FACTOR if theirs.exact else _CARRIED_FACTOR
                spare = _EXACT_CARRIED_SPARE if theirs.exact else _CARRIED_SPARE
                # For all that the records know, every visitor since then went on to that item.
                since = max(0, head.visits - self._records[here].visits)
                if entry.after > max(factor * due.after, ever) + spare * growth + since:
                    self._suspects.add(entry.item)

    def _corrections(self, here: int, head: Head) -> list[Entry]:
        held = (
            (entry, self._due(here, head, entry)) for entry in head.entries() if entry.item in self._suspects
        )
        return [due for entry, due in held if due and entry.after > _EXACT_CARRIED_FACTOR * due.after + 1]

    def _due(self, here: int, head: Head, entry: Entry) -> Entry | None:
        """The entry with the figures that a visitor would have carried from the other tag, as it was read."""
        ours, theirs = self._records.get(here), self._records.get(entry.item)
        # The figures of a tag that lacks its earlier counts are too low to compare with.
        if not ours or not theirs or not ours.visits or ours.lost or theirs.lost:
            return None
        ratio = busier_by(theirs.head, ours.head, self._half_life)
        after, parts = forward_counts(Stop(entry.item, theirs.head), here, ours.head, ratio, self._half_life)
        after = round(after * self._growth(here, head, entry.item))
        return entry._replace(after=after, next_parts=parts, ratio_code=round(ratio_position(ratio)))

    def _growth(self, here: int, head: Head, item: int) -> float:
        """How many times as many visits a tag's figures stand for now as when its record was made."""
        then = self._records[here].head
        return max(1, basis(head, item, self._half_life) / basis(then, item, self._half_life))


def _put(head: Head, entry: Entry) -> None:
    index = entry.item % head.shape.buckets
    head.set_bucket(index, [entry if old.item == entry.item else old for old in head.bucket(index)])


def silent_tags(history: VenueHistory, checked: Mapping[int, ItemCounts]) -> list[int]:
    """Open items whose tags have gained nothing for a time in which their neighbours were busy.

    Its neighbours are the items that its visitors came from or went to or, failing those, its cluster.
    """
    catalogue, lives = history.venue.catalogue, history.lives
    run_ends = sorted(span.last for span in history.store.runs().values())
    clusters = defaultdict(list)
    for number in checked:
        clusters[catalogue.items[number].cluster].append(number)

    def use_until(number: int, moment: int) -> int:
        level = level_at(lives[number], moment)
        return level.visits + level.phones_most if level else 0

    def gain_since(number: int, moment: int) -> int:
        return _use(lives[number].points[-1]) - use_until(number, moment)

    @cache
    def usual_gain(cluster: str, moment: int) -> float:
        return median(gain_since(number, moment) for number in clusters[cluster])

    def is_silent(number: int) -> bool:
        life, shows = lives[number], list(history.listings.shows(number, 0))
        quiet_since = max(_quiet_since(life), shows[-1][0])
        # The other tags of that same round were read a little before or after it.
        since = run_ends[min(bisect_left(run_ends, quiet_since), len(run_ends) - 1)]
        if since >= life.points[-1].at:
            return False
        near = [entry.item for entry in checked[number].head.entries() if entry.item in checked]
        if near_before := sum(use_until(item, since) for item in near):
            due = _use(life.points[-1]) * sum(gain_since(item, since) for item in near) / near_before
        else:
            due = usual_gain(catalogue.items[number].cluster, since) * _LEAST_SHARE_OF_NEIGHBOURS
        return due >= _VISITS_DUE

    return [number for number in catalogue.on_show if number in checked and is_silent(number)]


def _use(point: Point) -> int:
    return point.visits + point.phones_most


def _quiet_since(life: Life) -> int:
    """The date of the first of the readings that found the item as it is now."""
    last = life.points[-1]
    same = (
        point
        for point in life.points
        if point.is_exact and (_use(point), point.gaps) == (_use(last), last.gaps)
    )
    return next(same, last).at
