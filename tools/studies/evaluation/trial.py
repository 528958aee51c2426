"""A visit log, and the rules that every contender plays it by."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from emulator.measures import Ints, warm_up
from reader.core.catalogue import Catalogue
from tools.evidence.likeness import likeness_of

_EARLY_TAPS, _WARM_UP_SAMPLE = 10_000, 8
"""After so many taps, one visit in so many of the warm-up is enough."""


class Trial:
    """Visits in their order of play, without returns, in flat arrays that are cheap to send to a process."""

    def __init__(
        self, catalogue: Catalogue, visits: Iterable[Iterable[int]], top: int = 3, same_cluster: bool = False
    ) -> None:
        self.catalogue, self.top, self.same_cluster = catalogue, top, same_cluster
        distinct = [list(dict.fromkeys(visit)) for visit in visits]
        self.stops = np.array([item for visit in distinct for item in visit], np.int32)
        self.lengths = np.array([len(visit) for visit in distinct], np.intp)
        self.bounds = np.concatenate([[0], self.lengths.cumsum()])
        self.taps = np.maximum(self.lengths - 1, 0)
        """For each visit, the taps that have a later stop."""
        self.warm = warm_up(len(distinct))
        visits = np.arange(len(distinct))
        is_skipped = (
            (self.taps.cumsum() > _EARLY_TAPS) & (visits < self.warm) & (visits % _WARM_UP_SAMPLE > 0)
        )
        self.asked = (self.taps > 0) & ~is_skipped
        """For each visit, whether it gets lists. Only the learning curve needs any in the warm-up."""
        self.items = len(catalogue)
        self.likeness = likeness_of(catalogue)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Ints:
        return self.stops[self.bounds[index] : self.bounds[index + 1]].astype(np.intp)

    def __iter__(self) -> Iterator[Ints]:
        return map(self.__getitem__, range(len(self)))

    @property
    def scored_taps(self) -> int:
        return int(self.taps[self.warm :].sum())

    def batches(self, stops: int, visits: range | None = None) -> Iterator[range]:
        """Runs of whole visits, with about so many stops in each."""
        first, end = (0, len(self)) if visits is None else (visits.start, visits.stop)
        starts = first + np.flatnonzero(np.diff(self.bounds[first:end] // stops, prepend=-1))
        return (range(*span) for span in pairwise([*starts.tolist(), end]))

    def pairs(self) -> sparse.csr_array:
        """True for every two items that share a visit, and for a visited item with itself."""
        cells = (np.ones(len(self.stops), bool), self.stops.copy(), self.bounds.astype(np.int32))
        visits = sparse.csr_array(cells, shape=(len(self), self.items))
        return visits.T.tocsr() @ visits
