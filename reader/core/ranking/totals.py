"""The snapshot in memory: the latest totals known for each tag."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tagformat.head import Head


class Row(NamedTuple):
    head: Head
    ledger: Mapping[int, int] | None = None
    """N_ir by item number, for a tag whose whole ledger was read."""
    phones: int = 0
    """About how many ordinary phones have touched the tag."""


class Totals:
    """It takes what it is given: which reading is newer, and which to trust, is for its caller to say."""

    def __init__(self, items: int, rows: Iterable[tuple[int, Row]] = ()) -> None:
        """`items` is the length of the catalogue."""
        self.rows: dict[int, Row] = dict(rows)
        """By item number. Change it only through `put`."""

    def put(
        self, item: int, head: Head, ledger: Mapping[int, int] | None = None, phones: int | None = None
    ) -> None:
        """Replace a tag's row. None keeps the ledger or the phones that are known. `head` is not copied."""
        old = self.rows.get(item) or Row(head)
        self.rows[item] = Row(
            head, old.ledger if ledger is None else ledger, old.phones if phones is None else phones
        )
