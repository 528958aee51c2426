"""A card in vpcd, the virtual reader of the vsmartcard project, for any PC/SC program.

vpcd listens, and the card connects for as long as it is in the field. Each message is a two-byte
length and a body: one byte to switch power or ask for the ATR, anything longer an APDU.

pcscd learns that a card has left only when its regular poll finds the reader empty. If a client's
request finds it first and the next card follows at once, pcscd never announces that card. So after
a tag has left, the server keeps hanging up until it has done so to a request that came after a pause.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from emulator.serve.acs import READERS
from emulator.serve.server import PAUSE_S, Server, is_readable

VPCD_PORT = 35963
_QUIET_S = 0.1
_POWER_OFF, _POWER_ON, _RESET, _GET_ATR = b"\x00", b"\x01", b"\x02", b"\x04"


class VpcdServer(Server):
    """Plays the card and the firmware of a reader. Unplugging it looks to pcscd like lifting the tag."""

    path = "pcsc:Virtual PCD"

    def __init__(
        self,
        model: str = "acr1552u",
        port: int = VPCD_PORT,
        new_socket: Callable[[], socket.socket] = socket.socket,
    ) -> None:
        """`new_socket` can supply sockets that belong to pcscd's private network namespace."""
        super().__init__()
        self._reader = READERS[model](self.antenna)
        self.tag_types = self._reader.tag_types
        self._port = port
        self._new_socket = new_socket
        self._socket: socket.socket | None = None
        self._inserted: object = None
        self._last_heard_s = 0.0
        self._must_look_empty = False

    def _open(self) -> None:
        """There is nothing to connect until there is a tag."""

    def _close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _serve(self) -> None:
        try:
            if not self._socket:
                self._insert()
            elif is_readable(self._socket):
                message = _receive(self._socket, int.from_bytes(_receive(self._socket, 2)))
                with self._lock:
                    reply = self._answer(message)
                if reply and self._socket:
                    self._socket.sendall(len(reply).to_bytes(2) + reply)
        except (ConnectionError, TimeoutError):
            self._close()

    def _insert(self) -> None:
        if self._unplugged.wait(PAUSE_S) or not self._reader.atr():
            return
        connection = self._new_socket()
        connection.settimeout(2)
        if connection.connect_ex(("127.0.0.1", self._port)):
            connection.close()
            return
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket, self._inserted, self._last_heard_s = connection, None, monotonic()

    def _answer(self, message: bytes) -> bytes | None:
        self._inserted = self._inserted or self.antenna.field
        is_same_tag = self._inserted is self.antenna.field and not self._must_look_empty
        quiet_s, self._last_heard_s = monotonic() - self._last_heard_s, monotonic()
        if message == _GET_ATR:
            atr = self._reader.atr() if is_same_tag else None
            if not atr:
                self._must_look_empty = quiet_s < _QUIET_S
                self._close()
            return atr
        if message == _POWER_OFF:
            self.antenna.switch_off()
        elif message in (_POWER_ON, _RESET):
            self._reader.power_on()
        elif len(message) > 1:
            return self._reader.transmit(message) if is_same_tag else b"\x63\x00"
        return None


def _receive(connection: socket.socket, length: int) -> bytes:
    data = b""
    while len(data) < length:
        # vpcd sends length and body apart, and would wait 40 ms for the first to be acknowledged.
        with suppress(AttributeError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        part = connection.recv(length - len(data))
        if not part:
            raise ConnectionResetError
        data += part
    return data
