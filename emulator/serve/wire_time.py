"""What a tap takes through a serial PN532, from the bytes that really cross the emulated line.

The time is modelled: ten bits at 115,200 baud for every byte on the line, acknowledgements included, 85 us
for every byte in the air, CRCs and anticollision included, and the chip's time for each page written.
"""

from collections.abc import Callable
from typing import NamedTuple

from emulator.chips import Firmware
from emulator.field import BYTE_MS, CRC_BYTES, TYPE_A_ACTIVATION_BYTES, Field, Step
from emulator.serve.pn532 import Pn532Server

_LINE_BYTE_MS = 10 / 115.2


class WireTime(NamedTuple):
    ms: float
    frames: int
    """Commands to the PN532."""
    commands: int
    """Commands to the tag. Activation is one."""


def time_on_the_wire(server: Pn532Server, firmware: Firmware, tap: Callable[[Field], object]) -> WireTime:
    """Put the tag on the reader while `tap` polls for it and works on it. `tap` gets a meter for the tag."""
    trace: list[Step] = []
    frames, line_bytes = server.frames, server.line_bytes
    field = server.place(firmware, trace=trace)
    tap(field)
    server.remove()
    tag_type = firmware.chip.tag_type
    air_ms = BYTE_MS[tag_type] * sum(_air_bytes(step, tag_type) for step in trace)
    line_ms = _LINE_BYTE_MS * (server.line_bytes - line_bytes)
    return WireTime(line_ms + air_ms + field.programming_ms, server.frames - frames, field.commands)


def _air_bytes(step: Step, tag_type: int) -> int:
    _, _, name, sent, reply = step
    if name == "ACTIVATE":
        return TYPE_A_ACTIVATION_BYTES
    has_crc = len(reply) > (tag_type == 2)  # Silence has none, nor has a Type 2 ACK or NAK.
    return len(sent) + CRC_BYTES + len(reply) + CRC_BYTES * has_crc
