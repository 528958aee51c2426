"""An item's life: a curve of its visits over all the tags that it has had, and the counters that go with it.

The total is the sum of what each tag has gained (tag_track.py). Where the present tag holds fewer visits than
that, the rest are *lost*: they lie in earlier counters, which a restore adds to the tag's own.
docs/architecture.md follows one item through all of this.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from tools.history.facts import DAY, Dated, Finding, OldReading, Part, Reading, Sighting, StaffTouch, Write
from tools.history.findings import Findings
from tools.history.tag_track import TagTrack, wear_of


class Point(msgspec.Struct, gc=False):
    """What was known of an item at one moment. The figures are a `TagTrack`'s, over all of its tags."""

    at: int
    is_exact: bool
    """Staff read the tag then. Otherwise the visits were at least these."""
    visits: int
    unexplained: int
    doubtful: int
    gaps: int
    guesses: int
    latest: Reading | Sighting | None
    """The latest counters that can be gone by."""
    lost: tuple[Part, ...]
    """The item's visits that those lack."""
    phones: int = 0
    phones_most: int = 0
    """The range of touches by own phones. See phones.py."""


class Tally(NamedTuple):
    """One device's touches of one tag, as it reported them."""

    until: int
    """The item's visits when the device last saw the tag."""
    taps: int
    other_touches: int
    gaps: int = 0
    """How often the tag may have lost visits by then."""
    at: int = 0
    """When the report came in."""


