"""One stop of a visit."""

from enum import IntEnum
from typing import NamedTuple

from tagformat.head import Head


class Trust(IntEnum):
    """How far a tag has shown that it is the venue's."""

    NONE = 0
    """Not at all. It shapes this visitor's lists, and nothing from it reaches another tag."""
    UID = 1
    """It has no password, and its UID is right as far as the reader knows. A UID can be copied."""
    PASSWORD = 2


class Stop(NamedTuple):
    item: int
    head: Head
    """The tag as the visitor found it."""
    trust: Trust = Trust.PASSWORD
