"""What every emulated chip shares: an EEPROM that wears, and that tears when the power is cut.

`memory` holds the user area from offset 0, followed by the chip's own pages (locks, passwords and
the like), so wear, cuts and saved state work alike for all chips.

A user page fails at the first write past its rating: the chip acknowledges, and one bit comes out wrong.
That is a guess on the harsh side. Real pages usually last longer, and at first only forget sooner.
"""

import sys
from abc import ABC, abstractmethod
from array import array
from enum import Enum
from random import Random
from typing import Any, NamedTuple

from tagformat.chips import Chip

STATE_VERSION = 2


class Tear(Enum):
    """What is left of the page that was being written when the power went."""

    OLD = "old"
    NEW = "new"
    """The whole command took effect, but was not acknowledged."""
    ERASED = "erased"
    MIXED = "mixed"
    """Each bit is old, new or erased."""
    UNSTABLE = "unstable"
    """New, but up to three weak bits read at random until the page is next written."""


class Cut(NamedTuple):
    """A power cut in the write command that follows `after` complete ones.

    In a write of several pages it hits page number `seed` modulo their count: earlier pages are
    already new, and later ones still old.
    """

    after: int
    tear: Tear = Tear.MIXED
    seed: int = 0


class PowerLost(Exception):
    """The planned cut has happened."""


