"""Hides who was erased from the sums that partners see. No I/O.

If an erasure merely took one person out of exact sums, the sums that moved would list what they rated. So
no sum is exact. Everything here follows from a secret of the store's, which each erasure replaces. All sums
then move at once, and nobody else's ratings have to leave them. Nothing else replaces the secret, so asking
again gives the same answer. A partner can average some of the blur away only over several erasures, and
then sees those people's ratings mixed together.

With a floor of 1, which is off, all sums are exact.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from federation.ratings import Array, Ratings, UserBlocks

_WEIGHT_RANGE = 0.5
"""A user counts for 1 give or take this much. More would hide more, and cost accuracy."""
_MEAN_STEPS = 16


@dataclass(frozen=True, eq=False)
class Shared:
    """The ratings behind a repository's sums."""

    ratings: Ratings
    floor: int = 1
    secret: str = ""
    scale: tuple[float, float] = (0, 1)
    _blocks: list[UserBlocks] = field(default_factory=list, init=False)

    @cached_property
    def weights(self) -> Array:
        """How much each user counts in every sum."""
        return 1 + _WEIGHT_RANGE * self._draw("weight", self.ratings.users)

    def counts_and_means(self) -> tuple[Array, Array]:
        """Each item's raters and mean rating. They only start a fit off, so they can be rough."""
        ratings, weights = self.ratings, self.weights[self.ratings.rows]
        counts = np.bincount(ratings.columns, weights)
        means = np.bincount(ratings.columns, weights * ratings.values) / counts
        if self.floor == 1:
            return counts.astype(np.float64), means
        step = (self.scale[1] - self.scale[0]) / _MEAN_STEPS
        means = step * np.rint(means / step + self._draw("mean", ratings.items))
        floors = np.rint(counts / self.floor + self._draw("count", ratings.items))
        return self.floor * np.maximum(floors, 1), np.clip(means, *self.scale)

    def blocks(self, items: list[str]) -> UserBlocks:
        """Every round of a fit asks for the same items, so the last answer is kept."""
        if not self._blocks or self._blocks[0].items != items:
            self._blocks[:] = [UserBlocks(self.ratings, items)]
        return self._blocks[0]

    def _draw(self, purpose: str, names: Sequence[str]) -> Array:
        return draw(self.secret, purpose, names) * (self.floor > 1)


def above_floor(ratings: Ratings, floor: int, withdrawn: set[str]) -> Ratings:
    """The ratings of the items that have enough raters to be shared, and are not withdrawn."""
    enough = np.bincount(ratings.columns, minlength=len(ratings.items)) >= floor
    kept = ratings.on(sorted(set(compress(ratings.items, enough)) - withdrawn))
    # Drop the users who have no shared rating. They add only zeros, but would change how sums are rounded.
    active = kept.user_counts > 0
    rows = (np.cumsum(active, dtype=np.int32) - 1)[kept.rows]
    return Ratings(list(compress(kept.users, active)), kept.items, rows, kept.columns, kept.values)


def draw(secret: str, purpose: str, names: Sequence[str]) -> Array:
    """For each name, a number from -1 to 1 that only the holder of the secret can foresee."""
    key = f"{purpose} {secret}".encode()
    digests = b"".join(hashlib.blake2b(name.encode(), key=key, digest_size=4).digest() for name in names)
    drawn: Array = np.frombuffer(digests, "<i4") / 2**31
    return drawn
