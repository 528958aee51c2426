"""An emulated tag behind a real reader's antenna, so that a phone can tap a laptop."""

from typing import Any

import nfc.clf

from emulator.chips.iso_dep import IsoDep
from emulator.chips.type_a import TypeA
from emulator.serve.server import PAUSE_S, RATS, Server
from reader.links.drivers import AUTO, require_reader_path
from reader.links.nfcpy_device import close_frontend, open_frontend
from reader.links.tag import ReaderError, reader_failed

_LISTEN_S = 0.5


class CardServer(Server):
    """Reader chips insist on a four-byte UID that starts 08, so the tag's own UID does not show."""

    def __init__(self, path: str) -> None:
        super().__init__()
        require_reader_path(path)
        if path.startswith(("udp", "pcsc")):
            raise ReaderError(f"{path} can't act as a card. Use a PN532, PN533 or RC-S380 through nfcpy.")
        self.path = "usb" if path == AUTO else path

    def _open(self) -> None:
        self._frontend = open_frontend(self.path)

    def _close(self) -> None:
        close_frontend(self._frontend)

    def _serve(self) -> None:
        tag = self.antenna.tag
        if not isinstance(tag, TypeA):
            self._unplugged.wait(PAUSE_S)
            return
        try:
            activated = self._frontend.listen(_as_target(tag), _LISTEN_S)
            if activated:
                self._converse(tag, bytes(activated.tt4_cmd or activated.tt2_cmd or b""))
        except nfc.clf.CommunicationError:
            pass  # The phone has gone.
        except nfc.clf.UnsupportedTargetError as error:
            raise ReaderError(f"This reader can't play a Type {tag.chip.tag_type} card: {error}.") from error
        except OSError as error:
            raise reader_failed(error) from error

    def _converse(self, tag: TypeA, command: bytes) -> None:
        # The reader chip has already dealt with selection, and with RATS.
        with self._lock:
            if self.antenna.select() and isinstance(tag, IsoDep):
                self.antenna.exchange(RATS)
        while command and not self._unplugged.is_set():
            with self._lock:
                reply = self.antenna.exchange(command) if self.antenna.tag is tag else None
            if reply is None:
                return
            command = bytes(self._frontend.exchange(bytearray(reply), 2 * _LISTEN_S) or b"")


def _as_target(tag: TypeA) -> Any:
    target = nfc.clf.LocalTarget("106A")
    target.sens_res = bytearray(b"\x04\x00")
    target.sdd_res = bytearray(b"\x08" + tag.uid_bytes[-3:])
    target.sel_res = bytearray(tag.SAK)
    if isinstance(tag, IsoDep):
        # The chip's frame size, but 106 kbit/s only, no CID, and 0.3 s for the host to answer.
        target.rats_res = bytearray((0x05, tag.ATS[1], 0x80, 0xA0, 0x00))
    return target
