"""An item's counters at one point of its life: those of its tag, and earlier ones that the tag lacks."""

from functools import cached_property

from reader.storage.counts import decode_counts, head_of
from tagformat.chips import chip_named
from tagformat.head import Head
from tagformat.image import Counters
from tools.history.facts import Part, Reading, Sighting
from tools.history.fitting import filled_ledger, with_earlier_counts
from tools.history.store import FactStore


class ItemCounts:
    """It is decoded only on demand, since the ledgers of a large venue would not all fit in memory."""

    def __init__(
        self, store: FactStore, latest: Reading | Sighting, data: bytes, lost: tuple[Part, ...]
    ) -> None:
        self._store, self._latest, self._data, self.lost = store, latest, data, lost
        self.uid, self.chip, self.visits = latest.uid, chip_named(latest.chip), latest.visits

    @cached_property
    def head(self) -> Head:
        return head_of(self.chip, self._data)

    @cached_property
    def lost_counters(self) -> list[tuple[Counters, int]]:
        """Oldest first, each with how many of its visits the tag lacks."""
        found = ((self._counters(part), part.visits) for part in self.lost)
        return [(counters, visits) for counters, visits in found if counters]

    def whole(self, half_life: int | None, last_reading: Reading | None = None) -> Counters:
        """With all the item's visits. A device reads no ledger, so that comes from the `last_reading`."""
        counters = decode_counts(self.chip, self._data)
        counters = counters._replace(label=counters.label._replace(item=self._latest.item))
        is_of_this_tag = last_reading and last_reading.uid == self.uid and last_reading is not self._latest
        if counters.segments and last_reading and is_of_this_tag and (read := self._counters(last_reading)):
            # Lifetime counts only grow, so the higher of two is the later.
            seen = counters.before
            before = seen | {item: max(count, seen.get(item, 0)) for item, count in read.before.items()}
            counters = counters._replace(segments=filled_ledger(counters.label.shape, before, exact=False))
        for earlier, visits in self.lost_counters:
            counters = with_earlier_counts(counters, earlier, visits, half_life)
        return counters

    def for_lists(
        self, half_life: int | None, last_reading: Reading | None = None
    ) -> tuple[Head, dict[int, int] | None]:
        """The head and the ledger of `whole`, which most items can be spared."""
        if not self.lost and not self.head.shape.segments:
            return self.head, None
        whole = self.whole(half_life, last_reading)
        return whole.head, whole.before if whole.segments else None

    def _counters(self, source: Reading | Part) -> Counters | None:
        data = self._store.content(source.counts)
        return decode_counts(chip_named(source.chip), data) if data else None
