"""Which copy to trust, and the order of writes that commits an update.

A tap rewrites one copy while the other stays whole, checks it, and then rewrites the other. The first page
of a head holds its seal. That page is the very first to be written and, in the second copy, the very last.
So the two first pages differ exactly while an update is under way, and a cut leaves:

- in the first round: the other copy whole, as before the tap;
- in the second round: the first copy whole, as after the tap.

The next tap starts with the torn copy, and so wipes what the cut left.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tagformat import ledger
from tagformat.errors import damaged
from tagformat.head import Head, decode_head, is_sealed
from tagformat.layout import Layout

Write = tuple[int, bytes]


class Copy(NamedTuple):
    head: bytes
    ledger: bytes


class Change(NamedTuple):
    """Bytes of one copy, with every reading that we have of what lies there now."""

    offset: int
    wanted: bytes
    seen: Sequence[bytes]


def trusted(layout: Layout, copies: Iterable[tuple[int, Copy]]) -> tuple[int, Copy, Head]:
    """Of readings of side 0 (A) and side 1 (B), the whole one that has counted most visits.

    One bad page does not spoil a copy if the other copy has that page right. So a page that an earlier cut
    left weak cannot undo a later tap, which did not touch it.
    """
    readings = list(copies)
    patched = [
        (side, patch)
        for side, copy in readings
        for other_side, other in readings
        if other_side != side
        for patch in _patches(layout, copy, other)
    ]
    whole = []
    for side, copy in readings + patched:
        if is_sealed(layout, copy.head):
            head = decode_head(layout, copy.head)
            if head.digest == ledger.digest(dict(enumerate(ledger.split(head.shape, copy.ledger)))):
                whole.append((side, copy, head))
    if not whole:
        raise damaged("neither copy of its counts passes its checksum")
    return max(whole, key=lambda found: found[2].visits)


def _patches(layout: Layout, copy: Copy, other: Copy) -> Iterator[Copy]:
    """A copy that fails a checksum, with each page under that checksum taken from the other in turn."""
    page, shape, span = layout.page_bytes, layout.label.shape, layout.head_span
    start, size = 0, span
    if is_sealed(layout, copy.head):
        segments = enumerate(ledger.split(shape, copy.ledger))
        broken = [index for index, data in segments if not ledger.is_intact(index, data)]
        if len(broken) != 1:
            return
        start, size = span + broken[0] * shape.segment_bytes, shape.segment_bytes
    own, theirs = b"".join(copy), b"".join(other)
    for at in range(start, start + size, page):
        if own[at : at + page] != theirs[at : at + page]:
            data = own[:at] + theirs[at : at + page] + own[at + page :]
            yield Copy(data[:span], data[span:])


def plan_steadying(page_bytes: int, source: Change, other_seen: Sequence[bytes]) -> list[Write]:
    """Writes to the trusted copy's weak pages. A cut in one is harmless, as the other copy has it right."""
    return [
        (offset + at, page)
        for offset, run in _changed_runs(page_bytes, source)
        for at in range(0, len(run), page_bytes)
        for page in [run[at : at + page_bytes]]
        if all(seen.startswith(page, offset + at - source.offset) for seen in other_seen)
    ]


def plan_round(page_bytes: int, head: Change, others: Iterable[Change], *, seal_first: bool) -> list[Write]:
    """The writes that bring one copy up to date: changed pages only, with neighbours joined.

    The first of `head.seen` is what this copy holds.
    """
    rest = [run for change in others for run in _changed_runs(page_bytes, change)]
    if seal_first:
        return _changed_runs(page_bytes, head) + rest
    offset, wanted, seen = head
    body = Change(offset + page_bytes, wanted[page_bytes:], [data[page_bytes:] for data in seen])
    writes, seal = _changed_runs(page_bytes, body) + rest, wanted[:page_bytes]
    if not writes and all(data.startswith(seal) for data in seen):
        return []
    # Mending a copy whose seal is right already: break the seal, or a cut would go unnoticed.
    unseal = [(offset, bytes(page_bytes))] if writes and seen[0].startswith(seal) else []
    return [*unseal, *writes, (offset, seal)]


def _changed_runs(page_bytes: int, change: Change) -> list[Write]:
    wanted, differing = int.from_bytes(change.wanted, "little"), 0
    for seen in change.seen:
        differing |= wanted ^ int.from_bytes(seen, "little")
    runs: list[Write] = []
    page_bits = 8 * page_bytes
    while differing:
        end = start = ((differing.bit_length() - 1) // page_bits + 1) * page_bytes
        while start and differing.bit_length() > 8 * (start - page_bytes):
            start -= page_bytes
            differing &= (1 << 8 * start) - 1
        runs.append((change.offset + start, change.wanted[start:end]))
    return runs[::-1]


def plan_reads(writes: Iterable[Write], gap_bytes: int) -> list[tuple[int, int, list[Write]]]:
    """Spans (start, end, the writes inside) that read the writes back, joined across small gaps."""
    spans: list[tuple[int, int, list[Write]]] = []
    for write in sorted(dict(writes).items()):
        offset, end = write[0], write[0] + len(write[1])
        if spans and offset - spans[-1][1] <= gap_bytes:
            start, _, inside = spans.pop()
            spans.append((start, end, [*inside, write]))
        else:
            spans.append((offset, end, [write]))
    return spans
