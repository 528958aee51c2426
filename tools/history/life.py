"""An item's life, worked out from the facts about its tags.

A tag's visits are not the item's: tags are replaced, restored and rolled back. So the item's total is the sum
of what each tag *gained* between two readings. A write moves the level that the next gain is measured from,
and adds nothing. Wherever the facts allow two stories, the one with fewer visits is taken, so that no visit
is counted twice.

A device's sighting has no date of its own. It counts only where it shows more visits than that tag was ever
known to hold, and the next reading by staff takes its place.

docs/architecture.md follows one item through all of this.
"""

from collections.abc import Sequence
from operator import itemgetter

import msgspec

from tagformat.chips import chip_named
from tagformat.errors import State
from tagformat.head import MAX_VISITS
from tagformat.sampling import writes_for
from tools.history.facts import (
    DAY,
    Dated,
    Finding,
    OldReading,
    Part,
    Problem,
    Reading,
    Sighting,
    StaffTouch,
    Write,
)

_ENDED_BY_A_VISIT = frozenset({Problem.LOCKED, Problem.FAILING, Problem.SILENT})
_ENDED_BY_A_READING = frozenset({Problem.UNPROVEN, Problem.MISSING})
_NO_PROBLEMS = frozenset[Problem]()


class Point(msgspec.Struct, gc=False):
    """What was known of an item at one moment. Every figure is for its whole life until then."""

    at: int
    is_exact: bool
    """Staff read the tag then. Otherwise the visits were at least these."""
    visits: int
    unexplained: int
    """Touches that were neither visits nor the staff's: phones, and devices' failed taps."""
    doubtful: int
    """Those of them that may have been visits which a tag lost."""
    gaps: int
    """How often visits may have been lost, as between a tag's last reading and its replacement."""
    guesses: int
    """How often visits were counted here that may have happened much earlier."""
    latest: Reading | Sighting | None
    """The latest counters that can be gone by."""
    lost: tuple[Part, ...]
    """The item's visits that those lack."""
    phones: int = 0
    phones_most: int = 0
    """The range of touches by own phones. See phones.py."""


class _Tag(msgspec.Struct, gc=False):
    levels: list[int]
    """The visits that it may have held since staff last read it. After a write, the old and the new."""
    highest: int
    """The most visits that it has been known to hold."""
    read_in: int | None = None
    """The run in which staff last read it."""
    has_gap: bool = False
    """Whether it has ever lost visits that nobody had read."""
    is_gap_open: bool = False
    """Whether it may have done so since it was last read."""
    ahead: int = 0
    """The gain since then that sightings show."""
    ahead_confirmed: int = 0
    """The same, from sightings in which it proved its password."""
    unexplained_ahead: int = 0
    touches: int | None = None
    """Its touch counter when it was last read."""
    staff_touches: int = 0
    """Since then."""
    own: int = 0
    """The visits that it counted itself, and that wore it."""
    extra_wear: float = 0.0
    inherited: int | None = None
    """As in its last `OldReading`."""