class Life:
    def __init__(self, facts: Sequence[Dated] = ()) -> None:
        """`facts` are one item's, oldest first."""
        self.points: list[Point] = []
        self.findings = Findings()
        self.reading: Reading | None = None
        """The last that staff made."""
        self.read_at = self._read_in = 0
        self.counts_touches = False
        self.tallies: dict[tuple[str, str], list[Tally]] = {}
        """By tag and device."""
        self.reported_taps: list[tuple[int, int]] = []
        """When a device reported more taps of its own than it had before, and how many."""
        self._tags: dict[str, TagTrack] = {}
        self._untracked = TagTrack(0)
        """What is known of the item, and of none of its tags."""
        self._unearned = 0
        """Visits that were written onto a tag, and that no visitor had made."""
        self._stranger: Sighting | None = None
        """The highest sighting of a tag that staff never read. It may hold the other tags' visits too."""
        self._latest: Reading | Sighting | None = None
        self._lost: tuple[Part, ...] = ()
        self._before_sightings: tuple[Reading | Sighting | None, tuple[Part, ...]] = None, ()
        for at, run, fact in _with_sightings_in_place(facts):
            if type(fact) is Reading:
                self._read(at, run, fact)
                self._add_point(at, is_exact=True)
            elif isinstance(fact, Sighting):
                self._see(at, fact)
            elif isinstance(fact, Write):
                self._write(run, fact)
            elif isinstance(fact, OldReading):
                self._read_old(at, run, fact)
            elif isinstance(fact, Finding):
                self.findings.add(at, fact)
                if self.findings.is_damaged and fact.uid in self._tags:
                    self._tags[fact.uid].is_gap_open = True
                elif self.findings.is_damaged:
                    self._untracked.gaps += 1
            elif isinstance(fact, StaffTouch) and fact.uid in self._tags:
                self._tags[fact.uid].staff_touches += fact.times

    @property
    def now(self) -> Point | None:
        return self.points[-1] if self.points else None

    @property
    def visits(self) -> int:
        return self.points[-1].visits if self.points else 0

    @property
    def lost_visits(self) -> int:
        return sum(part.visits for part in self._lost)

    @property
    def has_unread_write(self) -> bool:
        """Whether staff have begun to write to the tag since they last read it."""
        return bool(self.reading and len(self._tags[self.reading.uid].levels) > 1)

    @cached_property
    def wear(self) -> float | None:
        if not (latest := self._latest):
            return None
        tag = self._tags.get(latest.uid)
        own, extra = (tag.visits, tag.extra_wear) if tag else (latest.visits, 0)
        return wear_of(latest.chip, latest.visits, own) + extra

    def _total(self) -> int:
        total = self._untracked.visits
        for tag in self._tags.values():
            total += tag.visits
        return total

    def _raise_total_to(self, least: int) -> None:
        self._untracked.visits += max(0, least - self._total())

    def _track_stranger(self, uid_at_hand: str) -> None:
        """Once staff are at the item, whatever its tags gain comes after that sighting."""
        if seen := self._stranger:
            self._stranger = None
            if seen.uid == uid_at_hand or not seen.unconfirmed:
                self._tags[seen.uid] = tag = TagTrack(self._total())
                tag.see(seen)
            else:
                self._latest, self._lost = self._before_sightings

    def _read(self, at: int, run: int, reading: Reading) -> None:
        self._track_stranger(reading.uid)
        before, previous = self._total(), self.reading
        if not (tag := self._tags.get(reading.uid)):
            # A tag that nobody here wrote may have been given all of the item's visits.
            tag = self._tags[reading.uid] = TagTrack(before)
        tag.read(run, reading, restored_to=before if self._lost else None)
        if self._total() < before:
            # Sightings have proved false.
            self._latest, self._lost = self._before_sightings
        if previous and previous.uid != reading.uid:
            self._tags[previous.uid].let_sightings_stand()
            self._untracked.gaps += self._read_in != run
        self.findings.read(at, reading, previous)
        self.reading, self.read_at, self._read_in = reading, at, run
        self.counts_touches |= reading.touches is not None
        self._go_by(reading)
        self._before_sightings = self._latest, self._lost

    def _write(self, run: int, write: Write) -> None:
        self._track_stranger(write.uid)
        self._unearned = max(self._unearned, write.visits - self._total())
        if tag := self._tags.get(write.uid):
            tag.write(run, write.visits)
        else:
            self._tags[write.uid] = TagTrack(write.visits)

    def _see(self, at: int, sighting: Sighting) -> None:
        if tag := self._tags.get(sighting.uid):
            before = tag.visits, tag.unexplained
            tag.see(sighting)
            if tag.visits > before[0]:
                self.findings.note_visit()
                if self._total() > self.visits:
                    self._go_by(sighting)
            if (tag.visits, tag.unexplained) != before:
                self._add_point(at, is_exact=False)
        elif sighting.counts and (sighting.visits > self.visits or not self.points):
            self._stranger = self._latest = sighting
            self._lost = ()
            self._add_point(at, is_exact=False)
        until = self.visits - (tag.highest - sighting.visits if tag and sighting.counts else 0)
        tally = Tally(until, sighting.taps, sighting.other_touches, tag.gaps if tag else 0, at)
        tallies = self.tallies.setdefault((sighting.uid, sighting.device), [])
        if (more := tally.taps - max((each.taps for each in tallies), default=0)) > 0:
            self.reported_taps.append((at, more))
        tallies.append(tally)

    def _read_old(self, at: int, run: int, old: OldReading) -> None:
        """Its sums stand in for the writes and touches that were not kept."""
        if old.is_dated:
            self._track_stranger(old.uid)
        tag, total, previous = self._tags.get(old.uid), self._total(), self.reading
        lost_visits = sum(part.visits for part in old.lost)
        lifetime = old.visits + lost_visits - self._unearned
        # A real rollback left its lost visits on record. Without those, the computer's clock was wrong.
        is_out_of_order = tag is not None and old.visits < min(tag.levels) and lifetime < total
        if self.points and (is_out_of_order or not old.is_dated):
            return
        inherited = (
            previous.inherited if isinstance(previous, OldReading) and previous.uid == old.uid else None
        )
        if not tag:
            tag = self._tags[old.uid] = TagTrack(total if old.inherited is None else old.inherited)
        elif old.inherited is not None and inherited is not None:
            tag.levels = [level + old.inherited - inherited for level in tag.levels]
        elif self._lost:
            tag.levels.append(total)
        tag.touches = None
        self._read(at, run, old)
        own = 0 if old.inherited is None else old.visits - old.inherited + lost_visits
        if not self.findings.is_inflated:
            self._raise_total_to(max(own, old.visits - self._unearned) if self.points else lifetime)
            self._latest, self._lost = None, (*old.lost, *self._lost)
            self._go_by(old)
            self._before_sightings = self._latest, self._lost
        if old.unexplained is not None:
            known = sum(each.unexplained for each in self._tags.values())
            self._untracked.unexplained = max(self._untracked.unexplained, old.unexplained - known)
        # Release 0.1.0 wrote at every tap, also where later ones count a sample.
        tag.extra_wear = max(tag.extra_wear, old.wear - wear_of(old.chip, old.visits, tag.visits))
        self._add_point(at, is_exact=old.is_dated)

    def _go_by(self, counters: Reading | Sighting) -> None:
        """Take these as the item's counters, and look for the visits that they lack in those before them."""
        if self.findings.is_inflated:
            return
        missing, previous = self._total() - counters.visits, self._latest
        if missing > 0 or self._lost:
            sources, lost = list(self._lost), []
            if previous and previous.visits:
                sources.append(Part(previous.chip, previous.counts, previous.visits))
            for part in sources:
                visits = missing if part is sources[-1] else min(missing, part.visits)
                if visits > 0:
                    lost.append(Part(part.chip, part.counts, visits))
                    missing -= visits
            self._lost = tuple(lost)
        self._latest = counters

    def _add_point(self, at: int, *, is_exact: bool) -> None:
        points, own = self.points, self._untracked
        visits, unexplained, doubtful, gaps, guesses = own.visits, own.unexplained, 0, own.gaps, 0
        for tag in self._tags.values():
            visits, unexplained = visits + tag.visits, unexplained + tag.unexplained
            doubtful, gaps = doubtful + tag.doubtful, gaps + tag.gaps
            guesses += tag.guesses + (not is_exact and tag.has_doubtful_sightings)
        if self._stranger:
            visits = max(visits, self._stranger.visits)
        if not points:
            # Visits that the first point finds may be from any time before it.
            own.guesses = int(visits > 0)
        elif points[-1].visits > visits or points[-1].unexplained > unexplained:
            # This reading has shown that a sighting was false. The curve must never fall.
            for point in points:
                point.visits, point.unexplained = (
                    min(point.visits, visits),
                    min(point.unexplained, unexplained),
                )
        if not is_exact and points and not points[-1].is_exact and points[-1].at // DAY == at // DAY:
            points.pop()  # One day's sightings make one point, so that their order can't matter.
        figures = visits, unexplained, doubtful, gaps, guesses + own.guesses
        points.append(Point(at, is_exact, *figures, self._latest, self._lost))


