"""MIFARE DESFire EV2: ISO file commands, and the native ones that turn a new card into an NDEF tag.

Native commands come wrapped in APDUs of class 90. Authentication is not modelled, so the card acts
as a real one does towards a reader with no keys: only what the settings leave free is allowed.
"""

from typing import Any, NamedTuple

from emulator.chips import iso_dep
from emulator.chips.firmware import PowerLost, Tear
from emulator.chips.iso_dep import DENIED, NDEF_APPLICATION, NOT_FOUND, OK, WRONG_LENGTH
from tagformat.chips import Chip

_DONE, _NO_ROOM, _ILLEGAL, _BAD_LENGTH, _NO_APPLICATION = 0x00, 0x0E, 0x1C, 0x7E, 0xA0
_NEEDS_KEY, _MORE, _OUT_OF_BOUNDS, _ABORTED, _DUPLICATE, _NO_FILE = 0xAE, 0xAF, 0xBE, 0xCA, 0xDE, 0xF0
_NOT_HERE = 0x9D
_CARD_LEVEL = bytes(3)
_FREE_CREATION = 0x04
_SMALL_FILES_BYTES = 256


class _File(NamedTuple):
    iso_id: int
    access: int
    start: int
    size: int

    def is_free(self, *, writing: bool) -> bool:
        """The access word's nibbles are read, write, both and settings. E means no key."""
        return 0xE in (self.access >> (8 if writing else 12) & 0xF, self.access >> 4 & 0xF)


class _Application(NamedTuple):
    name: bytes
    key_settings: int
    files: dict[int, _File]


