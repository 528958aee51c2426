"""The part of `Tag` that all chips share: spans cut into commands, and recovery from a lost reply.

After silence the same UID is selected again and the command repeated at half the size, since some
readers and tags fail only on long frames. Repeating is safe because every write stores fixed bytes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

from reader.links.link import MAX_DATA_BYTES, TIMEOUT_S, Link
from reader.links.tag import (
    CannotProtectError,
    Meter,
    RefusedError,
    TagLostError,
    UnsupportedTagError,
    tag_left,
)
from tagformat.chips import CHIPS, Chip
from tagformat.messages import Remedy, Step

_RECOVERIES = 3
_PASSWORD_TRIES = 2


class _EndedLink:
    """Takes a link's place once its tag has gone, since the reader may have selected another by then."""

    def __init__(self, link: Link) -> None:
        self.tag_type, self.uid = link.tag_type, link.uid

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        raise tag_left()

    def reselect(self) -> None:
        raise tag_left()


class BaseTag(ABC):
    chip: Chip

    def __init__(self, link: Link, meter: Meter) -> None:
        self.uid = link.uid.hex().upper()
        self.meter = meter
        self._link = link
        self._chunk_bytes = MAX_DATA_BYTES
        self._look_alike = False
        self._accepted: bytes | None = None
        """The secret that the chip last took. It is presented again whenever the chip is selected anew."""
        self._offered: list[bytes] = []

    def read(self, offset: int, length: int) -> bytes:
        self._check_span(offset, length)
        data = b""
        failures = 0
        while len(data) < length:
            wanted = length - len(data)
            try:
                data += self._read_some(offset + len(data), wanted)[:wanted]
            except TagLostError:
                failures = self._recover(failures)
        return data

    def write(self, offset: int, data: bytes) -> None:
        self._check_span(offset, len(data))
        if offset % self.chip.page_bytes or len(data) % self.chip.page_bytes:
            raise ValueError(f"{len(data)} bytes at {offset} are not whole pages of a {self.chip.name}")
        done = failures = 0
        while done < len(data):
            try:
                done += self._write_some(offset + done, data[done : done + self._chunk_bytes])
            except TagLostError:
                failures = self._recover(failures)

    def unlock(self, secret: bytes) -> bool:
        if not self.chip.has_password or self._look_alike:
            return False
        self._offered.append(secret)
        if self._offer(lambda: self._present(secret)):
            self._accepted = secret
            return True
        self._present_again()
        return False

    def is_protected(self) -> bool:
        return self.chip.has_password and not self._look_alike and self._needs_password()

    def protect(self, secret: bytes | None) -> None:
        if self._look_alike and self.chip.has_password and secret:
            raise CannotProtectError(
                f"Tag {self.uid} only looks like a {self.chip.name}, so setting a password could ruin it. "
                "Use a genuine chip.",
                Remedy(Step.GO_WITHOUT_PASSWORD, "use this one all the same"),
            )
        if self.chip.has_password and not self._look_alike:
            self._set_password(secret)
            self._accepted = secret

    def read_touch_counter(self) -> int | None:
        return None

    def enable_touch_counter(self) -> None:
        return None

    def read_afi_and_dsfid(self) -> tuple[int, int] | None:
        return None

    def is_formatted(self) -> bool:
        return True

    def format(self) -> None:
        """Most chips leave the factory with all that NDEF needs outside the user area."""
        return None

    @abstractmethod
    def is_locked(self) -> bool: ...

    @abstractmethod
    def _read_some(self, offset: int, length: int) -> bytes:
        """Read from `offset` on with one command: at least a byte, and perhaps past `length`."""

    @abstractmethod
    def _write_some(self, offset: int, data: bytes) -> int:
        """Write the first pages with one command, and say how many bytes that was."""

    @abstractmethod
    def _resume(self) -> None:
        """Make a freshly selected chip ready for reads."""

    def _present(self, secret: bytes) -> bool:
        """Send the password once. An answer that is neither yes nor no raises TagLostError."""
        raise NotImplementedError

    def _needs_password(self) -> bool:
        raise NotImplementedError

    def _set_password(self, secret: bytes | None) -> None:
        raise NotImplementedError

    def _candidates(self, secret: bytes) -> list[bytes]:
        """The secrets that the chip may hold, likeliest first. It leaves the factory with zeros.

        A cut that only erased an ST chip's password has left ones.
        """
        known = (self._accepted, bytes(16), secret, *self._offered, b"\xff" * 16)
        return list(dict.fromkeys(each for each in known if each))

    def _offer(self, present: Callable[[], bool]) -> bool:
        """Whether the chip takes a password. If not, it is selected anew.

        Some chips and readers turn a refusal into silence, so only a second silence counts as one.
        """
        for _ in range(_PASSWORD_TRIES):
            try:
                if present():
                    return True
            except TagLostError:
                self._reselect()
            else:
                self._reselect()
                break
        return False

    def _restart(self) -> None:
        self._reselect()
        self._present_again()

    def _reselect(self) -> None:
        try:
            self._link.reselect()
            self._resume()
        except TagLostError:
            self._link = _EndedLink(self._link)
            raise

    def _present_again(self) -> None:
        secret = self._accepted
        if secret and not self._offer(lambda: self._present(secret)):
            self._accepted = None

    def _recover(self, failures: int) -> int:
        if failures == _RECOVERIES:
            raise TagLostError(f"Tag {self.uid} keeps dropping out. Hold it still, close to the reader.")
        self._restart()
        page_bytes = self.chip.page_bytes
        self._chunk_bytes = max(self._chunk_bytes // 2 // page_bytes, 1) * page_bytes
        return failures + 1

    def _check_span(self, offset: int, length: int) -> None:
        if offset < 0 or length < 0 or offset + length > self.chip.user_bytes:
            raise ValueError(f"{length} bytes at {offset} lie outside the user area of a {self.chip.name}")

    def _refusal(self, action: str, code: str) -> RefusedError:
        return RefusedError(
            f"Tag {self.uid} refused to {action} ({code}). It is locked, or wants another password."
        )

    def _settings_not_kept(self) -> CannotProtectError:
        return CannotProtectError(f"Tag {self.uid} did not keep its settings. Use another tag.")

    def _unknown_password(self) -> CannotProtectError:
        return CannotProtectError(
            f"Tag {self.uid} can be written, but its stored password is unknown, so it can't be protected. "
            "It may have been lifted while the password was set. Use another tag.",
            Remedy(Step.GO_WITHOUT_PASSWORD, "use this one all the same"),
        )


def garbled(reply: bytes) -> TagLostError:
    return TagLostError(f"The tag's reply made no sense ({reply[:16].hex(' ')}). Touch it again.")


def unsupported(link: Link, found: str) -> UnsupportedTagError:
    known = ", ".join(
        f"{chip.name} ({chip.user_bytes} bytes)" for chip in CHIPS.values() if chip.tag_type == link.tag_type
    )
    return UnsupportedTagError(
        f"Tag {link.uid.hex().upper()} is a Type {link.tag_type} tag {found}. tagtrail needs one of: {known}."
    )
