"""What the catalogue tells the ranking, as arrays."""

import numpy as np
from numpy.typing import NDArray

from reader.core.catalogue import Catalogue
from reader.core.ranking.reasons import Reason

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
NEIGHBOURS = 8


class Site:
    """Arrays by item number. The extra last place, `nothing`, stands for an empty slot or an unknown item."""

    def __init__(self, catalogue: Catalogue) -> None:
        count = self.nothing = len(catalogue)
        self.open = np.ones(count + 1, bool)
        self.closed = np.array(
            [*catalogue.retired, *(n for n, item in enumerate(catalogue.items) if item.closed), count]
        )
        self.open[self.closed] = False
        self.cluster = np.array([*map(catalogue.cluster_number, range(count)), -1])
        self.has_clusters = len(set(self.cluster[self.open].tolist())) > 1
        self.new = np.array(sorted(catalogue.new), np.intp)
        places = [(item.lat, item.lon) for item in catalogue.items]
        lat, lon = np.radians(np.array([*places, (None, None)], float)).T
        self._points = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], 1)
        self.placed = ~np.isnan(self._points[:, 0])
        self._neighbours = np.full((count + 1, NEIGHBOURS), -1, np.intp)

    def by_nearness(self, item: int, count: int, barred: NDArray[np.bool_] | None = None) -> Ints:
        """Open items, nearest first: by coordinates, or else the same cluster in the catalogue's order."""
        size = self.nothing + 1
        distance = 10.0 + (np.arange(size) - item) % size / size + (self.cluster != self.cluster[item])
        if self.placed[item]:
            np.copyto(distance, ((self._points - self._points[item]) ** 2).sum(1), where=self.placed)
        allowed = self.open.copy() if barred is None else self.open & ~barred
        allowed[item] = False
        others = np.flatnonzero(allowed)
        if len(others) > count:
            others = others[distance[others] <= np.partition(distance[others], count - 1)[count - 1]]
        return others[np.argsort(distance[others], kind="stable")][:count]

    def reason(self, here: int, there: int) -> Reason:
        if self.placed[here] and self.placed[there]:
            return Reason.CLOSE_BY
        same = self.has_clusters and self.cluster[here] == self.cluster[there]
        return Reason.SAME_CLUSTER if same else Reason.NOT_SEEN

    def neighbours(self, items: Ints) -> Ints:
        found = self._neighbours[items]
        if found.min() >= 0:
            return found
        for item in set(items[found[:, 0] < 0].tolist()):
            nearest = self.by_nearness(item, NEIGHBOURS)
            self._neighbours[item] = self.nothing
            self._neighbours[item, : len(nearest)] = nearest
        return self._neighbours[items]
