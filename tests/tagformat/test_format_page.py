"""The format's page and its vectors, against the code and against a reader written from the page alone."""

import json
import re
from pathlib import Path
from zlib import crc32

import pytest

from tagformat.chips import CHIPS
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image, encode_image, frame_end
from tagformat.layout import VERSION

DOCS = Path(__file__).parents[2] / "docs" / "reference"
PAGE = (DOCS / "tag-format.md").read_text(encoding="utf-8")
VECTORS = {vector["name"]: vector for vector in json.loads((DOCS / "tag-format-vectors.json").read_text())}
SOUND = [name for name, vector in VECTORS.items() if "error" not in vector]


def test_the_page_shows_this_version_and_real_bytes():
    assert f"Format version {VERSION}." in PAGE
    lines = re.search(r"```hex\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    assert bytes.fromhex("".join(line[:48] for line in lines)).hex() == VECTORS["typical"]["user_area"]
    assert re.search(r"`(58 d0[^`]*)`", PAGE)[1].replace(" ", "") in VECTORS["ledger"]["user_area"]


@pytest.mark.parametrize("name", VECTORS)
def test_the_decoder_gives_each_vector(name):
    vector = VECTORS[name]
    chip, area = CHIPS[vector["chip"]], bytes.fromhex(vector["user_area"])
    if "error" in vector:
        with pytest.raises(UnusableTagError) as caught:
            decode_image(chip, area)
        assert caught.value.state == vector["error"]
        return
    counters = decode_image(chip, area)
    head = counters.head
    assert counters.label[:3] == (vector["venue_id"], vector["item"], vector["cluster"])
    clock = [vector[key] for key in ("visits", "epoch", "pace")]
    assert [head.visits, head.epoch, head.recent_writers] == clock
    assert [list(entry) for entry in head.entries()] == vector["entries"]
    assert ({str(item): n for item, n in counters.before.items()}, counters.exact) == (
        vector["before"],
        vector["exact"],
    )
    assert (encode_image(chip, area[: frame_end(chip.tag_type, area)], counters) == area) == vector["at_rest"]


def number(data):
    return int.from_bytes(data, "little")


def varint(data, at):
    size = next(size for size in (1, 2, 3) if data[at + size - 1] < 128)
    return sum((byte & 127) << 7 * place for place, byte in enumerate(data[at : at + size])), at + size


def slots_by_the_page(head, buckets, ways, extra):
    def count(code):
        return code + max(0, code - 512) ** 3 // 512

    for slot in range(buckets * ways):
        data = head[8 + 6 * slot : 14 + 6 * slot]
        counts, key = map(number, (data[2:], data[:2]) if slot % 2 else (data[:4], data[4:]))
        code = counts >> 20 & 127
        after = code if code < 8 else (8 + code % 8) * 2 ** (code // 8 - 1)
        if counts:
            item = key % 2 ** (10 + extra) * buckets + slot // ways
            ratio = key >> 10 + extra << extra
            yield [item, count(counts & 1023), count(counts >> 10 & 1023), after, counts >> 27, ratio]


def ledger_by_the_page(segments):
    for index, segment in enumerate(segments):
        assert number(segment[:2]) == crc32(segment[2:], index + 1) % 2**16
        position, value, is_gap = 0, 0, False
        for digit in [half for byte in segment[2:] for half in divmod(byte, 16)][1:]:
            value = value * 8 + digit % 8
            if digit < 8:
                if value > 1 and not is_gap:
                    yield str(position * len(segments) + index), value - 1
                position += value + 3 if is_gap else value != 1
                value, is_gap = 0, value == 1 and not is_gap


@pytest.mark.parametrize("name", SOUND)
def test_a_reader_written_from_the_page_gives_each_vector(name):
    vector = VECTORS[name]
    chip, area = CHIPS[vector["chip"]], bytes.fromhex(vector["user_area"])

    def padded(size):
        return -(-size // chip.page_bytes) * chip.page_bytes

    start = padded(frame_end(chip.tag_type, area))
    item, at = varint(area, start + 7)
    cluster, at = varint(area, at)
    buckets, (extra, pairs), count = area[at], divmod(area[at + 1], 16), area[at + 2]
    label, size = area[start : at + 3 + (count > 0)], area[at + 3]
    first, digest_at = padded(start + len(label)), 8 + 12 * buckets * pairs
    span, whole = padded(digest_at + 4 * (count > 0)), []
    for side in (0, 1):
        head = area[first + side * span :][:span]
        segments = [area[first + 2 * span + (side * count + index) * size :][:size] for index in range(count)]
        digest = sum((2 * index + 1) * crc32(segment) for index, segment in enumerate(segments)) % 2**32
        if number(head[:3]) == crc32(label + head[3:]) % 2**24 and number(head[digest_at:][:4]) == digest:
            whole.append((varint(head, 3)[0], head, segments))
    visits, head, segments = max(whole)
    assert (item, cluster, visits) == (vector["item"], vector["cluster"], vector["visits"])
    assert sorted(slots_by_the_page(head, buckets, 2 * pairs, extra)) == vector["entries"]
    assert not segments or dict(ledger_by_the_page(segments)) == vector["before"]
