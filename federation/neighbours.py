"""User-to-user collaborative filtering, shared by the paper's schemes. No I/O.

Similarity is Pearson's over co-rated items. A target's neighbours are the `K` most similar users who rated
it, with a positive similarity. All who tie with the K-th are kept, so that the neighbourhood does not depend
on how users are spread, and no id has to cross to break a tie. Weights are whole numbers of billionths, so
that ties are exact. Users are compared with a few active users at a time, never all with all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from federation.ratings import Array, Estimates, Ratings

K = 40
SHRINKAGE = 50
"""A similarity over n items counts for n / (n + SHRINKAGE), in the schemes that shrink."""
UNIT = 10**9
_CELLS_AT_ONCE = 2**20


def pearson(stored: Ratings, active: Ratings) -> tuple[Array, Array]:
    """Similarities and the numbers of co-rated items, active users by stored users."""
    active = active.on(stored.items)
    powers = [stored.matrix(stored.values**power) for power in range(3)]
    similarities = np.zeros((len(active.users), len(stored.users)))
    overlaps = np.zeros(similarities.shape, np.int32)
    step = max(1, _CELLS_AT_ONCE // max(len(stored.users), len(stored.items), 1))
    for start in range(0, len(active.users), step):
        block = active.between(start, start + step)
        mask, given = np.zeros((2, len(block.items), len(block.users)))
        mask[block.columns, block.rows], given[block.columns, block.rows] = 1, block.values
        # Sums over each pair's co-rated items, where x is a stored user's rating and y an active user's.
        n, x, xx = (power @ mask for power in powers)
        y, xy, yy = powers[0] @ given, powers[1] @ given, powers[0] @ given**2
        x_spread, y_spread = n * xx - x * x, n * yy - y * y
        varied = (x_spread > 1e-9 * xx) & (y_spread > 1e-9 * yy)
        scale = np.sqrt(np.where(varied, x_spread * y_spread, np.inf))
        similarities[start : start + step] = ((n * xy - x * y) / scale).T
        overlaps[start : start + step] = n.T
    return similarities, overlaps


def as_weights(similarities: Array) -> Array:
    weights: Array = np.rint(np.clip(similarities, 0, 1) * UNIT).astype(np.int32)
    return weights


@dataclass(frozen=True)
class Neighbours:
    """Entry n is a neighbour for target `targets[n]`. Entries are in order of target, strongest first."""

    size: int
    targets: Array
    weights: Array
    deviations: Array
    floor: int

    @classmethod
    def find(
        cls, stored: Ratings, means: Array, weights: Array, rows: Array, columns: Array, floor: int
    ) -> "Neighbours":
        """For each target n, the best raters of item `columns[n]` by `weights[rows[n]]`.

        A column of -1 is an unknown item. A target with fewer than `floor` neighbours gets none.
        """
        by_item = stored.matrix(stored.values - means[stored.rows]).tocsc()
        lengths = np.concatenate([np.diff(by_item.indptr), [0]])[columns]
        parts = [(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0))]
        for chunk in _chunks(lengths):
            targets = np.repeat(chunk, lengths[chunk])
            entries = by_item.indptr[columns[targets]] + _ranks(targets)
            strengths = weights[rows[targets], by_item.indices[entries]]
            order = np.flatnonzero(strengths)
            order = order[_strongest_first(targets[order], strengths[order])]
            targets, strengths = targets[order], strengths[order]
            kept = strengths >= _weight_at(max(K, floor), targets, strengths, len(rows))[targets]
            kept &= np.bincount(targets)[targets] >= floor
            parts.append((targets[kept], strengths[kept], by_item.data[entries[order[kept]]]))
        targets, strengths, deviations = map(np.concatenate, zip(*parts, strict=True))
        return cls(len(rows), targets, strengths, deviations, floor)

    def best(self) -> tuple[Array, Array]:
        """How many of its K largest weights each target has, and those weights."""
        kept = _ranks(self.targets) < K
        return np.bincount(self.targets[kept], minlength=self.size), self.weights[kept]

    def sums(self, thresholds: Array) -> tuple[Array, Array]:
        """For each target, the sums of weighted deviations and of weights over those who reach its threshold.

        If they are fewer than the floor, the next strongest are added to make up that number.
        """
        reached = self.weights >= thresholds[self.targets]
        wanted = np.bincount(self.targets[reached], minlength=self.size) > 0
        padding = _weight_at(self.floor, self.targets, self.weights, self.size)
        kept = reached | (wanted[self.targets] & (self.weights >= padding[self.targets]))
        targets, weights = self.targets[kept], self.weights[kept] / UNIT
        return (
            np.bincount(targets, weights * self.deviations[kept], self.size).astype(np.float64),
            np.bincount(targets, weights, self.size).astype(np.float64),
        )


def thresholds(bests: list[tuple[Array, Array]], size: int) -> Array:
    """Merge local neighbourhoods: the K-th largest weight of each target, or 0 if it has fewer."""
    targets = np.concatenate([np.zeros(0, int), *(np.repeat(np.arange(size), counts) for counts, _ in bests)])
    weights = np.concatenate([np.zeros(0, int), *(weights for _, weights in bests)])
    order = _strongest_first(targets, weights)
    return _weight_at(K, targets[order], weights[order], size)


def estimates(
    sums: Array, counts: Array, deviations: Array, weights: Array, scale: tuple[float, float]
) -> Estimates:
    """The user's mean, from their `sums` and `counts`, plus the neighbours' weighted mean deviation."""
    means = np.where(counts > 0, sums / np.maximum(counts, 1), sum(scale) / 2)
    basis = np.where(weights > 0, "personal", np.where(counts > 0, "user-average", "mid-scale"))
    return Estimates(means + deviations / np.where(weights > 0, weights, np.inf), basis)


def _strongest_first(targets: Array, weights: Array) -> Array:
    """Sort by target, then by falling weight, with one key: no weight is as large as the multiplier."""
    return np.argsort(targets.astype(np.int64) * (2 * UNIT) - weights)


def _ranks(targets: Array) -> Array:
    """Each entry's place among those of its target, given sorted targets."""
    counts = np.bincount(targets)
    ranks: Array = np.arange(len(targets)) - (np.cumsum(counts) - counts)[targets]
    return ranks


def _weight_at(place: int, targets: Array, weights: Array, size: int) -> Array:
    """Each target's weight at this place, counted from 1 for the strongest. 0 if it has too few."""
    found = np.zeros(size, np.int32)
    there = _ranks(targets) == place - 1
    found[targets[there]] = weights[there]
    return found


def _chunks(lengths: Array) -> Iterator[Array]:
    """Runs of targets that have about `_CELLS_AT_ONCE` raters between them."""
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // _CELLS_AT_ONCE)) + 1
    for start, stop in pairwise([0, *cuts, len(lengths)]):
        yield np.arange(start, stop)
