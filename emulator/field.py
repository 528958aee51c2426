"""An emulated tag in a reader's field, on a virtual clock.

No real tag has been timed. The clock charges:

- **A frame** that the host exchanges with the tag: one command. That is 2 ms of host latency, the
  bytes of both directions with their two CRC bytes, one turnaround, and any programming. A Type 2
  ACK or NAK counts as one byte with no CRC. On Type 4 each ISO-DEP block is a frame, header
  included, so RATS, every chained block and every waiting time extension is a command.
- **Activation**: one command, with all its frames. On Type A those are REQA and two rounds of
  anticollision and select; on Type 5, one inventory. Selecting a tag again costs the same.
- **Silence**: one command, with the bytes sent and 1 ms of waiting, which is how long SECTOR_SELECT
  takes to succeed. The longer timeouts of a real reader are not charged.
- **Programming**: the chip's time for each page that a write touches.
"""

from typing import Any

from emulator.chips.firmware import Cut, Firmware, PowerLost, Tear
from emulator.chips.type_a import TypeA
from reader.links.commands import command_name
from reader.links.identify import identify
from reader.links.link import TIMEOUT_S
from reader.links.tag import Tag, tag_left
from tagformat.chips import Chip

__all__ = ["Field", "Step", "Tear", "touch", "touch_nfcpy"]

HOST_LATENCY_MS = 2.0
SILENCE_MS = 1.0
BYTE_MS = {2: 0.085, 4: 0.085, 5: 0.302}
TURNAROUND_MS = {2: 0.09, 4: 0.09, 5: 1.0}

CRC_BYTES = 2
# REQA and ATQA, then twice: anticollision, its UID part, select with CRC, and SAK with CRC.
TYPE_A_ACTIVATION_BYTES, _TYPE_A_ACTIVATION_FRAMES = 1 + 2 + 2 * (2 + 5 + 9 + 3), 5
_INVENTORY = b"\x26\x01\x00"

Step = tuple[float, float, str, bytes, bytes]
"""One command: start and end in ms, its name, the bytes sent, and the reply (empty for silence)."""


class Field:
    """One tag's stay in the field. It is also the Meter of that contact."""

    modelled = True

    def __init__(self, firmware: Firmware, cut: Cut | None = None, trace: list[Step] | None = None) -> None:
        self.firmware = firmware
        self.present = True
        self.commands = 0
        self.writes = 0
        self.elapsed_ms = 0.0
        self.programming_ms = 0.0
        self.costs: list[float] = []
        """The tag's own time for each command."""
        self._trace = trace
        self._tag_type = firmware.chip.tag_type
        self._byte_ms = BYTE_MS[self._tag_type]
        self._turnaround_ms = TURNAROUND_MS[self._tag_type]
        firmware.cut, firmware.writes = cut, 0
        firmware.power_on()

    def activate(self) -> bool:
        """Cycle the field and look for the tag."""
        firmware = self.firmware
        if not isinstance(firmware, TypeA):
            firmware.power_on()
            return self.exchange(_INVENTORY) is not None
        if self.present:
            firmware.activate()
            air_ms = TYPE_A_ACTIVATION_BYTES * self._byte_ms + _TYPE_A_ACTIVATION_FRAMES * self._turnaround_ms
        else:
            air_ms = self._byte_ms + SILENCE_MS
        self._charge(air_ms, b"\x26", firmware.uid_bytes if self.present else b"", "ACTIVATE")
        return self.present

    def exchange(self, frame: bytes) -> bytes | None:
        """Send one frame. None is silence."""
        firmware = self.firmware
        reply = None
        if self.present:
            try:
                reply = firmware.receive(frame)
            except PowerLost:
                self.present = False
        ms = (len(frame) + CRC_BYTES) * self._byte_ms
        if reply is None:
            ms += SILENCE_MS
        else:
            is_nibble = len(reply) == 1 and self._tag_type == 2
            ms += self._turnaround_ms + (1 if is_nibble else len(reply) + CRC_BYTES) * self._byte_ms
        if firmware.writes != self.writes:
            self.writes = firmware.writes
            ms += firmware.programming_ms
            self.programming_ms += firmware.programming_ms
            firmware.programming_ms = 0.0
        self._charge(ms, frame, reply or b"")
        return reply

    def charge_again(self, costs: list[float]) -> None:
        """For commands that were left out. One at a time, so that the sum is rounded in the same way."""
        elapsed_ms = self.elapsed_ms
        for tag_ms in costs:
            elapsed_ms = elapsed_ms + HOST_LATENCY_MS + tag_ms
        self.elapsed_ms = elapsed_ms
        self.commands += len(costs)

    def _charge(self, tag_ms: float, sent: bytes, reply: bytes, name: str = "") -> None:
        start_ms = self.elapsed_ms
        self.commands += 1
        self.costs.append(tag_ms)
        self.elapsed_ms = start_ms + HOST_LATENCY_MS + tag_ms
        if self._trace is not None:
            self._trace.append((start_ms, self.elapsed_ms, name or self._name(sent), sent, reply))

    def _name(self, frame: bytes) -> str:
        if self._tag_type != 4:
            return command_name(self._tag_type, frame)
        if frame[0] < 0x20:
            return command_name(4, frame[1:])
        return {0xE: "RATS", 0xF: "WAIT", 0xA: "NEXT BLOCK", 0xB: "REPEAT BLOCK"}.get(
            frame[0] >> 4, "UNKNOWN"
        )


class DirectLink:
    """Frames go straight to the field, without nfcpy, which has no ISO 15693. Not for Type 4."""

    def __init__(self, field: Field) -> None:
        self.tag_type, self.uid = field.firmware.chip.tag_type, field.firmware.uid_bytes
        self._field = field
        self.reselect()

    def exchange(self, command: bytes, timeout_s: float = TIMEOUT_S) -> bytes:
        reply = self._field.exchange(command)
        if reply is None:
            raise tag_left()
        return reply

    def reselect(self) -> None:
        if not self._field.activate():
            raise tag_left()


def touch(
    firmware: Firmware,
    *,
    pull_after: int | None = None,
    tear: Tear = Tear.MIXED,
    seed: int = 0,
    trace: list[Step] | None = None,
    hint: Chip | None = None,
) -> Tag:
    """Bring a tag to an emulated reader, which activates and identifies it.

    With `pull_after`, the power goes in the write command that follows that many complete ones,
    as `Cut` describes. `trace` collects a Step for each command.
    """
    field = Field(firmware, None if pull_after is None else Cut(pull_after, tear, seed), trace)
    if firmware.chip.tag_type == 5:
        return identify(DirectLink(field), field, hint)
    from emulator.nfcpy_driver import link_to

    return identify(link_to(field), field, hint)


def touch_nfcpy(firmware: Firmware) -> tuple[Any, Field]:
    """The tag object that stock nfcpy makes of a Type 2 or Type 4 tag, and the clock that it runs on."""
    from emulator.nfcpy_driver import stock_tag

    if firmware.chip.tag_type == 5:
        raise ValueError("nfcpy has no ISO 15693")
    field = Field(firmware)
    return stock_tag(field), field
