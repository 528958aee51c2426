"""One frame to a PN532 for each command to the tag. The ACR122U has a PN532 inside, and gains the same.

Before every command, nfcpy reads three registers, writes them back and sets the timeout. That takes longer on
a serial line than most commands do. Selecting a Type A tag leaves those registers right for it, so this
stand-in for nfcpy's frontend skips them, and sets the timeout only when the one in force will not do.
"""

import errno
from math import ceil, log2
from time import sleep
from typing import Any

import nfc.clf
from nfc.clf.pn53x import Chipset

from reader.links.link import FIELD_OFF_S

_TIMINGS = 0x02  # An item of RFConfiguration. Its last byte, n, makes the chip wait 100 us * 2**(n - 1).
_SHORTEST_WAIT_S, _LONGEST_WAIT_CODE = 100e-6, 16
_SPARE_DOUBLINGS = 4  # A longer timeout only delays the news that a tag has left.
_NO_ANSWER = 0x01
_ISO_DEP_OR_NFC_DEP = 0x60


class Pn532Frontend:
    """What nfcpy's tag classes use of a ContactlessFrontend, over one of its PN532 drivers."""

    def __init__(self, device: Any) -> None:
        self._device, self._chipset = device, device.chipset
        self.max_send_data_size = device.get_max_send_data_size(None)
        self.max_recv_data_size = device.get_max_recv_data_size(None)
        self._field_is_on = False
        self._wait_code = 0
        self._is_type2 = False

    def sense(self, wanted: Any) -> Any:
        if self._field_is_on:
            self._device.mute()
            sleep(FIELD_OFF_S)
        target = self._device.sense_tta(wanted)
        self._field_is_on = target is not None
        if target is None:
            self._device.mute()
        else:
            self._is_type2 = bool(target.sel_res) and not target.sel_res[0] & _ISO_DEP_OR_NFC_DEP
        return target

    def exchange(self, command: bytes, timeout: float) -> Any:
        needed = min(1 + ceil(log2(max(timeout / _SHORTEST_WAIT_S, 1))), _LONGEST_WAIT_CODE)
        if not needed <= self._wait_code <= needed + _SPARE_DOUBLINGS:
            self._chipset.rf_configuration(_TIMINGS, bytes((0x0A, 0x0B, needed)))
            self._wait_code = needed
        chip_waits_s = _SHORTEST_WAIT_S * 2 ** (self._wait_code - 1)
        try:
            reply = self._chipset.in_communicate_thru(bytearray(command), chip_waits_s + 0.1)
        except Chipset.Error as error:
            silent = error.errno == _NO_ANSWER
            raise (nfc.clf.TimeoutError if silent else nfc.clf.TransmissionError)(str(error)) from error
        except OSError as error:
            if error.errno != errno.ETIMEDOUT:
                raise
            raise nfc.clf.TimeoutError from error
        # For Type 2, the driver turns the chip's CRC check off, because an ACK or NAK has no CRC.
        if not self._is_type2 or len(reply) == 1:
            return reply
        if len(reply) < 3 or not self._device.check_crc_a(reply):
            raise nfc.clf.TransmissionError("wrong CRC")
        return reply[:-2]
