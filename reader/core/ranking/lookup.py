"""Two ways to find many things at once in arrays."""

import numpy as np
from numpy.typing import NDArray

from reader.core.ranking.item_table import Ints

_CELLS_FOR_EACH_KEY = 200
_SMALL_TABLE = 2_000_000


class Lookup:
    """From whole numbers below `size` to values. Of equal keys, the smallest value is kept.

    A plain table is quickest, but it is as long as the catalogue for each visitor. So where it would be
    large and nearly empty, the keys are sorted and searched.
    """

    def __init__(self, size: int, keys: Ints, values: Ints, missing: int) -> None:
        """`missing` is larger than every value."""
        self._keys: Ints | None = None
        self._missing = missing
        if size > max(_SMALL_TABLE, _CELLS_FOR_EACH_KEY * len(keys)):
            self._keys, keys = np.unique(np.append(keys, size), return_inverse=True)
            size, keys = len(self._keys), keys[:-1]
        self._values = np.full(size, missing, np.int32)
        np.minimum.at(self._values, keys, values.astype(np.int32))

    def __getitem__(self, keys: Ints) -> NDArray[np.int32]:
        if self._keys is None:
            return self._values.take(keys)
        places = self._keys.searchsorted(keys)
        return np.where(self._keys.take(places) == keys, self._values.take(places), self._missing)


class Index:
    """Columns of numbers, sorted by item so that all the rows of an item can be fetched together."""

    def __init__(self, items: NDArray[np.integer], *columns: NDArray[np.integer]) -> None:
        short = items.astype(np.uint16)
        order = np.argsort(short, stable=True)
        self._items, self._columns = short.take(order), [column.take(order) for column in columns]

    def __len__(self) -> int:
        return len(self._items)

    def rows_of(self, items: Ints) -> tuple[Ints, ...]:
        """For each row of any of these items: the item's place in `items`, and the columns."""
        starts, ends = (self._items.searchsorted(items.astype(np.uint16), side) for side in ("left", "right"))
        places = np.arange(len(items)).repeat(ends - starts)
        rows = np.arange(len(places)) + (ends - (ends - starts).cumsum())[places]
        return places, *(column.take(rows).astype(np.intp) for column in self._columns)
