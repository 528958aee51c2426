"""The prepared evidence, fitted to the catalogue as it is now."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reader.core.ranking.evidence import ALIKE, NO_EVIDENCE, PAIRED, Evidence, Table, empty_table
from reader.core.ranking.item_table import Floats, Ints, ItemTable

_CLEARLY_ALIKE = 0.2
_MOST = 0.5
"""As a share of the catalogue."""
_FEWEST_TO_JUDGE, _UNJUDGED = 8, 0.6
"""The trust in the order of a catalogue that says nothing of it."""
_BESIDE = 3
"""In places of the catalogue."""
_BESIDE_BY_CHANCE = 4 * _BESIDE
"""In any order, about so many items have one of their two most alike beside them."""


class Prepared:
    """Arrays have a row for each item and for `no_item`. What is known of a copy goes to the listed one."""

    def __init__(self, table: ItemTable, evidence: Evidence = NO_EVIDENCE) -> None:
        likeness, touches, learnt = evidence
        self.table, self.evidence = table, evidence
        self.alike: Table = self._fitted(likeness.alike if likeness else empty_table(ALIKE, 0, 0), ALIKE)
        # A closed item has no words to go by, unless another copy of it is open.
        self.alike = self.alike[table.shown_as]
        self.paired: Table = self._fitted(learnt.paired if learnt else empty_table(PAIRED, 0, 0), PAIRED)
        self.family: Ints = table.numbers.copy()
        if likeness:
            known = likeness.family[: table.no_item]
            self.family[: len(known)] = known
        self.touches = self._by_work(touches)
        self.uses = self._by_work(learnt.uses if learnt else None)
        self.popularity = self.touches + self.uses
        alike = self.alike[table.listed].ravel()
        strengths = alike["words"].astype(float) + alike["labels"]
        self.likeness_to_all = table.summed_by_work(
            np.asarray(np.bincount(alike["item"], strengths, len(table.numbers)), float)
        )
        # Where each run of near-copies ends in the catalogue.
        starts = np.append(np.flatnonzero(np.diff(self.family)) + 1, table.no_item)
        self.past_near_copies: Ints = starts.take(starts.searchsorted(table.numbers, "right"), mode="clip")
        """For each item, the next in the catalogue that is not a near-copy of it."""

        closest = self.alike[table.listed, :2]
        is_real = closest["item"] != table.no_item
        is_clear = (is_real & (closest["words"] + closest["labels"] >= _CLEARLY_ALIKE)).any(1)
        is_rich = bool(is_clear.sum() > _MOST * table.listed_count)
        self.has_likeness = is_rich or bool((is_real & (closest["labels"] > 0)).any())
        """A few names that happen to share a word don't count."""
        self.trust_in_order = _trust_in_order(table, closest["item"] if is_rich else None)
        """From 0 to 1: how far items that are listed together also stand together."""

    def _fitted(self, rows: Table, kind: np.dtype[np.void]) -> Table:
        no_item = self.table.no_item
        fitted = empty_table(kind, no_item + 1, rows.shape[1])
        fitted[: min(len(rows), no_item)] = rows[:no_item]
        fitted["item"] = self.table.shown_as[np.minimum(fitted["item"], no_item)]
        return fitted

    def _by_work(self, counts: NDArray[Any] | None) -> Floats:
        known = np.zeros(0) if counts is None else np.nan_to_num(counts[: self.table.no_item]).clip(0)
        return self.table.summed_by_work(np.pad(known, (0, len(self.table.numbers) - len(known))))


def _trust_in_order(table: ItemTable, most_alike: NDArray[np.uint16] | None) -> float:
    """Judged by the map if there is one, and else by whether rooms or alike items are listed together."""
    listed = np.flatnonzero(table.listed)
    placed = listed[table.placed[listed]]
    if len(listed) < _FEWEST_TO_JUDGE:
        return _UNJUDGED
    if 2 * len(placed) > len(listed):
        to_next, to_any = (table.distances(placed, np.roll(placed, by)) for by in (1, len(placed) // 2))
        return max(0.0, 2 * float(np.mean(~(to_next >= to_any))) - 1)
    found = []
    if table.has_clusters:
        rooms = table.cluster[listed]
        sizes = np.unique(rooms, return_counts=True)[1]
        by_chance, most = (sizes * (sizes - 1)).sum() / len(listed), len(listed) - len(sizes)
        found.append(((rooms[1:] == rooms[:-1]).sum() - by_chance) / max(1, most - by_chance))
    if most_alike is not None:
        is_beside = (np.abs(most_alike - listed[:, None]) <= _BESIDE) & (most_alike != table.no_item)
        found.append((is_beside.any(1).sum() - _BESIDE_BY_CHANCE) / len(listed) / _MOST)
    return float(np.clip(max(found, default=_UNJUDGED), 0, 1))
