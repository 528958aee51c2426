"""What all rivals share: from scores to lists, with popularity for ties.

A rival scores all the taps of one visit in one go, under several settings at once, and then learns that
visit. Its scores have a column for each candidate, most popular first, so the first best breaks a tie.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from emulator.measures import Ints
from reader.core.ranking.item_table import ItemTable
from reader.core.ranking.recommendation import NONE
from tools.studies.evaluation.rivals.pairs import PairCounts, Scores
from tools.studies.evaluation.trial import Trial

# Scores are worked out in pieces that stay in the processor's cache.
_PIECE_CELLS = 400_000


def best_columns(scores: Scores, top: int) -> Ints:
    """The best along the last axis, and NONE once only -inf is left. Overwrites `scores`."""
    rows = scores.reshape(-1, scores.shape[-1])
    best, every = np.full((len(rows), top), NONE), np.arange(len(rows))
    for place in range(min(top, rows.shape[1])):
        chosen = rows.argmax(1)
        best[:, place] = np.where(rows[every, chosen] > -np.inf, chosen, NONE)
        rows[every, chosen] = -np.inf
    return best.reshape(*scores.shape[:-1], top)


class NoSetting(NamedTuple):
    pass


class Rival(ABC):
    SETTINGS: ClassVar[Sequence[Any]] = (NoSetting(),)
    TUNED_FOR: ClassVar[str] = "precision"
    MAY_TUNE_ON_SAMPLE: ClassVar[bool] = False
    """Whether its time goes on scoring under many settings, so that choosing one first is quicker."""

    def __init__(self, trial: Trial, settings: Sequence[Any] | None = None) -> None:
        """`settings` are some of SETTINGS, or else all."""
        self.trial, self.settings = trial, settings or self.SETTINGS
        self.visitors = np.zeros(trial.items, np.intp)
        """F, by item."""
        self._by_popularity, self.column_of = np.arange(trial.items), np.zeros(trial.items, np.intp)
        self._clusters = ItemTable(trial.catalogue).cluster if trial.same_cluster else None

    @classmethod
    def is_slow_on(cls, trial: Trial) -> bool:
        """Whether it would take far longer than everything else on this log."""
        return False

    def learn(self, visit: Ints) -> None:
        self.visitors[visit] += 1

    def lists(self, visit: Ints) -> Ints:
        """By setting, tap and place, for all but the last stop."""
        columns, lists = self._columns(visit), []
        self.column_of[columns] = np.arange(len(columns))
        seen, start = self.column_of[visit], 0
        for scores in self.scores(visit[:-1], columns):
            stop = start + len(scores)
            taps, earlier = np.nonzero(np.tri(len(scores), stop, start, bool))
            scores[taps, :, seen[earlier]] = -np.inf
            if self._clusters is not None:
                elsewhere = self._clusters[visit[start:stop], None, None] != self._clusters[columns]
                np.copyto(scores, -np.inf, where=elsewhere)
            lists.append(best_columns(scores, self.trial.top))
            start = stop
        items: Ints = np.append(columns, NONE)[np.concatenate(lists)]
        return items.swapaxes(0, 1)

    def _columns(self, visit: Ints) -> Ints:
        # The last order is nearly right, which makes a stable sort quick.
        order = self._by_popularity
        order = self._by_popularity = order[
            np.argsort(order - self.visitors[order] * len(order), stable=True)
        ]
        candidates = self.candidates(visit) if self._clusters is None else None
        if candidates is None:
            return order
        wanted = np.zeros(len(order), bool)
        wanted[candidates] = wanted[visit] = wanted[order[: len(visit) + self.trial.top]] = True
        return order[wanted[order]]

    def candidates(self, visit: Ints) -> Ints | None:
        """The items that may get a score, or None for all. Popular ones are added to fill a list."""
        return None

    @abstractmethod
    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        """Pieces by tap, setting and column."""

    def pieces(self, stops: Ints, columns: Ints) -> Iterator[Ints]:
        step = max(1, _PIECE_CELLS // (len(columns) * len(self.settings)))
        return (stops[start : start + step] for start in range(0, len(stops), step))


class RowSums(Rival):
    """A tap's score is its item's row, plus a fraction of the previous tap's score."""

    counts: PairCounts
    kept: Scores | None = None
    """That fraction, for each setting, as a column. None keeps it all."""

    def candidates(self, visit: Ints) -> Ints | None:
        return self.counts.candidates(visit)

    def scores(self, stops: Ints, columns: Ints) -> Iterator[Scores]:
        previous = np.zeros((len(self.settings), len(columns)), np.float32)
        for piece in self.pieces(stops, columns):
            rows = self.rows(self.counts.rows(piece, columns, self.column_of), columns)
            for row in rows:
                row += previous if self.kept is None else previous * self.kept
                previous = row
            previous = previous.copy()
            yield rows

    @abstractmethod
    def rows(self, counts: Scores, columns: Ints) -> Scores:
        """From counts by item, channel and column, to rows by item, setting and column."""
