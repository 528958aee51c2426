"""One tag's visits and touches, followed from reading to reading.

Only what a tag *gains* between two readings is visitors. A write moves the level that the next gain is
measured from, and adds nothing. Wherever the facts allow two stories, the one with fewer visits is taken, so
that no visit is counted twice.

A device's sighting has no date of its own. It counts only where it shows more visits than the tag was ever
known to hold, and the next reading by staff takes its place.
"""

from tagformat.chips import chip_named
from tagformat.head import MAX_VISITS
from tagformat.sampling import writes_for
from tools.history.facts import Problem, Reading, Sighting

_COUNTS_NOBODY = {Problem.LOCKED, Problem.FAILING}
"""At such a tag, every borrower's touch looks like a phone's."""


class TagTrack:
    """Each figure is for the tag's whole life, sightings included."""

    def __init__(self, level: int) -> None:
        """`level` is the most visits that it can have been given to start with."""
        self.levels = [level]
        """The visits that it may have held since staff last read it. After a write, the old and the new."""
        self.visits = 0
        """Those that it counted itself."""
        self.unexplained = 0
        """Touches that were neither visits nor the staff's: phones, and devices' failed taps."""
        self.doubtful = 0
        """Those of them that may have been visits which it lost."""
        self.gaps = 0
        """How often it may have lost visits that nobody had read."""
        self.guesses = 0
        """How often it was credited with visits that may have happened much earlier."""
        self.is_gap_open = False
        """Whether it may have lost visits since it was last read."""
        self.staff_touches = 0
        """Since it was last read."""
        self.touches: int | None = None
        """Its touch counter at that reading."""
        self.extra_wear = 0.0
        self.highest = level
        """The most visits that it has been known to hold."""
        self._read_in: int | None = None
        self._seen = self._seen_confirmed = self._seen_unexplained = 0
        """The gain that sightings show since that reading; the same from those in which it proved its
        password; and the unexplained touches that they show."""

    @property
    def has_doubtful_sightings(self) -> bool:
        """What a device saw may be from before the tag lost visits, and so from long ago."""
        return self._seen > 0 and (self.gaps > 0 or self.is_gap_open)

    def read(self, run: int, reading: Reading, restored_to: int | None) -> None:
        """`restored_to` is what a restore would have given it, if it lacks any of its item's visits."""
        touched = None
        if reading.touches is not None and self.touches is not None:
            touched = reading.touches - self.touches - self.staff_touches - reading.staff_touches
        gain = self._gain(run, reading.visits)
        if touched is not None and gain > max(0, touched) and restored_to and reading.visits >= restored_to:
            # More visits than touches: it has been restored from a copy of the folder.
            gain, self.is_gap_open = min(gain, reading.visits - restored_to + self._seen), True
        if Problem.INFLATED in reading.problems:
            gain, self.is_gap_open = 0, True
        elif gain < self._seen_confirmed and not self.gaps:
            # A device saw more than it holds now, so it has been rolled back since. After an earlier gap,
            # the sighting is more likely from before that, where the loss is already on record.
            gain, self.is_gap_open, self.guesses = self._seen_confirmed, True, self.guesses + 1
        self.visits += gain - self._seen
        unexplained = 0 if touched is None or touched < gain else touched - gain
        self.unexplained += unexplained - self._seen_unexplained
        if self.is_gap_open or not _COUNTS_NOBODY.isdisjoint(reading.problems):
            self.doubtful += unexplained
        self.gaps, self.is_gap_open = self.gaps + self.is_gap_open, False
        self.levels, self.highest = [reading.visits], max(self.highest, reading.visits)
        self.touches, self._read_in = reading.touches, run
        self._seen = self._seen_confirmed = self._seen_unexplained = self.staff_touches = 0

    def _gain(self, run: int, visits: int) -> int:
        """The fewest visits that bring it from a level that it may have held to this one."""
        if len(self.levels) == 1 and self.levels[0] <= visits:
            return visits - self.levels[0]
        possible = {level for level in self.levels if level <= visits}
        is_unclear = len(possible) > 1 and self._read_in != run
        is_rolled_back = not possible and self._read_in is not None
        self.is_gap_open |= is_unclear or is_rolled_back
        return visits - max(possible, default=visits)

    def write(self, run: int, visits: int) -> None:
        # Staff read a tag before they write it, unless it is past reading.
        self.is_gap_open |= self._read_in != run
        self.let_sightings_stand()
        self.levels, self.highest = [*self.levels, visits], max(self.highest, visits)

    def let_sightings_stand(self) -> None:
        """For when no staff will read the counts that it holds now."""
        self.guesses += self.gaps > 0 and self._seen > 0
        self.levels = [level + self._seen for level in self.levels]
        self._seen = self._seen_confirmed = 0

    def see(self, sighting: Sighting) -> None:
        if (gain := sighting.visits - self.highest) > 0:
            self.visits, self.highest, self._seen = self.visits + gain, sighting.visits, self._seen + gain
            if not sighting.unconfirmed:
                self._seen_confirmed = self._seen
        # Its counter is of use only while sightings can also tell the visits since the last reading.
        is_followed = self.levels == [self.highest - self._seen] and not self.is_gap_open
        if sighting.counter and self.touches is not None and is_followed:
            gained, touched = sighting.counter[0] - self.levels[0], sighting.counter[1] - self.touches
            more = touched - self.staff_touches - gained - self._seen_unexplained
            if gained >= 0 and more > 0:
                self.unexplained, self._seen_unexplained = (
                    self.unexplained + more,
                    self._seen_unexplained + more,
                )


def wear_of(chip: str, visits: int, own: int) -> float:
    """The share of its rated life that a tag has used, if it has counted `own` of its visits itself."""
    endurance = chip_named(chip).endurance
    writes = writes_for(visits, endurance) - writes_for(max(0, visits - own), endurance)
    return max(writes / endurance, visits / MAX_VISITS)
