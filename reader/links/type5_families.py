"""Which ISO 15693 chip a tag is, and the passwords of the two families that have them.

The ST25DV's commands and registers are those of ST's own drivers (rfal_st25xv.c, st25dv_reg.h). The SLIX2's
are NXP's custom commands for ICODE chips. None of them touches the AFI, the DSFID or the EAS bit, on which a
library's gates depend.
"""

from abc import abstractmethod

from reader.links.base_tag import unsupported
from reader.links.link import Link
from reader.links.tag import Meter, RefusedError, Tag
from reader.links.type5 import SELECTED, Type5, read_system_info, select
from tagformat.chips import Chip, Family, chips_of

_ST, _NXP = 0x02, 0x04
_ST25DV_PRODUCTS = (0x24, 0x25, 0x26, 0x27, 0x50, 0x51, 0x52, 0x53)  # The third byte of their UIDs.
_FACTORY_SECRET = bytes(16)
_TRIES_OF_A_WEAK_PASSWORD = 32
_PRESENT_PASSWORD = 0xB3  # The same code in both families. NXP calls it SET PASSWORD.


def identify_type5(link: Link, meter: Meter, hint: Chip | None) -> Tag:
    select(link)
    uid = link.uid
    if uid[1:3] == bytes((_NXP, 0x01)) and uid[3] & 0x18 == 0x08:  # NXP's type bits for SLIX2.
        return Slix2(link, meter, chips_of(Family.SLIX2)[0], blocks_a_write=1)
    # An ST25DV's UID is the same for 16 and 64 kbit, so the size has to be asked for.
    info = read_system_info(link, may_be_m24lr=uid[1] == _ST and uid[2] not in _ST25DV_PRODUCTS)
    if not info:
        raise unsupported(link, "that does not tell its size")
    if info.block_bytes == 4:
        from_st = chips_of(Family.ST25DV, Family.M24LR) if uid[1] == _ST else []
        named = [chip for chip in from_st if info.ic_reference in chip.product_codes]
        for chip in named or chips_of(Family.ISO15693):
            if chip.user_bytes == info.memory_bytes:
                kind = St25dv if chip.family is Family.ST25DV else Type5
                blocks = 1 if chip.family is Family.M24LR else 4
                return kind(link, meter, chip, blocks_a_write=blocks, is_m24lr=info.is_m24lr)
        if hint and info.memory_bytes >= hint.user_bytes:
            return Type5(link, meter, hint, blocks_a_write=1, is_m24lr=info.is_m24lr, look_alike=True)
    raise unsupported(
        link,
        f"with {info.memory_bytes} bytes in blocks of {info.block_bytes} "
        f"(maker {uid[1]:02X}, IC reference {info.ic_reference:02X})",
    )


class _TwoPasswords(Type5):
    """A chip with one password for its memory, and another without which its protection can't be changed.

    They are separate parts of the secret, so that listening to a tap does not give away the settings.
    """

    MEMORY: int
    SETTINGS: int
    """The chip's numbers for the two."""
    PASSWORD_BYTES: int
    WRITE_PASSWORD: int

    @abstractmethod
    def _try_password(self, number: int, secret: bytes) -> bool:
        """Present one of the passwords. The tag stays usable if it is wrong."""

    @abstractmethod
    def _write_protection(self, protected: bool, held: dict[int, bytes]) -> None:
        """`held` has the secret behind each password that is known."""

    def _password(self, number: int, secret: bytes) -> bytes:
        return secret[0 if number == self.MEMORY else 8 :][: self.PASSWORD_BYTES]

    def _custom(self, code: int, arguments: bytes = b"", reply_bytes: int = 0) -> bytes:
        frame = bytes((SELECTED, code, self._link.uid[1])) + arguments
        return self._request("change its password", frame, reply_bytes)

    def _accepts(self, number: int, password: bytes) -> bool:
        try:
            self._custom(_PRESENT_PASSWORD, bytes((number,)) + password)
        except RefusedError:
            return False
        return True

    def _set_password(self, secret: bytes | None) -> None:
        """Open the memory, change both passwords, close the memory.

        The password for settings changes first, so a tag that takes the new secret in `unlock` has both.
        """
        protected = self._needs_password()
        if secret and self._accepted == secret and protected:
            return
        new, held = secret or _FACTORY_SECRET, {}
        candidates, self._accepted = self._candidates(new), None
        for number in (self.SETTINGS, self.MEMORY):
            if found := next((each for each in candidates if self._try_password(number, each)), None):
                held[number] = found
        if len(held) < 2:
            if protected:
                raise self._refusal("change its password", "wrong password")
            if secret:
                raise self._unknown_password()
            return
        if protected:
            self._set_protection(False, held)
        for number, old in held.items():
            # A secret is stored even over itself, since an earlier cut may have stored it only weakly.
            if (secret or old != new) and not self._change_password(number, old, new) and secret:
                raise self._unknown_password()
        if secret:
            self._set_protection(True, dict.fromkeys(held, secret))
            self._try_password(self.MEMORY, secret)

    def _change_password(self, number: int, old: bytes, new: bytes) -> bool:
        if not any(self._try_password(number, old) for _ in range(_TRIES_OF_A_WEAK_PASSWORD)):
            return False
        self._custom(self.WRITE_PASSWORD, bytes((number,)) + self._password(number, new))
        return self._try_password(number, new)

    def _set_protection(self, protected: bool, held: dict[int, bytes]) -> None:
        self._write_protection(protected, held)
        if self._needs_password() != protected:
            raise self._settings_not_kept()


