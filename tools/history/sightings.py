"""What a device has seen, as facts."""

from collections.abc import Callable, Iterator

from reader.storage.counts import encode_counts
from reader.storage.snapshot import DeviceTotals, StoredRow
from tagformat.chips import chip_named
from tagformat.image import Counters
from tagformat.layout import Label
from tools.history.facts import Sighting
from tools.history.fitting import filled_ledger


def sightings_of(totals: DeviceTotals, venue_id: int, keep: Callable[[bytes], bytes]) -> Iterator[Sighting]:
    """`keep` stores a tag's counters, and gives their id."""
    for seen in totals.seen:
        row, chip = seen.row, chip_named(seen.chip)
        counts = (
            keep(encode_counts(chip, _counters(row, Label(venue_id, seen.item, 0, row.shape))))
            if row
            else b""
        )
        tally = seen.counter, seen.taps, seen.other_touches
        yield Sighting(
            seen.item,
            seen.uid,
            chip.name,
            row.visits if row else 0,
            counts,
            totals.device,
            seen.unconfirmed,
            *tally,
        )


def _counters(row: StoredRow, label: Label) -> Counters:
    """A tap reads the head and not the ledger, so the head's entries stand in for it."""
    head = row.head
    if not row.shape.segments:
        return Counters(label, head, [])
    before = row.ledger or {entry.item: entry.before for entry in head.entries() if entry.before}
    return Counters(label, head, filled_ledger(row.shape, before, exact=False))
