"""The user model of Becchetti et al., section 2, as a generator of visits.

Items fall into clusters, and within a cluster their weights w_i follow Zipf's law. Visitor j has a
preference p_kj for each cluster k, and selects item i with probability p_kj w_i, independently of the rest.
The selected items are then visited in a weighted order: each next stop is drawn with odds p_kj w_i.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from reader.core.catalogue import Catalogue, Item

Floats = NDArray[np.float64]
PAPER_TOP_WEIGHT = 0.675
"""With one cluster of 100 items, this gives the paper's visits of about 3.5 items."""
_BATCH_CELLS = 1_000_000


class UserModel:
    """The defaults are the paper's synthetic experiment. The same seed and calls give the same visits.

    The paper leaves p_kj open. Here it is 1 for a visitor's favourite cluster, and uniform between 0 and
    `straying` for each of the others.
    """

    def __init__(
        self,
        items: int = 100,
        clusters: int | Sequence[int] = 1,
        *,
        top_weight: float = PAPER_TOP_WEIGHT,
        exponent: float = 1.0,
        straying: float = 0.3,
        seed: int = 0,
    ) -> None:
        """`clusters` is how many there are, of even size, or each item's cluster number."""
        if isinstance(clusters, int):
            clusters = (np.arange(items) * clusters // items).tolist() if 1 <= clusters <= items else []
        if not (0 < items == len(clusters) and 0 < top_weight <= 1 and 0 <= straying <= 1 and exponent >= 0):
            raise ValueError("A user model needs an item in each cluster, and probabilities from 0 to 1.")
        self._rng, self._clusters, self._straying = np.random.default_rng(seed), max(clusters) + 1, straying
        self.cluster_of = np.array(clusters)
        """By item number."""
        self._by_cluster = np.argsort(self.cluster_of, stable=True)
        runs = self.cluster_of[self._by_cluster]
        ranks = (np.arange(items) - np.searchsorted(runs, runs) + 1)[np.argsort(self._by_cluster)]
        self.weights: Floats = top_weight / ranks.astype(float) ** exponent
        """w_i, by item number."""
        # Or an algorithm that falls back on the catalogue's order would be handed the answer.
        self.reshuffle()
        self.items = [
            Item(f"{number + 1:03}", f"Item {number + 1}", f"Cluster {cluster + 1}")
            for number, cluster in enumerate(self.cluster_of.tolist())
        ]

    @classmethod
    def of(cls, catalogue: Catalogue, seed: int = 0) -> "UserModel":
        """Visitors for a real catalogue, with its clusters."""
        model = cls(len(catalogue), [*map(catalogue.cluster_number, range(len(catalogue)))], seed=seed)
        model.items = catalogue.items
        return model

    def reshuffle(self) -> None:
        """Shuffle the weights inside each cluster, to model a change in what is popular."""
        shuffled = np.lexsort((self._rng.random(len(self.weights)), self.cluster_of))
        self.weights = self.weights[shuffled][np.argsort(self._by_cluster)]

    def preferences(self, visitors: int) -> Floats:
        """Draw p_kj: a row for each visitor, and a column for each cluster."""
        preferences = self._rng.uniform(0, self._straying, (visitors, self._clusters))
        preferences[np.arange(visitors), self._rng.integers(self._clusters, size=visitors)] = 1
        return preferences

    def visits_of(self, preferences: Floats) -> Iterator[list[int]]:
        """The item numbers that each of these visitors stops at, in order. Some stop nowhere."""
        step = max(1, _BATCH_CELLS // len(self.weights))
        for start in range(0, len(preferences), step):
            profiles = preferences[start : start + step, self.cluster_of] * self.weights
            visitors, items = np.nonzero(self._rng.random(profiles.shape) < profiles)
            # Sorting by exponential waiting times is a weighted draw without replacement.
            waits = self._rng.exponential(size=len(items)) / profiles[visitors, items]
            ordered = items[np.lexsort((waits, visitors))]
            for visit in np.split(ordered, np.searchsorted(visitors, np.arange(1, len(profiles)))):
                yield visit.tolist()

    def visits(self, count: int, *, keep_empty: bool = False) -> list[list[int]]:
        """The next visits. The paper counts visitors who stop nowhere, and no log has them."""
        visits: list[list[int]] = []
        while len(visits) < count:
            drawn = self.visits_of(self.preferences(count - len(visits)))
            visits += drawn if keep_empty else filter(None, drawn)
        return visits