class St25dv(_TwoPasswords):
    """Presenting a password ends the rights that the last one gave."""

    SETTINGS, MEMORY, PASSWORD_BYTES = 0, 1, 8
    _READ_REGISTER, _WRITE_REGISTER, WRITE_PASSWORD = 0xA0, 0xA1, 0xB1
    _RFA1SS = b"\x04"
    _OPEN, _WRITE_NEEDS_PASSWORD_1, _PROTECTION_BITS = b"\x00", b"\x05", 0x0C

    def _present(self, secret: bytes) -> bool:
        return self._try_password(self.MEMORY, secret)

    def _try_password(self, number: int, secret: bytes) -> bool:
        return self._accepts(number, self._password(number, secret))

    def _needs_password(self) -> bool:
        return bool(self._custom(self._READ_REGISTER, self._RFA1SS, 1)[0] & self._PROTECTION_BITS)

    def _write_protection(self, protected: bool, held: dict[int, bytes]) -> None:
        self._try_password(self.SETTINGS, held[self.SETTINGS])
        access = self._WRITE_NEEDS_PASSWORD_1 if protected else self._OPEN
        self._custom(self._WRITE_REGISTER, self._RFA1SS + access)


class Slix2(_TwoPasswords):
    """The chip's read password serves for the settings: reading stays open, but PROTECT PAGE needs both.

    After a wrong password the chip answers nothing until the field has been off.
    """

    SETTINGS, MEMORY, PASSWORD_BYTES = 0x01, 0x02, 4
    _NXP_SYSTEM_INFO, _RANDOM_NUMBER, WRITE_PASSWORD, _PROTECT_PAGE = 0xAB, 0xB2, 0xB4, 0xB6
    # The memory has a low and a high part. With the border at block 0, all of it is in the high one.
    _OPEN, _WRITING_PROTECTED = b"\x00\x00", b"\x00\x22"

    def _present(self, secret: bytes) -> bool:
        return self._send_password(self.MEMORY, secret)

    def _try_password(self, number: int, secret: bytes) -> bool:
        return self._offer(lambda: self._send_password(number, secret))

    def _send_password(self, number: int, secret: bytes) -> bool:
        mask = 2 * self._custom(self._RANDOM_NUMBER, reply_bytes=2)
        masked = bytes(a ^ b for a, b in zip(self._password(number, secret), mask, strict=True))
        return self._accepts(number, masked)

    def _needs_password(self) -> bool:
        _border, conditions, *_ = self._custom(self._NXP_SYSTEM_INFO, reply_bytes=7)
        return bool(conditions)

    def _write_protection(self, protected: bool, held: dict[int, bytes]) -> None:
        for number, secret in held.items():
            self._try_password(number, secret)
        self._custom(self._PROTECT_PAGE, self._WRITING_PROTECTED if protected else self._OPEN)