class Life:
    def __init__(self, facts: Sequence[Dated] = ()) -> None:
        """`facts` are one item's, oldest first."""
        self.points: list[Point] = []
        self.reading: Reading | None = None
        """The last that staff made."""
        self.read_at = 0
        self.checked_at = 0
        """When staff last checked or wrote its tag, or found it missing."""
        self.visits_when_checked = 0
        self.finding: Finding | None = None
        """Set while the tag can't be read, or can't be trusted."""
        self.problems = _NO_PROBLEMS
        self.tallies: dict[tuple[str, str], tuple[int, int]] = {}
        """By tag and device: the device's taps that were visits, and its other touches."""
        self.counts_touches = False
        self._tags: dict[str, _Tag] = {}
        self._visits = self._metered = self._unexplained = self._doubtful = self._gaps = self._guesses = 0
        self._read_in: int | None = None
        self._unearned = 0
        """Visits that were written onto a tag, and that no visitor had made."""
        self._floor: Sighting | None = None
        """The highest sighting of a tag that staff never read."""
        self._latest: Reading | Sighting | None = None
        self._lost: tuple[Part, ...] = ()
        self._before_sightings: tuple[Reading | Sighting | None, tuple[Part, ...]] = None, ()
        for at, run, fact in _with_sightings_in_place(facts):
            if type(fact) is Reading:
                self._read(at, run, fact)
            elif isinstance(fact, Sighting):
                self._see(at, fact)
            elif isinstance(fact, Write):
                self._write(run, fact)
            elif isinstance(fact, Finding):
                self._find(at, fact)
            elif isinstance(fact, OldReading):
                self._read_old(at, run, fact)
            elif isinstance(fact, StaffTouch) and fact.uid in self._tags:
                self._tags[fact.uid].staff_touches += fact.times

    @property
    def now(self) -> Point | None:
        return self.points[-1] if self.points else None

    @property
    def visits(self) -> int:
        """On all the tags that the item has had."""
        return self.points[-1].visits if self.points else 0

    @property
    def lost_visits(self) -> int:
        """Those that its present tag lacks, and that a restore would give it."""
        return sum(part.visits for part in self._lost)

    @property
    def metered_visits(self) -> int:
        """Those that a touch counter counted too."""
        return self._metered + sum(tag.ahead for tag in self._tags.values() if tag.touches is not None)

    @property
    def has_unread_write(self) -> bool:
        """Whether staff have begun to write to the tag since they last read it."""
        return bool(self.reading and len(self._tags[self.reading.uid].levels) > 1)

    @property
    def wear(self) -> float | None:
        """The share of its rated life that the present tag has used. Each counted tap rewrites one page."""
        if not (latest := self._latest):
            return None
        tag = self._tags.get(latest.uid)
        own, extra = (tag.own + tag.ahead, tag.extra_wear) if tag else (latest.visits, 0)
        return _wear(latest.chip, latest.visits, own) + extra

    def _read(self, at: int, run: int, reading: Reading) -> None:
        visits, problems = reading.visits, reading.problems
        # A tag that nobody here wrote may have been given all of the item's visits.
        tag = self._tags.get(reading.uid) or self._add_tag(reading.uid, self._visits)
        is_replacement = self.reading is not None and self.reading.uid != reading.uid
        touched = None
        if reading.touches is not None and tag.touches is not None:
            touched = reading.touches - tag.touches - tag.staff_touches - reading.staff_touches
        gain = self._gain(run, tag, visits, touched)
        if Problem.INFLATED in problems:
            gain, tag.is_gap_open = 0, True
        elif gain < tag.ahead_confirmed:
            # A device saw more than the tag holds now, so the tag has been rolled back since.
            gain, tag.is_gap_open = tag.ahead_confirmed, True
            self._guesses += 1
        if gain < tag.ahead:
            self._latest, self._lost = self._before_sightings
        self._visits += gain - tag.ahead
        self._unexplained -= tag.unexplained_ahead
        self._metered += 0 if touched is None else gain
        if touched is not None and touched > gain:
            self._unexplained += touched - gain
            self._doubtful += (touched - gain) * tag.is_gap_open
        self._gaps += tag.is_gap_open or (is_replacement and self._read_in != run)
        if is_replacement and self.reading:
            self._let_sightings_stand(self._tags[self.reading.uid])
        if self._floor:
            self._visits = max(self._visits, 0 if self._floor.unconfirmed else self._floor.visits)
            self._floor = None

        is_still_inflated = (
            Problem.INFLATED in self.problems and not is_replacement and visits >= tag.levels[0]
        )
        if reading.occasion or is_replacement:
            self.problems = frozenset(problems) if problems else _NO_PROBLEMS
        elif self.problems or problems:
            ended = _ENDED_BY_A_READING | _ENDED_BY_A_VISIT if gain else _ENDED_BY_A_READING
            self.problems = (self.problems - ended - {Problem.INFLATED}).union(problems)
        if is_still_inflated:
            self.problems |= {Problem.INFLATED}
        if reading.occasion:
            self.checked_at, self.visits_when_checked = at, self._visits

        tag.levels, tag.highest, tag.own = [visits], max(tag.highest, visits), tag.own + gain
        tag.has_gap, tag.is_gap_open = tag.has_gap or tag.is_gap_open, False
        tag.touches, tag.read_in = reading.touches, run
        tag.ahead = tag.ahead_confirmed = tag.unexplained_ahead = tag.staff_touches = 0
        self.counts_touches |= reading.touches is not None
        self.reading, self.read_at, self.finding, self._read_in = reading, at, None, run
        if not self.problems or Problem.INFLATED not in self.problems:
            self._go_by(reading)
        self._before_sightings = self._latest, self._lost
        self._add_point(at, is_exact=True)

    def _gain(self, run: int, tag: _Tag, visits: int, touched: int | None) -> int:
        """The fewest visits that bring the tag from a level that it may have held to this one."""
        level = tag.levels[0]
        if len(tag.levels) > 1 or level > visits:
            possible = [each for each in tag.levels if each <= visits]
            level = max(possible, default=visits)
            is_unclear = len(set(possible)) > 1 and tag.read_in != run
            tag.is_gap_open |= is_unclear or (not possible and tag.read_in is not None)
        if self._lost and touched is not None and visits - level > touched and visits >= self._visits:
            # More visits than touches: a copy of the folder has restored the tag.
            level, tag.is_gap_open = max(level, self._visits - tag.ahead), True
        return visits - level

    def _write(self, run: int, write: Write) -> None:
        self._unearned = max(self._unearned, write.visits - self._visits)
        if not (tag := self._tags.get(write.uid)):
            self._add_tag(write.uid, write.visits)
            return
        # Staff read a tag before they write it, unless it is past reading.
        tag.is_gap_open |= tag.read_in != run
        self._let_sightings_stand(tag)
        tag.levels, tag.highest = [*tag.levels, write.visits], max(tag.highest, write.visits)

    def _let_sightings_stand(self, tag: _Tag) -> None:
        """For a tag whose present counts no staff will read."""
        self._guesses += tag.has_gap and tag.ahead > 0
        self._metered += 0 if tag.touches is None else tag.ahead
        tag.levels, tag.own = [level + tag.ahead for level in tag.levels], tag.own + tag.ahead
        tag.ahead = tag.ahead_confirmed = 0

    def _see(self, at: int, sighting: Sighting) -> None:
        key, before = (sighting.uid, sighting.device), (self.visits, self._unexplained)
        taps, other_touches = self.tallies.get(key, (0, 0))
        self.tallies[key] = max(taps, sighting.taps), max(other_touches, sighting.other_touches)
        if not (tag := self._tags.get(sighting.uid)):
            if sighting.counts and (sighting.visits > self.visits or not self.points):
                self._floor = self._latest = sighting
                self._lost = ()
                self._add_point(at, is_exact=False)
            return
        if (gain := sighting.visits - tag.highest) > 0:
            self._visits, tag.highest, tag.ahead = self._visits + gain, sighting.visits, tag.ahead + gain
            if not sighting.unconfirmed:
                tag.ahead_confirmed = tag.ahead
            self.problems -= _ENDED_BY_A_VISIT
            if Problem.INFLATED not in self.problems and self._visits > before[0]:
                self._go_by(sighting)
        if sighting.counter and tag.touches is not None and len(tag.levels) == 1 and not self.finding:
            gained, touched = sighting.counter[0] - tag.levels[0], sighting.counter[1] - tag.touches
            more = touched - tag.staff_touches - gained - tag.unexplained_ahead
            if gained >= 0 and more > 0:
                tag.unexplained_ahead, self._unexplained = (
                    tag.unexplained_ahead + more,
                    self._unexplained + more,
                )
        if self._visits > before[0] or self._unexplained > before[1]:
            self._add_point(at, is_exact=False)
            # What it shows may be from before the tag lost visits, and so from long ago.
            self.points[-1].guesses += tag.has_gap or tag.is_gap_open

    def _find(self, at: int, finding: Finding) -> None:
        self.checked_at = at
        if finding.state is State.OURS and _ENDED_BY_A_READING.isdisjoint(finding.problems):
            self.problems = self.problems.union(finding.problems)
            return
        self.finding, self.problems = (
            finding,
            self.problems.intersection({Problem.INFLATED}).union(finding.problems),
        )
        if finding.state is not State.OURS and (tag := self._tags.get(finding.uid)):
            tag.is_gap_open = True

    def _read_old(self, at: int, run: int, old: OldReading) -> None:
        """Its sums stand in for the writes and touches that were not kept."""
        tag, lost_visits = self._tags.get(old.uid), sum(part.visits for part in old.lost)
        lifetime = old.visits + lost_visits - self._unearned
        # A real rollback left its lost visits on record. Without those, the computer's clock was wrong.
        is_out_of_order = tag is not None and old.visits < min(tag.levels) and lifetime < self._visits
        if self.points and (is_out_of_order or not old.is_dated):
            return
        if not tag:
            tag = self._add_tag(old.uid, self._visits if old.inherited is None else old.inherited)
        elif old.inherited is None or tag.inherited is None:
            tag.levels.append(self._visits - tag.ahead)
        else:
            tag.levels = [level + old.inherited - tag.inherited for level in tag.levels]
        is_first, settled = not self.points, self._visits - tag.ahead
        tag.touches, tag.inherited = None, old.inherited
        self._read(at, run, old)
        self.points.pop()
        if Problem.INFLATED not in self.problems:
            own = old.visits - (old.inherited or 0)
            proven = max(old.visits - self._unearned, 0 if old.inherited is None else own + lost_visits)
            self._visits = max(self._visits, lifetime if is_first else proven)
            self._latest, self._lost = None, (*old.lost, *self._lost)
            self._go_by(old)
        if old.unexplained is not None:
            self._unexplained = max(self._unexplained, old.unexplained)
            self._metered += self._visits - settled
        # Release 0.1.0 wrote at every tap, also where later ones count a sample.
        tag.extra_wear = max(tag.extra_wear, old.wear - _wear(old.chip, old.visits, tag.own))
        if old.occasion:
            self.visits_when_checked = self._visits
        self._before_sightings = self._latest, self._lost
        self._add_point(at, is_exact=old.is_dated)

    def _add_tag(self, uid: str, level: int) -> _Tag:
        tag = self._tags[uid] = _Tag([level], level)
        return tag

    def _go_by(self, counters: Reading | Sighting) -> None:
        """Take these as the item's counters, and look for the visits that they lack in those before them."""
        missing, previous = self._visits - counters.visits, self._latest
        if missing > 0 or self._lost:
            sources = list(self._lost)
            if previous and previous.visits:
                sources.append(Part(previous.chip, previous.counts, previous.visits))
            lost = []
            for part in sources:
                visits = missing if part is sources[-1] else min(missing, part.visits)
                if visits > 0:
                    lost.append(Part(part.chip, part.counts, visits))
                    missing -= visits
            self._lost = tuple(lost)
        self._latest = counters

    def _add_point(self, at: int, *, is_exact: bool) -> None:
        visits = max(self._visits, self._floor.visits) if self._floor else self._visits
        points = self.points
        if not points:
            self._guesses += visits > 0
        elif points[-1].visits > visits or points[-1].unexplained > self._unexplained:
            # This reading has shown that a sighting was false. The curve must never fall.
            for point in points:
                point.visits = min(point.visits, visits)
                point.unexplained = min(point.unexplained, self._unexplained)
        if not is_exact and points and not points[-1].is_exact and points[-1].at // DAY == at // DAY:
            points.pop()  # One day's sightings make one point, so that their order can't matter.
        points.append(
            Point(
                at, is_exact, visits, self._unexplained, self._doubtful, self._gaps, self._guesses,
                self._latest, self._lost,
            )
        )  # fmt: skip


def _with_sightings_in_place(facts: Sequence[Dated]) -> Sequence[Dated]:
    """What a device reports of a replaced tag happened before the replacement, however late it comes."""
    if not any(type(fact) is Sighting for _, _, fact in facts):
        return facts
    present, replaced_at = None, dict[str, int]()
    placed: list[Dated] = []
    for at, run, fact in facts:
        if isinstance(fact, Reading):
            if present not in (None, fact.uid):
                replaced_at[present or ""] = at
            present = fact.uid
            replaced_at.pop(present, None)
        is_late = isinstance(fact, Sighting) and fact.uid in replaced_at
        placed.append((replaced_at[fact.uid] - 1 if is_late else at, run, fact))  # type: ignore[union-attr]
    return sorted(placed, key=itemgetter(0))


def _wear(chip: str, visits: int, own: int) -> float:
    """Of a tag that has counted `own` of its visits itself."""
    endurance = chip_named(chip).endurance
    writes = writes_for(visits, endurance) - writes_for(max(0, visits - own), endurance)
    return max(writes / endurance, visits / MAX_VISITS)
