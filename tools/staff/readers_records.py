"""Between staff rounds and the folder's snapshot, which holds what the venue's readers have seen."""

from collections.abc import Container, Mapping
from pathlib import Path

from reader.storage.backup import carry_forward
from reader.storage.record import Record, with_returns
from reader.storage.snapshot import SavedSnapshot
from reader.venue import Venue


def readers_histories(folder: Path, venue: Venue, *, emulated: bool) -> list[Mapping[int, Record]]:
    """For `carry_forward`: what readers last saw of each item's tag, and of the one that it replaced."""
    seen = SavedSnapshot(folder, venue, emulated=emulated).backup()
    return [seen.records, seen.earlier]


def put_in_snapshot(
    folder: Path, venue: Venue, records: Mapping[int, Record], inflated: Container[int], *, emulated: bool
) -> None:
    """A round's records take the place of the readers', and keep what only those knew.

    What readers saw of the `inflated` items is dropped.
    """
    snapshot = SavedSnapshot(folder, venue, emulated=emulated)
    seen = snapshot.backup()
    histories = (
        {n: record for n, record in part.items() if n not in inflated}
        for part in (seen.records, seen.earlier)
    )
    known = carry_forward(seen._replace(records=records, earlier={}), *histories).records
    changed = {}
    for number, record in known.items():
        old = seen.records.get(number)
        new = with_returns(record, old) if old else record
        # Most of a large venue's emulated tags have never been touched, and need no row.
        if new != old and (old or new.has_visitors or not emulated):
            changed[number] = new
    if changed:
        snapshot.put(changed)
