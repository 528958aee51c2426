"""Touches for long replays, which spare an NTAG most of its commands and give the same bytes and times.

A tap is some thirty commands, and a replay sends the same few again and again. So a span of memory is read
or written by commands only the first time, and what they cost is noted. After that the span is copied
straight from or to the chip's memory, and the same costs are charged.
"""

from typing import NamedTuple

from emulator.chips import Firmware
from emulator.field import DirectLink, Field, touch
from reader.links.tag import Tag
from reader.links.type2 import Type2
from tagformat.chips import Family

_Span = tuple[int, int]
"""An offset and a length."""


class _Costs(NamedTuple):
    """By span: the tag's time for each of its commands. They are the same on all three NTAGs."""

    reads: dict[_Span, list[float]]
    writes: dict[_Span, list[float]]


class QuickTouches:
    """Call it in place of `touch`, on tags that nothing else changes meanwhile."""

    def __init__(self) -> None:
        self._costs, self._is_sound = _Costs({}, {}), dict[Firmware, bool]()

    def __call__(self, firmware: Firmware) -> Tag:
        if firmware not in self._is_sound:
            self._is_sound[firmware] = _is_sound_ntag(firmware)
        return _QuickTag(firmware, self._costs) if self._is_sound[firmware] else touch(firmware)


def _is_sound_ntag(firmware: Firmware) -> bool:
    if firmware.chip.family is not Family.NTAG21X or firmware.has_weak_bits:
        return False
    touches = firmware.touches
    is_locked = _QuickTag(firmware, _Costs({}, {})).is_locked()
    firmware.touches = touches
    return not is_locked


class _QuickTag(Type2):
    """Its first read and its first write are always commands: the chip counts the one as a touch, and may
    refuse the other for want of a password."""

    def __init__(self, firmware: Firmware, costs: _Costs) -> None:
        self._firmware, self._field, self._costs = firmware, Field(firmware), costs
        self._has_read = self._has_written = False
        super().__init__(DirectLink(self._field), self._field, None)

    def read(self, offset: int, length: int) -> bytes:
        field, span = self._field, (offset, length)
        if self._has_read and (costs := self._costs.reads.get(span)):
            field.charge_again(costs)
            return bytes(self._firmware.memory[offset : offset + length])
        field.costs.clear()
        data = super().read(offset, length)
        self._costs.reads[span], self._has_read = field.costs.copy(), True
        return data

    def write(self, offset: int, data: bytes) -> None:
        field, firmware, span = self._field, self._firmware, (offset, len(data))
        if self._has_written and (costs := self._costs.writes.get(span)):
            firmware.write_pages(offset, data)
            field.charge_again(costs)
            field.writes, firmware.programming_ms = firmware.writes, 0.0
            return
        field.costs.clear()
        super().write(offset, data)
        self._costs.writes[span], self._has_written = field.costs.copy(), True
