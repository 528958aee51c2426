"""One frame to a PN532 for each command to the tag. The ACR122U has a PN532 inside, and gains the same.

Before every command, nfcpy reads three registers, writes them back and sets the timeout. That takes longer on
a serial line than most commands do. Selecting a Type A tag leaves those registers right for it, so this code
skips them, and sets the timeout only when the one in force will not do.
"""

import errno
from functools import partial
from math import ceil, log2
from time import sleep
from typing import Any

import nfc.clf

from reader.links.link import FIELD_OFF_S, TIMEOUT_S
from reader.links.nfcpy_link import reselect
from reader.links.pn532_type2 import IN_COMMUNICATE_THRU, NO_ANSWER, exchange_type2
from reader.links.tag import reader_failed

_TIMINGS = 0x02  # An item of RFConfiguration. Its last byte, n, makes the chip wait 100 us * 2**(n - 1).
_SHORTEST_WAIT_S, _LONGEST_WAIT_CODE = 100e-6, 16
_SPARE_DOUBLINGS = 4  # A longer timeout only delays the news that a tag has left.
_CASCADE_TAG = b"\x88"


class Pn532Frontend:
    """What nfcpy's tag classes use of a ContactlessFrontend, over one of its PN532 drivers."""

    def __init__(self, device: Any) -> None:
        self._device, self._chipset = device, device.chipset
        self.max_send_data_size = device.get_max_send_data_size(None)
        self.max_recv_data_size = device.get_max_recv_data_size(None)
        self._field_is_on = False
        self._wait_code = 0

    def sense(self, wanted: Any) -> Any:
        if self._field_is_on:
            self._device.mute()
            sleep(FIELD_OFF_S)
        uid = wanted.sel_req or b""
        found = self._chipset.in_list_passive_target(1, 0, _CASCADE_TAG * (len(uid) == 7) + uid)
        self._field_is_on = found is not None
        if found is None:
            self._device.mute()
            return None
        return nfc.clf.RemoteTarget("106A", sens_res=found[1::-1], sel_res=found[2:3], sdd_res=found[4:])

    def exchange(self, command: bytes, timeout: float) -> bytearray:
        reply = self.send(timeout, IN_COMMUNICATE_THRU, command)
        if reply[0]:
            raise nfc.clf.TimeoutError if reply[0] == NO_ANSWER else nfc.clf.TransmissionError
        return bytearray(reply[1:])

    def send(self, timeout_s: float, code: int, data: bytes) -> bytes:
        """A command of the PN532's that reaches the tag. Gives its status byte, and the tag's reply."""
        needed = min(1 + ceil(log2(max(timeout_s / _SHORTEST_WAIT_S, 1))), _LONGEST_WAIT_CODE)
        if not needed <= self._wait_code <= needed + _SPARE_DOUBLINGS:
            self._chipset.rf_configuration(_TIMINGS, bytes((0x0A, 0x0B, needed)))
            self._wait_code = needed
        chip_waits_s = _SHORTEST_WAIT_S * 2 ** (self._wait_code - 1)
        try:
            return bytes(self._chipset.command(code, data, chip_waits_s + 0.1) or (NO_ANSWER,))
        except OSError as error:
            if error.errno != errno.ETIMEDOUT:
                raise
            return bytes((NO_ANSWER,))


class Pn532Type2Link:
    tag_type = 2

    def __init__(self, frontend: Pn532Frontend, uid: bytes) -> None:
        self.uid = uid
        self._frontend = frontend

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        return exchange_type2(partial(self._send, timeout_s), command)

    def _send(self, timeout_s: float, code: int, data: bytes) -> bytes:
        try:
            return self._frontend.send(timeout_s, code, data)
        except Exception as error:  # pyserial, termios and libusb each have errors of their own.
            raise reader_failed(error) from error

    def reselect(self) -> None:
        reselect(self._frontend, self.uid)
