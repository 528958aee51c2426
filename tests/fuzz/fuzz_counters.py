"""Fuzzes the tag decoder: python tests/fuzz/fuzz_counters.py -max_total_time=180 (needs atheris).

Checksums would hide most of the decoder from a fuzzer, so half of the inputs get theirs put right.
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["tagformat", "reader"]):
    from emulator.chips import new_tag
    from emulator.field import touch
    from reader.core.catalogue import Item
    from reader.core.stop import Stop
    from reader.history import History
    from reader.tap import Reader
    from reader.venue import Venue
    from tagformat import ledger
    from tagformat.chips import CHIPS
    from tagformat.errors import UnusableTagError
    from tagformat.framing import frame
    from tagformat.head import Head, _seal
    from tagformat.image import decode_image, find_layout
    from tagformat.layout import MAGIC, Shape, align

SMALL_CHIPS = [CHIPS[name] for name in ("ntag213", "ntag216", "slix2", "st25ta64k")]
READER = Reader(Venue.create([Item(str(number), "") for number in range(40)], CHIPS["ntag216"]))


def with_checksums(chip, area):
    layout = find_layout(chip, bytes(area))
    shape, (head, end), tail = layout.label.shape, layout.heads, layout.ledgers[0]
    segments = dict(enumerate(ledger.split(shape, bytes(area[tail:]))))
    segments = {index: ledger._checksum(index, data[2:]) + data[2:] for index, data in segments.items()}
    if segments:
        area[head + shape.head_bytes - 4 : head + shape.head_bytes] = ledger.digest(segments).to_bytes(
            4, "little"
        )
    area[head : head + 3] = _seal(layout, bytes(area[head + 3 : end]))
    area[end : layout.end] = area[head:end] + 2 * b"".join(segments.values())


def one_input(data):
    if len(data) < 2:
        return
    chip = SMALL_CHIPS[data[0] % len(SMALL_CHIPS)]
    framed = frame(chip, url=None, text="1")
    opening = framed.ljust(align(len(framed), chip.page_bytes), b"\0") + MAGIC + b"\1"
    opening += READER.venue.id.to_bytes(4, "little")
    area = bytearray((opening * (data[1] > 15) + data[2:]).ljust(chip.user_bytes, b"\0")[: chip.user_bytes])
    with suppress(UnusableTagError):
        if data[1] & 1:
            with_checksums(chip, area)
        decode_image(chip, bytes(area))
    firmware, history = new_tag(chip), History()
    firmware.load_user_area(bytes(area))
    history.stops = [Stop(item, Head(Shape(4, 2))) for item in (3, 4, 39)]
    try:
        READER.tap(touch(firmware), history)
    except UnusableTagError:
        assert firmware.user_area() == area
    else:
        READER.tap(touch(firmware), History())


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