class Firmware(ABC):
    ERASED = 0x00
    """The value of an erased byte: zero on NXP's Ultralight family, and a guess for the others."""

    def __init__(self, chip: Chip, uid: bytes, system_bytes: int) -> None:
        self.chip = chip
        self.uid_bytes = uid
        self.uid = uid.hex().upper()
        self.memory = bytearray(chip.user_bytes + system_bytes)
        self.wear = array("I", bytes(4 * (chip.user_bytes // chip.page_bytes)))
        """Writes to each page of the user area."""
        self.touches = 0
        """The fields that the chip has been read in, if it counts them."""
        self.ignores_writes = False
        """A fault: writes are acknowledged, and change nothing."""
        self.cut: Cut | None = None
        self.writes = 0
        """Write commands since the tag entered the field."""
        self.programming_ms = 0.0
        """Time spent programming, which the clock collects after each frame."""
        self._weak_bits: dict[int, int] = {}
        self._noise_seed = 0
        self.power_on()

    @abstractmethod
    def power_on(self) -> None:
        """Forget everything volatile, as when the field comes back."""

    @abstractmethod
    def receive(self, frame: bytes) -> bytes | None:
        """Answer one frame, given without its CRC. None is silence. May raise PowerLost."""

    def image(self, *, with_password: bool = False) -> bytes:
        """Raw memory from address 0. For Type 4, the NDEF file.

        An NTAG's PWD and PACK pages are zeros, as a reader sees them, unless they are asked for.
        """
        return self.user_area()

    def user_area(self) -> bytes:
        return bytes(self.memory[: self.chip.user_bytes])

    def load_user_area(self, data: bytes) -> None:
        """Put bytes at the start of the user area with no commands and no wear. Formats a blank chip."""
        if len(data) > self.chip.user_bytes:
            raise ValueError(f"{len(data)} bytes do not fit a {self.chip.name}")
        self.memory[: len(data)] = data
        self._weak_bits = {at: bits for at, bits in self._weak_bits.items() if at >= len(data)}

    @property
    def has_weak_bits(self) -> bool:
        return bool(self._weak_bits)

    def write_pages(self, offset: int, data: bytes) -> None:
        """Store and wear whole pages of the user area, as a command for each would, with no checks."""
        first, count = offset // self.chip.page_bytes, len(data) // self.chip.page_bytes
        self._store(offset, data, first, first + count - 1)
        self.writes += count

    def dump_state(self) -> bytes:
        """Everything that outlasts the field, as CBOR for `load_state`."""
        import cbor2

        return cbor2.dumps(self._state())

    def _state(self) -> dict[str, Any]:
        return {
            "version": STATE_VERSION,
            "chip": self.chip.name,
            "uid": self.uid_bytes,
            "memory": bytes(self.memory),
            "wear": _little_endian(self.wear).tobytes(),
            "weak_bits": self._weak_bits,
            "noise_seed": self._noise_seed,
            "ignores_writes": self.ignores_writes,
            "touches": self.touches,
        }

    def from_version_1(self, state: dict[str, Any]) -> dict[str, Any]:
        """A state that tagtrail 0.1.0 saved, with what it lacks taken from this factory-fresh chip."""
        return self._state() | state

    def restore(self, state: dict[str, Any]) -> None:
        """Take over what `dump_state` saved. Raises KeyError, TypeError or ValueError on nonsense."""
        wear = _little_endian(array("I", state["wear"]))
        if len(state["memory"]) != len(self.memory) or len(wear) != len(self.wear):
            raise ValueError("its memory has the wrong size")
        self.memory[:] = state["memory"]
        self.wear = wear
        self._weak_bits = dict(state["weak_bits"])
        self._noise_seed = int(state["noise_seed"])
        self.ignores_writes = bool(state["ignores_writes"])
        self.touches = int(state["touches"])

    def _fetch(self, offset: int, length: int) -> bytes:
        """Read cells, with the noise of any weak bits."""
        data = self.memory[offset : offset + length]
        if self._weak_bits:
            noise = Random(self._noise_seed)
            for at, bits in self._weak_bits.items():
                if offset <= at < offset + length:
                    data[at - offset] ^= bits & noise.getrandbits(8)
                    self._noise_seed = noise.getrandbits(32)
        return bytes(data)

    def _program(self, offset: int, data: bytes, *, atomic: bool = False) -> None:
        """Carry out one write command. An atomic one is left old or new by a cut, never in between."""
        page_bytes = self.chip.page_bytes
        first, last = offset // page_bytes, (offset + len(data) - 1) // page_bytes
        cut = self._begin_write()
        if cut and atomic and cut.tear is not Tear.NEW:
            raise PowerLost
        if cut and cut.tear is not Tear.NEW:
            torn = first + cut.seed % (last - first + 1)
            done = max(torn * page_bytes - offset, 0)
            self._store(offset, data[:done], first, torn - 1)
            self._tear(offset + done, data[done : (torn + 1) * page_bytes - offset], cut)
        else:
            self._store(offset, data, first, last)
        if cut:
            raise PowerLost

    def _begin_write(self) -> Cut | None:
        """Count a write command, and return the cut if this is the one that it hits."""
        self.writes += 1
        return self.cut if self.cut and self.cut.after == self.writes - 1 else None

    def _store(self, offset: int, data: bytes, first_page: int, last_page: int) -> None:
        chip, wear = self.chip, self.wear
        if not self.ignores_writes:
            self.memory[offset : offset + len(data)] = data
        for page in range(first_page, last_page + 1):
            self.programming_ms += chip.program_ms
            if page < len(wear):
                wear[page] += 1
                if wear[page] > chip.endurance and not self.ignores_writes:
                    self.memory[max(offset, page * chip.page_bytes)] ^= 1
        if self._weak_bits and not self.ignores_writes:
            size = self.chip.page_bytes
            weak = self._weak_bits.items()
            self._weak_bits = {at: bits for at, bits in weak if not first_page <= at // size <= last_page}

    def _tear(self, offset: int, data: bytes, cut: Cut) -> None:
        """Ruin the whole page, also the part of it that the command did not name."""
        if cut.tear is Tear.OLD:
            return
        size = self.chip.page_bytes
        page, within = divmod(offset, size)
        start = page * size
        old_page = bytes(self.memory[start : start + size])
        old = int.from_bytes(old_page, "little")
        new = int.from_bytes(old_page[:within] + data + old_page[within + len(data) :], "little")
        erased = int.from_bytes(bytes((self.ERASED,)) * size, "little")
        chance = Random(f"{cut.seed} {cut.after} {page}")
        left = erased if cut.tear is Tear.ERASED else new
        if cut.tear is Tear.MIXED:
            still_old, only_erased = chance.getrandbits(8 * size), chance.getrandbits(8 * size)
            only_erased &= chance.getrandbits(8 * size)
            left ^= (left ^ old) & still_old
            left ^= (left ^ erased) & only_erased
        self._store(start, left.to_bytes(size, "little"), page, page)
        if cut.tear is Tear.UNSTABLE:
            moving = (new ^ erased) or (old ^ erased)
            bits = [bit for bit in range(8 * size) if moving >> bit & 1]
            for bit in chance.sample(bits, min(len(bits), chance.randint(1, 3))):
                at = start + bit // 8
                self._weak_bits[at] = self._weak_bits.get(at, 0) | 1 << bit % 8
            self._noise_seed = chance.getrandbits(32)


def _little_endian(counts: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        counts = counts[:]
        counts.byteswap()
    return counts
