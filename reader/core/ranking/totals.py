"""The snapshot in memory: the latest totals known for each tag.

A tag counts where its visitors came *from*. So the rows of all the other tags say where an item's visitors
went *to*, and `Totals` keeps them in arrays that can be searched for that in a moment.
"""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import Floats, Ints
from reader.core.ranking.lookup import Index
from tagformat import head_arrays
from tagformat.head import Head
from tagformat.head_arrays import EMPTY, Words

_HEADS_AT_ONCE = 2_000
_TAGS_WORTH_AN_INDEX = 2_500_000
"""A search that would pass this many tags, as when every item is ranked, sorts the slots first."""


class Row(NamedTuple):
    head: Head
    ledger: Mapping[int, int] | None = None
    """N_ir by item number, for a tag whose whole ledger was read."""
    phones: int = 0
    """About how many ordinary phones have touched the tag."""


class Facts(NamedTuple):
    """Arrays of what rows say about their own tags. All is zero for a tag that has no row."""

    visits: Floats
    writers: Floats
    phones: Floats
    pace: Floats
    epoch: Floats
    buckets: Floats
    before: Floats
    """The sum of `before` over the tag's entries."""
    just_before: Floats


class Totals:
    """It takes what it is given: which reading is newer, and which to trust, is for its caller to say."""

    def __init__(self, items: int, rows: Iterable[tuple[int, Row]] = ()) -> None:
        """`items` is the length of the catalogue."""
        self.rows: dict[int, Row] = dict(rows)
        """By item number. Change it only through `put`."""
        self._ledgers: Ledgers | None
        self._by_item: Index | None
        self._start_arrays(items)
        self.prepare(items)

    def put(
        self, item: int, head: Head, ledger: Mapping[int, int] | None = None, phones: int | None = None
    ) -> None:
        """Replace a tag's row. None keeps the ledger or the phones that are known. `head` is not copied."""
        old = self.rows.get(item) or Row(head)
        self.rows[item] = Row(
            head, old.ledger if ledger is None else ledger, old.phones if phones is None else phones
        )
        self._changed.add(item)
        if ledger is not None and ledger is not old.ledger and (ledger or old.ledger):
            self._ledgers = None

    def _start_arrays(self, items: int) -> None:
        self._size, self._changed = items, set(self.rows)
        self.facts: Floats = np.zeros((len(Facts._fields), items + 1))
        """By field of `Facts` and item number, with a last column of zeros."""
        # By slot and then tag, because a search looks at the same few slots of every tag.
        self._items, self._counts = np.zeros((0, items), np.uint16), np.zeros((0, items), np.uint32)
        self._geometries: set[tuple[int, int]] = set()
        self._ledgers = self._by_item = None

    def prepare(self, items: int) -> None:
        """Bring the arrays up to date with the rows, for a catalogue of this length."""
        if items != self._size:
            self._start_arrays(items)
        changed, self._changed = sorted(item for item in self._changed if item < items), set()
        for start in range(0, len(changed), _HEADS_AT_ONCE):
            self._decode(changed[start : start + _HEADS_AT_ONCE])
        if self._ledgers is None:
            self._ledgers = Ledgers({tag: row.ledger for tag, row in self.rows.items() if row.ledger}, items)

    def _decode(self, tags: list[int]) -> None:
        rows = [self.rows[tag] for tag in tags]
        self._by_item = None
        heads, columns = [row.head for row in rows], np.array(tags)
        items, counts, _ = head_arrays.decode_slots(heads)
        width = items.shape[1]
        if (more := width - len(self._items)) > 0:
            self._items = np.pad(self._items, ((0, more), (0, 0)), constant_values=EMPTY)
            self._counts = np.pad(self._counts, ((0, more), (0, 0)))
        self._items[:width, columns], self._counts[:width, columns] = items.T, counts.T
        self._items[width:, columns] = EMPTY
        self._geometries.update({head.shape[:2] for head in heads})
        own = [
            (head.visits, head.writers, phones, head.pace, head.epoch, head.shape.buckets)
            for head, _, phones in rows
        ]
        sums = head_arrays.before(counts).sum(1), head_arrays.just_before(counts).sum(1)
        self.facts[:, columns] = np.concatenate([np.array(own).T, sums])

    def mentions(self, items: Ints) -> tuple[Ints, Ints, Words]:
        """Every slot about any of these items: the place in `items`, the tag, and the slot's counts."""
        if len(items) * self._size > _TAGS_WORTH_AN_INDEX and self._by_item is None:
            filled = np.flatnonzero(self._items != EMPTY)
            self._by_item = Index(self._items.take(filled), filled % self._size, self._counts.take(filled))
        if self._by_item is not None:
            places, tags, counts = self._by_item.rows_of(items)
            return places, tags, counts.astype(np.uint32)
        # An item can be only in its own bucket, which is at other slots on tags of another geometry.
        buckets = [items[:, None] % count * ways + np.arange(ways) for count, ways in self._geometries]
        slots = np.concatenate(buckets or [np.zeros((len(items), 0), np.intp)], 1)
        found = np.flatnonzero(self._items[slots] == items.astype(np.uint16)[:, None, None])
        searched, tags = np.divmod(found, self._size)
        return searched // max(1, slots.shape[1]), tags, self._counts[slots.take(searched), tags]

    @property
    def ledgers(self) -> "Ledgers":
        assert self._ledgers is not None, "call prepare() first"
        return self._ledgers


class Ledgers:
    """The counts of all ledgers, to be looked up by tag or by item."""

    def __init__(self, ledgers: Mapping[int, Mapping[int, int]], size: int) -> None:
        tags = np.repeat(np.fromiter(ledgers, np.int32), [len(ledger) for ledger in ledgers.values()])
        items = np.fromiter(chain.from_iterable(ledgers.values()), np.int32)
        counts = np.fromiter(chain.from_iterable(ledger.values() for ledger in ledgers.values()), np.int32)
        known = np.maximum(tags, items) < size
        tags, items, counts = tags[known], items[known], counts[known]
        self.came_from = Index(tags, items, counts)
        """By tag r: an item i, and N_ir."""
        self.went_to = Index(items, tags, counts)
        """By item i: a tag r, and N_ir."""

    def __bool__(self) -> bool:
        return bool(self.came_from)
