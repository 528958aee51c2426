"""The tag that staff hold to a lent device to end its visit.

It is an ordinary NDEF tag with one text record. It needs no secret, because it does no more than the
button on the screen.
"""

from reader.links.tag import Tag
from tagformat.chips import Chip
from tagformat.framing import frame, read_frame

_TEXT = "tagtrail: end the visit"
_BYTES_READ = 64


def staff_tag_frame(chip: Chip) -> bytes:
    """What to write at the start of a formatted tag's user area."""
    return frame(chip, url=None, text=_TEXT)


def is_staff_tag(tag: Tag) -> bool:
    opening = tag.read(0, min(_BYTES_READ, tag.chip.user_bytes))
    return read_frame(tag.chip.tag_type, opening).texts == [_TEXT]
