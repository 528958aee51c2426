"""What a reader offers for one tag in its field: a pipe for commands."""

from typing import Protocol

from reader.links.tag import TagLostError

MAX_DATA_BYTES = 240
"""The most data in one command or reply that fits the buffer of every supported reader."""

TIMEOUT_S = 0.1
FIELD_OFF_S = 0.005
"""How long the field stays off when it is cycled, so that the tag really loses power."""


class NakOrNoiseError(TagLostError):
    """From a reader that reports a Type 2 tag's refusal and a damaged reply alike."""


class Link(Protocol):
    tag_type: int
    uid: bytes
    """E0 first for ISO 15693."""

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        """Send a frame without its CRC (Type 4: an APDU) once, and return the reply.

        Silence or noise raises TagLostError, and a fault of the reader raises ReaderError.
        """

    def reselect(self) -> None:
        """Start afresh with the same tag, or raise TagLostError if it has gone."""


class Driver(Protocol):
    """An open reader. Any of its methods may raise ReaderError, after which it is only fit to close."""

    name: str
    tag_types: tuple[int, ...]

    def poll(self) -> bytes | None:
        """End any contact, look once, and return the UID of the tag in the field."""

    def connect(self) -> Link:
        """Start a contact with the tag that `poll` just saw."""

    def close(self) -> None: ...


def is_random_uid(uid: bytes) -> bool:
    """Phones and bank cards make up a UID of this form at every touch."""
    return len(uid) == 4 and uid[0] == 0x08
