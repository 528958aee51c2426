"""The strongest entries of each row of a matrix that is too large to hold whole."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from reader.core.ranking.item_table import Floats, Ints

_ROWS_AT_ONCE = 500


def row_blocks(rows: int) -> Iterator[slice]:
    return (slice(start, min(rows, start + _ROWS_AT_ONCE)) for start in range(0, rows, _ROWS_AT_ONCE))


def strongest(block: sparse.csr_array, first_row: int, width: int) -> tuple[Ints, Ints]:
    """The rows, within the block, and the columns of each row's largest entries off the diagonal."""
    rows = np.arange(block.shape[0]).repeat(np.diff(block.indptr))
    values = np.where(block.indices == rows + first_row, 0, block.data)
    chosen = []
    for start, end in zip(block.indptr.tolist(), block.indptr[1:].tolist(), strict=False):
        row = values[start:end]
        least = np.partition(row, -width)[-width] if len(row) > width else 0
        above = np.flatnonzero(row > least)
        equal = np.flatnonzero(row == least)[: width - len(above)] if least else above[:0]
        chosen += [above + start, equal + start]
    places = np.concatenate(chosen)
    return rows[places], block.indices[places].astype(np.intp)


def places_in_rows(rows: Ints, columns: Ints, strength: Floats) -> Ints:
    """For each entry, its place in its row: 0 for the strongest. Of equals, the lower column comes first."""
    order = np.lexsort((columns, -strength, rows))
    places = np.empty(len(rows), np.intp)
    places[order] = np.arange(len(rows)) - rows[order].searchsorted(rows[order])
    return places
