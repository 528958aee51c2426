"""One contact with a tag's counters: read them, and commit new ones so that a cut loses nothing.

`tagformat.commit` explains the order of writes. A cut can also leave a page weak, so that it reads right
only now and then. After a cut we therefore look at each copy more than once, rewrite any page that ever
reads wrong, and go on looking if neither copy reads whole: a page that read right once will do so again.
"""

from collections.abc import Iterable
from enum import Enum, auto

from reader.links.tag import RefusedError, Tag
from tagformat import ledger
from tagformat.commit import Copy, WantedBytes, Write, plan_reads, plan_round, plan_steadying, trusted
from tagformat.errors import State, TagtrailError, UnusableTagError, damaged
from tagformat.framing import FRAME_PEEK, message_end
from tagformat.head import SEAL_BYTES, Head, decode_head, encode_head, is_sealed
from tagformat.image import Counters, decode_counters, find_layout
from tagformat.layout import MAX_LABEL_BYTES, Layout, align, decode_layout, first_read_bytes
from tagformat.ledger import Segment

_LOOKS_AT_STEADY_DAMAGE, _MOST_LOOKS = 12, 64
_TAPS_BETWEEN_CHECKS_OF_B = 16
_BYTES_TO_TELL_WHAT_A_TAG_IS = 1024


class WriteFailedError(TagtrailError):
    """The chip acknowledged a write, and read back something else."""


class Progress(Enum):
    """How far the first copy of a commit has come. Once that copy is whole, the tag holds the new counts."""

    NOT_WRITTEN = auto()
    MAYBE_WRITTEN = auto()
    WRITTEN = auto()
    """The chip has acknowledged every write."""
    CHECKED = auto()


