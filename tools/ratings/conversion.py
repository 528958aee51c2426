"""From the table reader's ratings to what a store takes, and from predictions back to a file."""

import csv
import io
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from federation import ratings
from federation.limits import DEFAULT_SCALE
from federation.ratings import Array
from reader.storage.files import write_atomically
from tools.tables.ratings import RatingsTable
from tools.tables.writing import defused

_AGE_BANDS = (0, 18, 25, 35, 45, 50, 56)  # Those of MovieLens 1M, which the paper used.


def values(data: RatingsTable, chosen: Array | slice = slice(None)) -> Array:
    """As they were written: 3.3, where widening the reader's 32 bits would give 3.29999995."""
    distinct = np.unique(data.values[chosen])
    return np.array([float(str(value)) for value in distinct])[np.searchsorted(distinct, data.values[chosen])]


def table(data: RatingsTable, chosen: Array | slice = slice(None)) -> ratings.Ratings:
    return ratings.Ratings(
        data.user_ids, data.item_ids, data.users[chosen], data.items[chosen], values(data, chosen)
    )


def traits(data: RatingsTable) -> dict[str, dict[str, str]]:
    return {
        user: {
            "age": str(_AGE_BANDS[bisect_right(_AGE_BANDS, person.age) - 1]),
            "occupation": person.occupation,
            "gender": person.gender,
        }
        for user, person in data.people.items()
    }


def scale(data: RatingsTable) -> tuple[float, float]:
    """From the lowest rating to the highest."""
    low, high = float(str(data.values.min())), float(str(data.values.max()))
    return (low, high) if low < high else (min(low, DEFAULT_SCALE[0]), max(high, DEFAULT_SCALE[1]))


def write_predictions(path: Path, held_out: Iterable[tuple[str, str, float]], predicted: Array) -> None:
    """Scripts read this file, so it has a bare header and no byte order mark. No id becomes a formula."""
    text = io.StringIO()
    text.write("user,item,rating,predicted\n")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for (*ids, rating), value in zip(held_out, predicted.tolist(), strict=True):
        writer.writerow([*map(defused, ids), int(rating) if rating.is_integer() else rating, value])
    write_atomically(path, text.getvalue().encode())
