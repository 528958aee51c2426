"""What the catalogue tells the ranking, as arrays by item number."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from reader.core.catalogue import Catalogue, Item
from reader.core.ranking.reasons import Reason

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
NEIGHBOURS = 16
UNKNOWN = -1
_CLOSE_BY = 8
"""Only so many of the nearest items are said to be close by, and only within a short walk."""
EARTH_RADIUS_M = 6_371_000
"""The unit of distances on the globe."""
_WALK_ON_GLOBE = 500 / EARTH_RADIUS_M
_WALK_ON_PLAN = 0.3
"""As a share of the plan, whose scale is unknown."""


class ItemTable:
    """Each array has one more place than the catalogue, `no_item`: an empty slot, or an unknown item."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.no_item = catalogue, len(catalogue)
        self.numbers = np.arange(self.no_item + 1)
        column = dict(
            zip(Item._fields, zip(*catalogue.items, Item("", "", closed=True), strict=True), strict=True)
        )
        self.open: Bools = ~np.array(column["closed"], bool)
        self.open[list(catalogue.retired)] = False
        self.cluster = _first_alike(column["cluster"])
        self._has_room = np.array(column["cluster"], bool)
        # What is published of a closed item has no cluster, and it must still give a list.
        self.cluster[~self.open & ~self._has_room] = UNKNOWN
        self.has_clusters = bool(self.open.any() and np.ptp(self.cluster[self.open]))
        self.floor = np.where(np.array(column["floor"], bool), _first_alike(column["floor"]), UNKNOWN)
        self.has_floors = len(set(column["floor"]) - {""}) > 1

        self.work = np.where(np.array(column["work"], bool), _first_alike(column["work"]), self.numbers)
        """The first copy of the same work, or else the item itself."""
        self.has_copies = bool((self.work != self.numbers).any())
        first_open = np.full(len(self.numbers), self.no_item)
        np.minimum.at(first_open, self.work[self.open], self.numbers[self.open])
        self.shown_as: Ints = first_open[self.work]
        """The copy that stands for an item in a list. `no_item` if no copy is open."""
        self.listed: Bools = self.open & (self.shown_as == self.numbers)
        self.listed_count = int(self.listed.sum())
        self.promoted: Ints = np.unique(self.shown_as[np.array(column["promoted"], bool) & self.open])
        new = np.array(sorted(catalogue.new), np.intp)
        self.new: Ints = new[self.listed[new] & (self.work[new] == new)]

        places = np.array(column["route"], float)
        self.route: Floats = np.where(np.isnan(places), np.nan, np.unique(places, return_inverse=True)[1])
        """Places on the route, renumbered 0, 1, 2 and so on. NaN for an item that is not on it."""
        self._set_points(*(np.array(column[name], float) for name in ("x", "y", "lat", "lon")))
        is_mapped = self.placed.any() or not np.isnan(places).all()
        self.has_places = bool(self.has_clusters or self.has_floors or is_mapped)
        route = np.nan_to_num(self.route, nan=UNKNOWN).astype(np.intp)
        groups = (route, self.floor * len(self.numbers) + self.cluster, self.floor, 0 * route)
        self._orders = [self._sorted_by(group) for group in groups if self.listed.any()]
        self._neighbours = np.full((len(self.numbers), NEIGHBOURS), UNKNOWN, np.int32)

    def _set_points(self, x: Floats, y: Floats, lat: Floats, lon: Floats) -> None:
        """A place on a floor's plan is taken before a place on the globe."""
        on_plan, on_globe = ~np.isnan(x + y), ~np.isnan(lat + lon)
        lat, lon = np.radians(lat), np.radians(lon)
        globe = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
        self._points = np.where(on_plan, [x, y, 0 * x], globe)
        self.on_plan: Bools = on_plan
        self.placed: Bools = on_plan | on_globe
        self._short_walk = np.where(on_plan, _WALK_ON_PLAN, _WALK_ON_GLOBE)
        # Distances mean something only within one map: a floor's plan, or the globe at one floor.
        self._map = 2 * self.floor + on_plan

    def distances(self, here: Ints, there: Ints) -> Floats:
        """In the units of their map, and NaN for items that share none."""
        squares = sum((axis[here] - axis[there]) ** 2 for axis in self._points)
        return np.where(self._map[here] == self._map[there], np.sqrt(squares), np.nan)

    def on_other_floor(self, here: Ints, there: Ints) -> Bools:
        ours, theirs = self.floor[here], self.floor[there]
        other: Bools = (ours != theirs) & (ours != UNKNOWN) & (theirs != UNKNOWN)
        return other

    def in_same_room(self, here: Ints, there: Ints) -> Bools:
        """Two floors may each have a "Room 1"."""
        same: Bools = (self.cluster[here] == self.cluster[there]) & self._has_room[here] & self.has_clusters
        return same & ~self.on_other_floor(here, there) if self.has_floors else same

    def summed_by_work(self, counts: Floats) -> Floats:
        """From a count for each item, to the sum over its copies for each listed item, and 0 for the rest."""
        sums = np.bincount(self.shown_as, counts, len(counts)) if self.has_copies else counts
        return np.asarray(sums * self.listed, float)

    def by_nearness(self, here: Ints, there: Ints, count: int) -> Ints:
        """Where to go with only the catalogue to go by: the best of a row of items for each item `here`.

        Items fall into tiers: onward on the route; placed on the same map; in the same cluster; on the same
        floor; on another floor; behind on the route. A fraction below 1 orders each tier, by steps along the
        route, by distance, or else by how soon the item follows in the catalogue.
        """
        size, here = len(self.numbers), here[:, None]
        keys = 2 + (self.cluster[there] != self.cluster[here]) + (there - here) % size / size
        if self.placed[here].any():
            distances = self.distances(here, there)
            keys = np.fmin(keys, 1 + distances / (1 + distances))
        keys += 2 * self.on_other_floor(here, there)
        steps = (self.route[there] - self.route[here]) / size
        keys = np.where(steps >= 0, steps + keys / (6 * size), np.where(steps < 0, 6 - steps, keys))
        keys[~self.listed[there] | (there == self.shown_as[here])] = np.inf
        best = np.argsort(keys, stable=True)[:, :count]
        found = np.full((len(here), count), self.no_item)
        items = np.take_along_axis(np.where(keys < np.inf, there, self.no_item), best, 1)
        found[:, : best.shape[1]] = items
        return found

    def neighbours(self, items: Ints) -> Ints:
        """For each item, the NEIGHBOURS nearest, filled up with `no_item`."""
        unknown = np.unique(items[self._neighbours[items, 0] == UNKNOWN])
        if len(unknown):
            pool = np.sort(np.concatenate([self._following(unknown), self._closest(unknown)], 1))
            pool[:, 1:][pool[:, 1:] == pool[:, :-1]] = self.no_item
            self._neighbours[unknown] = self.by_nearness(unknown, pool, NEIGHBOURS)
        return self._neighbours[items].astype(np.intp)

    def _following(self, items: Ints) -> Ints:
        """The items on either side of these in each order. With `_closest`, they include the nearest."""
        around = np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
        found = [np.full((len(items), 1), self.no_item)]
        for key, keys, ordered in self._orders:
            found.append(ordered.take(keys.searchsorted(key[items])[:, None] + around, mode="wrap"))
            # An item late in its group is followed by the group's first ones.
            firsts = keys.searchsorted(key[items] - items)
            found.append(ordered.take(firsts[:, None] + np.arange(NEIGHBOURS), mode="wrap"))
        return np.concatenate(found, 1)

    def _sorted_by(self, group: Ints) -> tuple[Ints, Ints, Ints]:
        """Each item's key, by group and then number. Also the listed items' keys and numbers, sorted."""
        key = group * len(self.numbers) + self.numbers
        keys = np.sort(key[self.listed])
        return key, keys, keys % len(self.numbers)

    def _closest(self, items: Ints) -> Ints:
        found = np.full((len(items), NEIGHBOURS + 1), self.no_item)
        for map_ in np.unique(self._map[items][self.placed[items]]):
            others = np.flatnonzero(self.listed & self.placed & (self._map == map_))
            points, count = self._points[:, others], min(len(others), NEIGHBOURS + 1)
            for row in np.flatnonzero((self._map[items] == map_) & self.placed[items] & (count > 0)).tolist():
                squares = ((points - self._points[:, items[row], None]) ** 2).sum(0)
                found[row, :count] = others[np.argpartition(squares, count - 1)[:count]]
        return found

    def reasons(self, here: Ints, there: Ints) -> Ints:
        """The codes of what the catalogue can say for some items, a row of them for each item `here`."""
        nearest, here = self.neighbours(here)[:, None, :_CLOSE_BY], here[:, None]
        is_short_walk = self.placed[here].any() and self.distances(here, there) <= self._short_walk[here]
        facts = {
            Reason.ONWARD: self.route[there] > self.route[here],
            Reason.CLOSE_BY: (there[..., None] == nearest).any(2) & is_short_walk,
            Reason.SAME_CLUSTER: self.in_same_room(here, there),
            Reason.SAME_FLOOR: (self.floor[there] == self.floor[here])
            & (self.floor[here] != UNKNOWN)
            & self.has_floors,
        }
        return np.select(list(facts.values()), [why.code for why in facts], Reason.NOT_SEEN.code)


def _first_alike(values: Iterable[Hashable]) -> Ints:
    """For each value, the place of the first one that equals it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(value, place) for place, value in enumerate(values)], np.intp)