class Contact:
    """Reads just enough to recommend from. Raises UnusableTagError for a tag that is not this venue's."""

    def __init__(self, tag: Tag, venue_id: int) -> None:
        self.tag = tag
        self.layout, first, second_opening = _read_opening(tag)
        self._looks: tuple[list[Copy], list[Copy]] = ([], [])
        self._source = 1
        self._whole = Copy(first, b"")
        self._segments: dict[int, bytes] = {}
        self.progress = Progress.NOT_WRITTEN
        sealed = is_sealed(self.layout, first)
        self.at_rest = sealed and first.startswith(second_opening)
        if sealed:
            self.head = decode_head(self.layout, first)
        else:
            self._survey()
        self.layout.label.require_venue(venue_id)

    def settle(self) -> None:
        """Do the reading that writing needs and recommending did not. `head` may change."""
        layout = self.layout
        if self.at_rest and self.head.visits % _TAPS_BETWEEN_CHECKS_OF_B == _TAPS_BETWEEN_CHECKS_OF_B - 1:
            self.at_rest = self.tag.read(layout.heads[1], layout.head_span) == self._whole.head
        if not self.at_rest and not self._looks[0]:
            self._survey()

    def read_segments(self, indexes: Iterable[int]) -> dict[int, Segment]:
        shape, wanted = self.head.shape, sorted(indexes)
        size, start = shape.segment_bytes, self.layout.ledgers[0]
        missing = [(start + index * size, bytes(size)) for index in wanted if index not in self._segments]
        for first, end, _ in plan_reads(missing, 0):
            data = self.tag.read(first, end - first)
            for offset in range(0, len(data), size):
                self._segments[(first - start + offset) // size] = data[offset : offset + size]
        if not all(ledger.is_intact(index, self._segments[index]) for index in wanted):
            self._survey()
        return {i: ledger.decode_segment(shape, i, self._segments[i], self.head.visits) for i in wanted}

    def read_all(self) -> Counters:
        """For staff: check both copies in full. Afterwards `at_rest` says whether they agree."""
        if not self._looks[0]:
            self._survey(careful=False)
        return decode_counters(self.layout, self.head, self._whole.ledger)

    def seal_for(self, head: Head, segments: dict[int, Segment]) -> bytes:
        """The seal that `commit` would leave on the tag."""
        return self._encode(head, segments)[0][:SEAL_BYTES]

    def commit(self, head: Head, segments: dict[int, Segment]) -> None:
        """Store a head, and some segments from `read_segments`. Ends the contact's use.

        Committing what is there already mends a torn tag.
        """
        layout, (wanted, encoded) = self.layout, self._encode(head, segments)
        if not self.at_rest:
            # Any write at all may complete a copy that an earlier cut left almost whole.
            self.progress = Progress.MAYBE_WRITTEN
            self._steady_source()
        for side in (1 - self._source, self._source):
            # Any page on which the copies ever differed may be the one that a cut left weak.
            looks = [*self._looks[side], *self._looks[1 - side]] or [self._whole]
            change = WantedBytes(layout.heads[side], wanted, [look.head for look in looks])
            others = [self._ledger_change(side, index, encoded, looks) for index in sorted(self._segments)]
            is_first = side != self._source
            seal_first = is_first and wanted != self._whole.head
            writes = plan_round(layout.page_bytes, change, others, seal_first=seal_first)
            self._write_and_check(writes, is_first_copy=is_first)
            self.progress = Progress.CHECKED

    def _encode(self, head: Head, segments: dict[int, Segment]) -> tuple[bytes, dict[int, bytes]]:
        encoded = {index: ledger.encode_segment(head.shape, index, one) for index, one in segments.items()}
        if encoded:
            replaced = ledger.digest({index: self._segments[index] for index in encoded})
            head.digest = (self.head.digest - replaced + ledger.digest(encoded)) % 2**32
        return encode_head(self.layout, head), encoded

    def _steady_source(self) -> None:
        """The source is about to be the only whole copy, so first mend what can safely be mended in it."""
        layout, source = self.layout, self._source
        own, other = self._looks[source], self._looks[1 - source]
        for part, offset in enumerate((layout.heads[source], layout.ledgers[source])):
            change = WantedBytes(offset, self._whole[part], [look[part] for look in own])
            self._write_and_check(plan_steadying(layout.page_bytes, change, [look[part] for look in other]))

    def _ledger_change(
        self, side: int, index: int, encoded: dict[int, bytes], looks: list[Copy]
    ) -> WantedBytes:
        size, old = self.head.shape.segment_bytes, self._segments[index]
        seen = [look.ledger[index * size : (index + 1) * size] or old for look in looks]
        return WantedBytes(self.layout.ledgers[side] + index * size, encoded.get(index, old), seen)

    def _write_and_check(self, writes: list[Write], *, is_first_copy: bool = False) -> None:
        def reach(progress: Progress) -> None:
            if is_first_copy:
                self.progress = progress

        at_start = self.progress
        for _ in range(2):
            try:
                for write in writes:
                    if write is writes[-1]:
                        reach(Progress.MAYBE_WRITTEN)
                    self.tag.write(*write)
            except RefusedError:
                reach(at_start)
                raise
            reach(Progress.WRITTEN)
            if reads_back(self.tag, writes):
                return
            reach(Progress.MAYBE_WRITTEN)
        raise WriteFailedError("The tag does not keep what is written to it. It is worn out: replace it.")

    def _look(self, side: int) -> None:
        layout, read = self.layout, self.tag.read
        tail = read(layout.ledgers[side], layout.ledger_span) if layout.ledger_span else b""
        self._looks[side].append(Copy(read(layout.heads[side], layout.head_span), tail))

    def _survey(self, *, careful: bool = True) -> None:
        """Find the copy to trust, and all that is wrong with the other."""
        for turn in range(1, _MOST_LOOKS + 1):
            self._look(0)
            self._look(1)
            try:
                self._choose()
                break
            except UnusableTagError:
                steady = all(len(set(looks)) == 1 for looks in self._looks)
                if turn == (_LOOKS_AT_STEADY_DAMAGE if steady else _MOST_LOOKS):
                    raise
        self.at_rest = not careful and self._looks[0] == self._looks[1] == [self._whole]
        if not self.at_rest:
            for side in (self._source, 1 - self._source, 1 - self._source):
                self._look(side)
            self._choose()

    def _choose(self) -> None:
        readings = [(side, look) for side in (1, 0) for look in dict.fromkeys(self._looks[side])]
        steady_first = sorted(readings, key=lambda reading: len(set(self._looks[reading[0]])) > 1)
        self._source, self._whole, self.head = trusted(self.layout, steady_first)
        self._segments = dict(enumerate(ledger.split(self.head.shape, self._whole.ledger)))


def reads_back(tag: Tag, writes: list[Write]) -> bool:
    for start, end, inside in plan_reads(writes, tag.chip.read_gap_bytes):
        found = tag.read(start, end - start)
        for offset, data in inside:
            if not found.startswith(data, offset - start):
                return False
    return True


def _read_opening(tag: Tag) -> tuple[Layout, bytes, bytes]:
    """The layout, head A, and the first page of head B. The link is skipped, not read."""
    chip = tag.chip
    end = message_end(chip, tag.read(0, FRAME_PEEK))
    start = chip.user_bytes if end is None else align(end, chip.page_bytes)
    if end is None or start >= chip.user_bytes:
        raise _why_not_ours(tag)
    try:
        data = tag.read(start, first_read_bytes(chip, start))
        layout = decode_layout(chip, end, data[:MAX_LABEL_BYTES])
    except RefusedError:
        raise UnusableTagError(State.FOREIGN, "it does not let its memory be read") from None
    except UnusableTagError as error:
        raise (_why_not_ours(tag) if error.state is State.FOREIGN else error) from None
    first, second = layout.heads[0] - start, layout.heads[1] - start
    needed = second + chip.page_bytes
    if len(data) < needed:
        data += tag.read(start + len(data), needed - len(data))
    return layout, data[first:second], data[second:needed]


def _why_not_ours(tag: Tag) -> UnusableTagError:
    """Blank, unformatted, foreign or damaged: telling which takes more of the tag than a tap reads."""
    chip = tag.chip
    opening = tag.read(0, FRAME_PEEK)
    length = (message_end(chip, opening) or 0) + _BYTES_TO_TELL_WHAT_A_TAG_IS
    try:
        find_layout(chip, tag.read(0, min(length, chip.user_bytes)))
    except UnusableTagError as error:
        return error
    return damaged("its counts are not where a tap looks for them")


def unlock(tag: Tag, secrets: Iterable[bytes]) -> bool:
    return any(tag.unlock(secret) for secret in secrets)