def _with_sightings_in_place(facts: Sequence[Dated]) -> Sequence[Dated]:
    """What a device reports of a replaced tag happened before the replacement, however late it comes."""
    if not any(type(fact) is Sighting for _, _, fact in facts):
        return facts
    present, replaced_at, placed = "", dict[str, int](), list[Dated]()
    for at, run, fact in facts:
        if isinstance(fact, Reading):
            replaced_at[present], present = at, fact.uid
            replaced_at.pop(present, None)
        elif isinstance(fact, Sighting) and fact.uid in replaced_at:
            at = replaced_at[fact.uid] - 1
        placed.append((at, run, fact))
    placed.sort(key=itemgetter(0))
    return [each for _, group in groupby(placed, _day_of_sighting) for each in _lowest_first([*group])]


def _day_of_sighting(dated: Dated) -> int | None:
    return dated[0] // DAY if isinstance(dated[2], Sighting) else None


def _lowest_first(facts: list[Dated]) -> list[Dated]:
    """One day's sightings change places, so that it can't matter in which order staff merged them."""
    seen = [fact for _, _, fact in facts if isinstance(fact, Sighting)]
    # One with no counts may be from any time, and so goes last.
    seen.sort(key=lambda each: (not each.counts, each.visits, each.uid, each.device, each.other_touches))
    return [(at, run, each) for (at, run, _), each in zip(facts, seen, strict=True)] if seen else facts
