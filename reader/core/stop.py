"""One stop of a visit."""

from typing import NamedTuple

from tagformat.head import Head


class Stop(NamedTuple):
    item: int
    head: Head
    """The tag as the visitor found it."""
