"""An nfcpy reader driver whose antenna is an emulated field."""

from typing import Any, Protocol

import nfc.clf
import nfc.clf.device
import nfc.tag

from emulator.chips import Firmware
from emulator.chips.type_a import TypeA
from reader.links.nfcpy_link import NfcpyLink, sense

_BUFFER_BYTES = 262  # A PN532's.


class TagInField(Protocol):
    """As much of `emulator.field.Field` as a driver needs."""

    firmware: Firmware

    def activate(self) -> bool: ...
    def exchange(self, frame: bytes) -> bytes | None: ...


class _Driver(nfc.clf.device.Device):  # type: ignore[misc]
    _path = "emulator"
    _chipset_name = "emulator"

    def __init__(self, field: TagInField) -> None:
        self._field = field

    def close(self) -> None:
        self.mute()

    def mute(self) -> None:
        self._field.firmware.power_on()

    def sense_tta(self, target: Any) -> Any:
        firmware = self._field.firmware
        if not isinstance(firmware, TypeA) or not self._field.activate():
            return None
        target.sens_res, target.sel_res, target.sdd_res = firmware.ATQA, firmware.SAK, firmware.uid_bytes
        return target

    def send_cmd_recv_rsp(self, target: Any, data: bytes, timeout: float) -> bytearray:
        reply = self._field.exchange(bytes(data))
        if reply is None:
            raise nfc.clf.TimeoutError
        if len(reply) > _BUFFER_BYTES:
            raise nfc.clf.TransmissionError
        return bytearray(reply)

    def get_max_send_data_size(self, target: Any) -> int:
        return _BUFFER_BYTES

    get_max_recv_data_size = get_max_send_data_size


def _activate(field: TagInField) -> tuple[Any, Any]:
    frontend = nfc.clf.ContactlessFrontend()
    frontend.device = _Driver(field)
    return frontend, sense(frontend)


def link_to(field: TagInField) -> NfcpyLink:
    return NfcpyLink(*_activate(field))


def stock_tag(field: TagInField) -> Any:
    return nfc.tag.activate(*_activate(field))
