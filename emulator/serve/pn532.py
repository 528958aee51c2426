"""A PN532 on a pseudo-terminal, for nfcpy's and libnfc's serial drivers."""

import os
import tty
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from emulator.serve.pn532_chip import Pn532Chip
from emulator.serve.server import Server, is_readable

_START = b"\x00\xff"
_ACK = bytes.fromhex("0000FF00FF00")
_SYNTAX_ERROR = b"\x7f"


class Pn532Server(Server):
    """`port` is a link to the terminal, so its name outlasts an unplugging."""

    def __init__(self) -> None:
        super().__init__()
        self._folder = TemporaryDirectory(prefix="tagtrail-")
        self.port = Path(self._folder.name) / "pn532"
        self.path = f"pn532:{self.port}"

    def __exit__(self, *_: object) -> None:
        with self._folder:
            self.unplug()

    def _open(self) -> None:
        self.chip = Pn532Chip(self.antenna)
        self._received = b""
        self._master, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        os.set_blocking(self._master, False)
        self.port.symlink_to(os.ttyname(self._terminal))

    def _close(self) -> None:
        self.port.unlink()
        os.close(self._master)
        os.close(self._terminal)

    def _serve(self) -> None:
        if not is_readable(self._master):
            self._received = b""  # Half a frame, from a client that died.
            return
        with suppress(BlockingIOError):  # A client that flushes its output, or never reads.
            self._received += os.read(self._master, 4096)
            while (command := self._take_frame()) is not None:
                if len(command) >= 2 and command[0] == 0xD4:
                    os.write(self._master, _ACK)
                    with self._lock:
                        data = self.chip.execute(command[1], command[2:])
                    reply = _SYNTAX_ERROR if data is None else bytes((0xD5, command[1] + 1)) + data
                    os.write(self._master, _framed(reply))

    def _take_frame(self) -> bytes | None:
        """The body of the next frame: empty for an ACK or a bad checksum, None until one is complete."""
        _, found, frame = self._received.partition(_START)
        header_bytes = 5 if frame.startswith(b"\xff\xff") else 2
        if not found or len(frame) < header_bytes:
            return None
        length_field = frame[2:5] if header_bytes == 5 else frame[:2]
        if sum(length_field) % 256:
            self._received = frame[header_bytes:]
            return b""
        end = header_bytes + int.from_bytes(length_field[:-1]) + 1
        if len(frame) < end:
            return None
        self._received = frame[end:]
        return b"" if sum(frame[header_bytes:end]) % 256 else frame[header_bytes : end - 1]


def _framed(body: bytes) -> bytes:
    extended, length = (b"", bytes((len(body),))) if len(body) < 255 else (b"\xff\xff", len(body).to_bytes(2))
    return b"\x00" + _START + extended + _checked(length) + _checked(body) + b"\x00"


def _checked(data: bytes) -> bytes:
    return data + bytes((-sum(data) % 256,))
