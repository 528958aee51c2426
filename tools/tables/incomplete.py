"""Skips the few rows of a log, or of ratings, that lack a person or an item, or have an unknown item."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from tagformat.messages import Message, Remedy, Step
from tools.tables.errors import quoted
from tools.tables.table import Table, is_usable

_ONE_IN = 20
_FEWEST_ROWS = 5
"""A table of at least this many rows may lose one, although that is more than its twentieth."""


def without_incomplete_rows(
    table: Table, roles: Sequence[str], known: Collection[str] | None = None
) -> Table:
    """The table without the rows in which one of these roles is empty, or the item is not known.

    A word such as NULL counts as empty: as a visitor, it would make one person of many.
    """
    faults = {
        role: ~table.columns[role].where(partial(is_usable, values=known if role == "item" else None))
        for role in roles
    }
    skipped = np.any(list(faults.values()), axis=0)
    count, rows = int(skipped.sum()), len(skipped)
    if not count:
        return table
    role = max(faults, key=lambda role: faults[role].sum())
    column, first = table.columns[role], np.argmax(faults[role])
    text = column.texts[column.codes[first]]
    allowed = rows - 1 if table.options.skip_incomplete else max(rows // _ONE_IN, rows >= _FEWEST_ROWS)
    if count > allowed:
        cause = f"{_fault(text, known if role == 'item' else None)}. "
        if count == rows:
            example = next(iter(known), None) if known and role == "item" else None
            ids = (
                f" The catalogue's ids are like {example!r}, and the log must use the same."
                if example
                else ""
            )
            raise table.error(role, text, f"{cause}No row can be used.{ids}")
        cause += f"Up to a twentieth of the rows are skipped, and here it would be {count:,} of {rows:,}. "
        skip = Remedy(Step.SKIP_INCOMPLETE, "skip them all")
        raise table.error(role, text, Message(f"{cause}Mend them.", skip))
    kinds = []
    for role, faulty in faults.items():
        empty = ~table.columns[role].where(is_usable)
        for kind, found in (
            (f"no {role}", faulty & empty),
            ("an item not in the catalogue", faulty & ~empty),
        ):
            if found.any():
                kinds.append(
                    f"{found.sum():,} with {kind} (first on row {table.row_numbers[np.argmax(found)]})"
                )
    table.note(f"skipped {count:,} of {rows:,} rows: {', '.join(kinds)}.")
    return table.only(~skipped)


def _fault(text: str, known: Collection[str] | None) -> str:
    if not is_usable(text):
        return "stands for a missing value" if text else "is empty"
    if alike := [id_ for id_ in known or () if _loosely(id_) == _loosely(text)]:
        return f"is not in the catalogue, which has {quoted(alike[0])}: ids are text, and must be spelt alike"
    return "is not in the catalogue"


def _loosely(id_: str) -> str:
    return id_.casefold().removesuffix(".0").lstrip("0")
