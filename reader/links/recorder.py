"""The wall-clock cost of a contact with a real tag, and its trace for a bug report."""

import json
from collections.abc import Callable
from time import perf_counter
from typing import TextIO

from reader.links.commands import command_name, is_write
from reader.links.link import TIMEOUT_S, Link
from tagformat.chips import Family, chips_of
from tagformat.errors import TagtrailError

# How many bytes come before the password in each command that carries one.
_BYTES_BEFORE_PASSWORD = {
    "PWD_AUTH": 1,
    "VERIFY": 5,
    "CHANGE PASSWORD": 5,
    "PRESENT PASSWORD": 4,
    "WRITE PASSWORD": 4,
}
# A trace does not know its chip. Writes to any NTAG's PWD and PACK pages are hidden on them all.
_NTAG_PASSWORD_WRITES = {
    bytes((0xA2, chip.lock_page + page))
    for chip in chips_of(Family.NTAG21X, Family.NTAG_I2C)
    for page in (3, 4)
}


class Recorder:
    """A Link that passes everything on, and the Meter of what it passed."""

    modelled = False

    def __init__(self, link: Link, started_s: float, trace: TextIO | None, reader_name: str) -> None:
        self.tag_type, self.uid = link.tag_type, link.uid
        self.commands = 1  # The activation.
        self.writes = 0
        self.broken = False
        """Whether the last thing tried failed, so that the contact ended early."""
        self._link = link
        self._started_s = started_s
        self._trace = trace
        self._log(
            0.0, "ACTIVATE", {"reader": reader_name, "type": link.tag_type, "uid": link.uid.hex().upper()}
        )

    @property
    def elapsed_ms(self) -> float:
        return (perf_counter() - self._started_s) * 1000

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        name = command_name(self.tag_type, command)
        self.writes += is_write(name)
        shown = 2 if command[:2] in _NTAG_PASSWORD_WRITES else _BYTES_BEFORE_PASSWORD.get(name, len(command))
        sent = command[:shown].hex() + "xx" * len(command[shown:])
        return self._record(name, sent, lambda: self._link.exchange(command, timeout_s)) or b""

    def reselect(self) -> None:
        self._record("RESELECT", "", self._link.reselect)

    def _record(self, name: str, sent: str, act: Callable[[], bytes | None]) -> bytes | None:
        start_ms = self.elapsed_ms
        self.commands += 1
        try:
            reply = act()
        except TagtrailError as error:
            self.broken = True
            self._log(start_ms, name, {"sent": sent, "error": str(error)})
            raise
        self.broken = False
        shown = "xxxx" if name == "PWD_AUTH" and reply and len(reply) == 2 else (reply or b"").hex()
        self._log(start_ms, name, {"sent": sent, "reply": shown})
        return reply

    def _log(self, start_ms: float, name: str, details: dict[str, object]) -> None:
        if self._trace:
            times = {"start_ms": round(start_ms, 2), "end_ms": round(self.elapsed_ms, 2)}
            print(json.dumps({"command": name} | times | details), file=self._trace, flush=True)