class Desfire(iso_dep.IsoDep):
    ATQA = b"\x44\x03"
    ATS = bytes.fromhex("067577810280")
    FRAME_WAIT_MS = 77.3  # As the ATS gives it.

    def __init__(self, chip: Chip, uid: bytes) -> None:
        super().__init__(chip, uid, _SMALL_FILES_BYTES)
        self._applications: dict[bytes, _Application] = {}

    def load_user_area(self, data: bytes) -> None:
        super().load_user_area(data)
        if not self._applications:
            size = self.chip.user_bytes
            files = {1: _File(0xE103, 0xEEEE, size, 15), 2: _File(0xE104, 0xEEEE, 0, size)}
            self._applications[b"\x01\x00\x00"] = _Application(NDEF_APPLICATION, 0x0F, files)
            self.memory[size : size + 15] = bytes.fromhex(f"000F 20 003B 0034 0406 E104 {size:04X} 00 00")

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"applications": self._applications}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._applications = {
            key: _Application(name, settings, {number: _File(*file) for number, file in dict(files).items()})
            for key, (name, settings, files) in dict(state["applications"]).items()
        }

    def _sleep(self) -> None:
        super()._sleep()
        self._application: _Application | None = None
        self._file: _File | None = None
        self._frames: list[bytes] = []

    def _execute(self, header: bytes, data: bytes, expected: int | None) -> bytes:
        if self._frames and header[:2] != b"\x90\xaf":
            self._frames = []
            return bytes((0x91, _ABORTED))
        if header[0] == 0x90:
            reply, status = self._native(header[1], data)
            return reply + bytes((0x91, status))
        if header[0]:
            return iso_dep.UNKNOWN_CLASS
        if header[1] == 0xA4:
            return self._select(header[2], data)
        if header[1] not in (0xB0, 0xD6):
            return iso_dep.UNKNOWN_INSTRUCTION
        file, offset, writing = self._file, int.from_bytes(header[2:]), header[1] == 0xD6
        if not file:
            return NOT_FOUND
        if not file.is_free(writing=writing):
            return DENIED
        if offset >= file.size:
            return iso_dep.WRONG_PARAMETERS
        if writing and data and offset + len(data) <= file.size:
            self._program(file.start + offset, data)
            return OK
        if writing or not expected:
            return WRONG_LENGTH
        return self._fetch(file.start + offset, min(expected, file.size - offset)) + OK

    def _select(self, by: int, name: bytes) -> bytes:
        if by == 0x04:
            for application in self._applications.values():
                if name and application.name == name:
                    self._application, self._file = application, None
                    return OK
        elif self._application and len(name) == 2:
            for file in self._application.files.values():
                if file.iso_id == int.from_bytes(name):
                    self._file = file
                    return OK
        return NOT_FOUND

    def _native(self, code: int, data: bytes) -> tuple[bytes, int]:
        if code == 0x60:
            major, storage = 0x12 if self.chip.user_bytes <= 8192 else 0x22, self.chip.product_codes[0]
            self._frames = [
                bytes((4, 1, 1, major, 0, storage, 5)),
                bytes((4, 1, 1, 2, 1, storage, 5)),
                self.uid_bytes + bytes(7),
            ]
        if code in (0x60, _MORE) and self._frames:
            return self._frames.pop(0), _MORE if self._frames else _DONE
        if code == 0x6A:
            return (b"", _NOT_HERE) if self._application else (b"".join(self._applications), _DONE)
        if code == 0x5A:
            self._application, self._file = self._applications.get(data), None
            return b"", _DONE if self._application or data == _CARD_LEVEL else _NO_APPLICATION
        if code == 0xCA:
            return b"", self._create_application(data)
        if code in (0xCD, 0x3D, 0xBD):
            if not self._application:
                return b"", _NOT_HERE
            if code == 0xCD:
                return b"", self._create_file(self._application, data)
            return self._transfer(self._application, data, writing=code == 0x3D)
        return b"", _NEEDS_KEY if code in (0xDA, 0xFC) else _ILLEGAL

    def _create_application(self, data: bytes) -> int:
        if len(data) < 5:
            return _BAD_LENGTH
        if self._application:
            return _NOT_HERE
        name = data[7:]
        if data[:3] in self._applications or any(
            name and name == a.name for a in self._applications.values()
        ):
            return _DUPLICATE
        self._add(self._applications, data[:3], _Application(name, data[3], {}))
        return _DONE

    def _create_file(self, application: _Application, data: bytes) -> int:
        if len(data) != 9:
            return _BAD_LENGTH
        if not application.key_settings & _FREE_CREATION:
            return _NEEDS_KEY
        iso_id, access, size = (int.from_bytes(part, "little") for part in (data[1:3], data[4:6], data[6:]))
        if data[0] in application.files or any(f.iso_id == iso_id for f in application.files.values()):
            return _DUPLICATE
        # Files of one page go after the user area, so that the NDEF file starts at offset 0.
        page_bytes, user_bytes = self.chip.page_bytes, self.chip.user_bytes
        low, high = (user_bytes, len(self.memory)) if size <= page_bytes else (0, user_bytes)
        files = [file for each in self._applications.values() for file in each.files.values()]
        start = max((f.start + f.size for f in files if low <= f.start < high), default=low)
        start += -start % page_bytes
        if start + size > high:
            return _NO_ROOM
        self._add(application.files, data[0], _File(iso_id, access, start, size))
        return _DONE

    def _add(self, directory: dict[Any, Any], key: object, entry: object) -> None:
        """The card rolls back a change of structure that is cut short."""
        cut = self._begin_write()
        self.programming_ms += self.chip.program_ms
        if not self.ignores_writes and (not cut or cut.tear is Tear.NEW):
            directory[key] = entry
        if cut:
            raise PowerLost

    def _transfer(self, application: _Application, data: bytes, *, writing: bool) -> tuple[bytes, int]:
        offset, length = int.from_bytes(data[1:4], "little"), int.from_bytes(data[4:7], "little")
        if len(data) != 7 + (length if writing else 0) or (writing and not length):
            return b"", _BAD_LENGTH
        file = application.files.get(data[0])
        if not file:
            return b"", _NO_FILE
        if not file.is_free(writing=writing):
            return b"", _NEEDS_KEY
        if offset >= file.size or offset + length > file.size:
            return b"", _OUT_OF_BOUNDS
        if writing:
            self._program(file.start + offset, data[7:])
            return b"", _DONE
        content = self._fetch(file.start + offset, length or file.size - offset)
        self._frames = [content[at : at + 59] for at in range(0, len(content), 59)]
        return self._native(_MORE, b"")
