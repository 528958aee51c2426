"""What the tap and the staff tools need from a tag, whichever chip and reader are behind it."""

from typing import Protocol

from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.messages import Remedy, Step


class TagLostError(TagtrailError):
    """The tag stopped answering. A write under way may or may not have happened."""


class RefusedError(TagtrailError):
    """The tag answered, and refused: it is locked, or wants another password."""


class CannotProtectError(RefusedError):
    """The tag can be written, but takes no password: a look-alike, or its password is unknown."""


class UnsupportedTagError(TagtrailError):
    """The tag is none of the chips that tagtrail knows."""


class ReaderError(TagtrailError):
    """The reader itself is missing, busy or unplugged."""


def tag_left() -> TagLostError:
    return TagLostError("The tag left the reader too soon. Touch it again.")


def reader_failed(cause: object) -> ReaderError:
    return ReaderError(
        f"The reader stopped working ({cause}). Plug it in again.", Remedy(Step.CHECK_READER, "learn more")
    )


class Meter(Protocol):
    """The cost of this contact so far, from activation on."""

    @property
    def commands(self) -> int: ...
    @property
    def writes(self) -> int: ...
    @property
    def elapsed_ms(self) -> float: ...
    @property
    def modelled(self) -> bool:
        """True when the time comes from the emulator's virtual clock."""


class Tag(Protocol):
    """One contact with one tag. Offsets count bytes of the user area."""

    uid: str
    """Upper-case hex, E0 first for ISO 15693."""
    chip: Chip
    meter: Meter

    def read(self, offset: int, length: int) -> bytes:
        """Read any span from the chip, never from a cache, in as few commands as it allows.

        A DESFire with no NDEF file stores nothing, and reads as zeros.
        """

    def write(self, offset: int, data: bytes) -> None:
        """Write whole pages in rising order, in as few commands as the chip allows."""

    def unlock(self, secret: bytes) -> bool:
        """Offer the password cut from a 16-byte secret. True proves that the tag holds that password.

        False says nothing about writing: the tag may be open. It stays usable either way. A look-alike,
        or a chip that has no password, gives False with no command.
        """

    def is_protected(self) -> bool:
        """Whether writing needs a password."""

    def is_locked(self) -> bool:
        """Whether the tag is marked read-only, or has locked pages. No password undoes either.

        On Type 5 only the first 512 bytes are looked at.
        """

    def protect(self, secret: bytes | None) -> None:
        """Set or change the write password, or remove it with None. Unlock first if there is one.

        The tag is opened while its password changes, so no cut locks anyone out. After a cut, offer
        `unlock` the new and the old secret even if the tag is open, and call this again before
        writing. An ST chip or SLIX2 cut while it stores the password itself stays open for good, and
        raises CannotProtectError from then on. On a chip that has no password this does nothing.
        """

    def read_touch_counter(self) -> int | None:
        """How many fields the chip has been read in, this one included. None if it does not count.

        Our own readers count as phones do, and once more each time that they cycle the field after a
        wrong password or a lost reply. The counter can't be reset.
        """

    def enable_touch_counter(self) -> None:
        """Have the chip count, if it can. Unlock first. Safe to repeat, also after a cut."""

    def read_afi_and_dsfid(self) -> tuple[int, int] | None:
        """The two bytes by which an ISO 15693 tag tells what it is used for. None for other types."""

    def is_formatted(self) -> bool:
        """Whether what NDEF needs outside the user area exists: a Type 2 CC, a Type 4 application."""

    def format(self) -> None:
        """Create it on a blank chip. Safe to repeat, also after a cut."""
