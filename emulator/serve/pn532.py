"""A PN532 on a pseudo-terminal, for nfcpy's and libnfc's serial drivers."""

import os
import termios
import tty
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from emulator.serve.pn532_chip import Pn532Chip
from emulator.serve.server import Server, is_readable
from tagformat.errors import TagtrailError

_START = b"\x00\xff"
_ACK = _START + b"\x00\xff"
_SYNTAX_ERROR = b"\x7f"
_INPUT_SPEED, _OUTPUT_SPEED = 4, 5  # Their places in a terminal's settings.


class Pn532Server(Server):
    """`port` is a link to the terminal, so its name outlasts an unplugging. It is temporary unless given."""

    def __init__(self, port: Path | None = None) -> None:
        super().__init__()
        self._folder = TemporaryDirectory(prefix="tagtrail-")
        self.port = (port or Path(self._folder.name) / "pn532").absolute()
        self.path = f"pn532:{self.port}"
        self.frames = self.line_bytes = 0
        """Commands from the host, and all bytes in either direction."""

    def __exit__(self, *_: object) -> None:
        with self._folder:
            self.unplug()

    def _open(self) -> None:
        self.chip = Pn532Chip(self.antenna)
        self._received = b""
        self._master, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        settings = termios.tcgetattr(self._terminal)
        settings[_INPUT_SPEED] = settings[_OUTPUT_SPEED] = _speed(self.chip.baud)
        termios.tcsetattr(self._terminal, termios.TCSANOW, settings)
        os.set_blocking(self._master, False)
        try:
            # A link to a terminal is what a killed server leaves. Anything else is somebody's file.
            if self.port.is_symlink() and self.port.readlink().is_relative_to("/dev"):
                self.port.unlink()
            self.port.symlink_to(os.ttyname(self._terminal))
        except OSError as error:
            self._close()
            raise TagtrailError(f"Can't serve at {self.port}: {error.strerror}. Choose another.") from error

    def _close(self) -> None:
        with suppress(OSError):
            if self.port.readlink() == Path(os.ttyname(self._terminal)):
                self.port.unlink()
        os.close(self._master)
        os.close(self._terminal)

    def _is_understood(self, received: bytes) -> bool:
        """Bytes at another speed than the chip's are noise."""
        speed, next_baud = termios.tcgetattr(self._terminal)[_OUTPUT_SPEED], self.chip.next_baud
        # A terminal shows only its present speed, which the host may have changed just after its ACK.
        was_in_time = next_baud and speed == _speed(next_baud) and received.startswith((_ACK, b"\0" + _ACK))
        return speed == _speed(self.chip.baud) or bool(was_in_time)

    def _serve(self) -> None:
        if not is_readable(self._master):
            self._received = b""  # Half a frame, from a client that died.
            return
        with suppress(BlockingIOError):  # A client that flushes its output, or never reads.
            received = os.read(self._master, 4096)
            self.line_bytes += len(received)
            if self._is_understood(received):
                self._received += received
            while (command := self._take_frame()) is not None:
                if command == _ACK:
                    self.chip.acknowledge()
                elif len(command) >= 2 and command[0] == 0xD4:
                    self._answer(command[1], command[2:])

    def _answer(self, code: int, arguments: bytes) -> None:
        self._send(_ACK)
        with self._lock:
            data = self.chip.execute(code, arguments)
        self.frames += 1
        self._send(_framed(_SYNTAX_ERROR if data is None else bytes((0xD5, code + 1)) + data))

    def _send(self, frame: bytes) -> None:
        if self.chip.pads_frames:
            frame = b"\x00" + frame + b"\x00"
        self.line_bytes += len(frame)
        os.write(self._master, frame)

    def _take_frame(self) -> bytes | None:
        """The body of the next frame, or an ACK. Empty for a bad checksum, and None until one is complete."""
        _, found, frame = self._received.partition(_START)
        header_bytes = 5 if frame.startswith(b"\xff\xff") else 2
        if not found or len(frame) < header_bytes:
            return None
        length_field = frame[2:5] if header_bytes == 5 else frame[:2]
        if sum(length_field) % 256:
            self._received = frame[header_bytes:]
            return _ACK if _START + length_field == _ACK else b""
        end = header_bytes + int.from_bytes(length_field[:-1]) + 1
        if len(frame) < end:
            return None
        self._received = frame[end:]
        return b"" if sum(frame[header_bytes:end]) % 256 else frame[header_bytes : end - 1]


def _speed(baud: int) -> int:
    """As a terminal's settings give it."""
    return int(getattr(termios, f"B{baud}", baud))


def _framed(body: bytes) -> bytes:
    extended, length = (b"", bytes((len(body),))) if len(body) < 255 else (b"\xff\xff", len(body).to_bytes(2))
    return _START + extended + _checked(length) + _checked(body)


def _checked(data: bytes) -> bytes:
    return data + bytes((-sum(data) % 256,))
