"""A visitor's own phone at an emulated tag."""

from emulator.chips import Firmware
from emulator.field import Step, touch
from tagformat.framing import FRAME_PEEK, Frame, message_end, read_frame


def read_as_phone(firmware: Firmware, trace: list[Step] | None = None) -> Frame:
    """Read the NDEF message and nothing past it, in one field, as Android does. Nothing is written.

    A chip that counts touches counts this one.
    """
    tag = touch(firmware, trace=trace)
    if not tag.is_formatted():
        return read_frame(tag.chip.tag_type, b"")
    start = tag.read(0, FRAME_PEEK)
    end = message_end(tag.chip, start) or 0
    return read_frame(tag.chip.tag_type, start + tag.read(FRAME_PEEK, max(end - FRAME_PEEK, 0)))
