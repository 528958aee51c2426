"""A tag for nfcpy's `udp:` driver, on loopback. A datagram is `106A` and a frame in hex, or `RFOFF`."""

import socket
from contextlib import suppress

from emulator.serve.server import Server, is_readable
from tagformat.errors import TagtrailError

_HOST = "127.0.0.1"


class UdpServer(Server):
    """nfcpy can't tell an unplugged UDP reader from one with no tag."""

    def __init__(self, port: int = 0) -> None:
        super().__init__()
        self._port = port

    def _open(self) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((_HOST, self._port))
        except OSError as error:
            self._socket.close()
            raise TagtrailError(
                f"Can't use UDP port {self._port}: {error.strerror}. Choose another."
            ) from error
        self._port = self._socket.getsockname()[1]
        self._client = None
        self.path = f"udp:{_HOST}:{self._port}"

    def _serve(self) -> None:
        # A datagram may be nonsense, and Windows reports a client that has gone as an error here.
        with suppress(ValueError, ConnectionError):
            if is_readable(self._socket):
                datagram, client = self._socket.recvfrom(2048)
                kind, _, frame = datagram.decode("ascii").partition(" ")
                with self._lock:
                    # A client that dies sends no RFOFF, and the next one has another port.
                    if kind == "RFOFF" or client != self._client:
                        self.antenna.switch_off()
                    self._client = client
                    tag = self.antenna.tag
                    if kind == "106A" and tag and tag.chip.tag_type in self.tag_types:
                        reply = self.antenna.exchange(bytes.fromhex(frame))
                        if reply is not None:
                            self._socket.sendto(b"106A " + reply.hex().encode(), client)

    def _close(self) -> None:
        self._socket.close()
