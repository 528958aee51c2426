"""Which of a tag's two copies to believe, and the order of writes that makes a cut harmless.

A tag can leave the field in the middle of any write. So a tap rewrites one copy while the other, the
*source*, stays whole. It reads the first back, and only then rewrites the source.

    round 1, the other copy     first page, then the other pages     after a cut, the source is whole
    round 2, the source         the other pages, then first page     after a cut, the other copy is whole

The first page of a head holds its checksum, the *seal*. It is the first page to change and the last, so the
two first pages differ exactly while an update is under way. When they are equal, a reader needs only copy A.
The next tap after a cut starts with the torn copy, and so wipes what the cut left.

A cut can also leave a page *weak*: it reads right only some of the time. That is why the functions here take
every reading of a copy, and not only the latest. docs/reference/tag-format.md has the rules in full.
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


class WantedBytes(NamedTuple):
    """What should be at `offset`, and every reading that we have of what is there now."""

    offset: int
    wanted: bytes
    seen: Sequence[bytes]


def trusted(layout: Layout, copies: Iterable[tuple[int, Copy]]) -> tuple[int, Copy, Head]:
    """The source: of these readings of side 0 (A) and side 1 (B), the whole one with the most visits.

    A copy with one bad page counts as whole if the other copy has that page right. Otherwise a page that an
    old cut left weak could spoil the only good copy of a later tap.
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
    """Attempts to repair a copy that fails one checksum. Each takes one page from the other copy."""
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


def plan_steadying(page_bytes: int, source: WantedBytes, other_seen: Sequence[bytes]) -> list[Write]:
    """Writes to the trusted copy's weak pages. A cut in one is harmless, as the other copy has it right."""
    return [
        (offset + at, page)
        for offset, run in _changed_runs(page_bytes, source)
        for at in range(0, len(run), page_bytes)
        for page in [run[at : at + page_bytes]]
        if all(seen.startswith(page, offset + at - source.offset) for seen in other_seen)
    ]


def plan_round(
    page_bytes: int, head: WantedBytes, others: Iterable[WantedBytes], *, seal_first: bool
) -> list[Write]:
    """The writes that bring one copy up to date: changed pages only, with neighbours joined.

    `others` are its ledger's segments. The first of `head.seen` must be a reading of this copy.
    """
    rest = [run for change in others for run in _changed_runs(page_bytes, change)]
    if seal_first:
        return _changed_runs(page_bytes, head) + rest
    offset, wanted, seen = head
    body = WantedBytes(offset + page_bytes, wanted[page_bytes:], [data[page_bytes:] for data in seen])
    writes, seal = _changed_runs(page_bytes, body) + rest, wanted[:page_bytes]
    if not writes and all(data.startswith(seal) for data in seen):
        return []
    # Mending a copy whose seal is right already: break the seal, or a cut would go unnoticed.
    unseal = [(offset, bytes(page_bytes))] if writes and seen[0].startswith(seal) else []
    return [*unseal, *writes, (offset, seal)]


def _changed_runs(page_bytes: int, change: WantedBytes) -> list[Write]:
    """Each run of pages that differs from any reading. Comparing as one big number is quickest."""
    wanted, differing = int.from_bytes(change.wanted, "little"), 0
    for seen in change.seen:
        differing |= wanted ^ int.from_bytes(seen, "little")
    runs: list[Write] = []
    page_bits = 8 * page_bytes
    while differing:  # The highest bit that is left marks the end of the last run.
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
