"""A tag's counters as stored bytes: as they would lie on a tag with no link, so that its checks apply."""

import zlib

from tagformat.chips import Chip
from tagformat.errors import damaged
from tagformat.head import Head, decode_head
from tagformat.image import Counters, decode_counters, encode_image
from tagformat.layout import MAX_LABEL_BYTES, Layout, decode_layout


def encode_counts(chip: Chip, counters: Counters) -> bytes:
    return zlib.compress(encode_image(chip, b"", counters), 1)


def decode_counts(chip: Chip, counts: bytes) -> Counters:
    return decode_counters(*_decode(chip, counts))


def head_of(chip: Chip, counts: bytes) -> Head:
    """Quicker than `decode_counts`, since it leaves any ledger alone."""
    return _decode(chip, counts)[1]


def _decode(chip: Chip, counts: bytes) -> tuple[Layout, Head, bytes]:
    try:
        data = zlib.decompressobj().decompress(counts, chip.user_bytes)
    except zlib.error:
        raise damaged("its saved counts do not decode") from None
    layout = decode_layout(chip, 0, data[:MAX_LABEL_BYTES])
    return layout, decode_head(layout, data[slice(*layout.heads)]), data[slice(*layout.ledgers)]
