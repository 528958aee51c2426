"""How two records of one tag become one: after a reader has read the tag, and when snapshots merge."""

from typing import NamedTuple

from msgspec.structs import replace

from reader.core.update import shrink_to_fit
from reader.storage.record import Record, encode_counts, follow, with_returns
from tagformat.chips import Chip
from tagformat.head import Head
from tagformat.image import Counters
from tagformat.layout import Label, Shape
from tagformat.ledger import Segment


class Reading(NamedTuple):
    """What taps have seen of one tag. A tap reads the head, and never the whole ledger."""

    uid: str
    chip: Chip
    label: Label
    head: Head
    uncounted_touches: int | None = None
    """The chip's touch counter less its visits, if a tap read the counter."""
    returns: int = 0
    """Taps that added no visit, and that must not pass for phones."""
    unconfirmed: bool = False
    """As in a `Record`."""


def after_reading(known: Record | None, reading: Reading, device: str) -> Record:
    head, shape = reading.head, reading.label.shape
    before = {entry.item: entry.before for entry in head.entries() if entry.before} if shape.segments else {}
    counters = Counters(reading.label, head, filled_ledger(shape, before, exact=False))
    record = Record.of(reading.uid, reading.chip, counters, unconfirmed=reading.unconfirmed)
    if known and known.unconfirmed and known.visits > head.visits:
        known = replace(known, touches=None)
    if reading.uncounted_touches is not None:
        record = replace(record, touches=max(0, reading.uncounted_touches + head.visits))
    elif known and known.touches is not None and known.visits <= head.visits and not known.lost:
        # No tap read the counter, which has risen by at least the taps that we know of.
        record = replace(record, touches=known.touches + head.visits - known.visits + reading.returns)
    if reading.returns:
        record = replace(
            record, returns={device: reading.returns + (known.returns.get(device, 0) if known else 0)}
        )
    if known and known.visits <= record.visits:
        record = replace(_with_both_ledgers(record, known), other_touches=known.other_touches)
        # With visits lost, a rise may be a restore, after which what the tag inherited is not known.
        record = record if known.lost else replace(record, inherited=known.inherited)
    return follow(known, record)


def filled_ledger(shape: Shape, before: dict[int, int], *, exact: bool) -> list[Segment]:
    """As many of these counts as fit. Empty for a shape that has no ledger."""
    segments = [Segment(exact=exact) for _ in range(shape.segments)]
    for item, count in before.items() if segments else ():
        segments[item % len(segments)].counts[item] = count
    for segment in segments:
        shrink_to_fit(shape, segment)
    return segments


def merged(one: Record, other: Record) -> Record:
    """The newer record, with all that either knows. The order of the two makes no difference."""
    older, newer = sorted((one, other), key=_age)
    # Readers skip the touch counter in most taps, but the touches that added no visit only ever grow.
    uncounted = [each.touches - each.lifetime_visits for each in (one, other) if each.touches is not None]
    touches = max(0, max(uncounted) + newer.lifetime_visits) if uncounted else None
    newer = _with_both_ledgers(newer, older) if older.visits <= newer.visits else newer
    return with_returns(replace(newer, touches=touches), older)


def _age(record: Record) -> tuple[object, ...]:
    """Visits tell which is newer. The rest only settles ties, in favour of what a staff round knew."""
    head, from_staff = record.head, record.inherited is not None
    staff_facts = (
        record.other_touches,
        record.inherited or 0,
        record.problems,
        record.wear,
        record.earlier_phones,
        not record.unconfirmed,
    )
    return record.lifetime_visits, record.visits, from_staff, *staff_facts, head.shape, head.body, head.epoch


def _with_both_ledgers(newer: Record, older: Record) -> Record:
    """Lifetime counts only grow, so the higher of two is the later."""
    if not newer.head.shape.segments or newer.counts == older.counts:
        return newer
    ours, theirs = newer.counters, older.counters
    if not ours or not theirs or ours.label != theirs.label:
        return newer
    for segment, old in zip(ours.segments, theirs.segments, strict=True):
        exact = [
            each.counts.copy() for each in (segment, old)[: 1 + (older.visits == newer.visits)] if each.exact
        ]
        for item, count in old.counts.items():
            segment.counts[item] = max(count, segment.counts.get(item, 0))
        segment.exact = segment.counts in exact
        shrink_to_fit(ours.label.shape, segment)
    return replace(newer, counts=encode_counts(newer.chip, ours))
