from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator.chips import new_tag
from emulator.field import touch
from reader.contact import Contact
from tagformat import ledger, varint
from tagformat.chips import CHIPS
from tagformat.commit import WantedBytes, plan_round
from tagformat.errors import UnusableTagError
from tagformat.framing import frame
from tagformat.head import Entry, _seal
from tagformat.image import decode_image, empty_counters, encode_image, find_layout
from tagformat.layout import (
    MAX_ITEMS,
    MAX_LABEL_BYTES,
    Label,
    NoRoomError,
    align,
    choose_shape,
)
from tagformat.scales import CARRIED, COUNTS, carried_code, count_code
from tests.support.world import World

chips = st.sampled_from(list(CHIPS.values()))


@st.composite
def tags(draw):
    """A chip, its frame, and counters with any entries that could occur."""
    chip, items = draw(chips), draw(st.sampled_from([2, 50, 3000, MAX_ITEMS]))
    framed = frame(chip, url=draw(st.sampled_from([None, "https://example.org/é"])), text="007")
    label_end = align(len(framed), chip.page_bytes) + MAX_LABEL_BYTES
    shape = choose_shape(chip, label_end, items, ledger=draw(st.booleans()))
    own = draw(st.integers(0, items - 1))
    counters = empty_counters(Label(draw(st.integers(0, 2**32 - 1)), own, draw(st.integers(0, items)), shape))
    head = counters.head
    head.visits = draw(st.integers(1, varint.MAX_VALUE))
    head.exact, head.epoch, head.pace_base = (
        draw(st.booleans()),
        draw(st.integers(0, 31)),
        draw(st.integers(0, 1023)),
    )
    for item in draw(st.sets(st.integers(0, items - 1), max_size=30)) - {own}:
        before = draw(st.integers(1, count_code(head.visits)))
        after = CARRIED[draw(st.integers(0, carried_code(head.visits)))]
        ratio = draw(st.integers(0, 63)) >> shape.extra_bits << shape.extra_bits
        entry = Entry(item, COUNTS[before], COUNTS[draw(st.integers(0, before))], after, item % 32, ratio)
        if len(bucket := head.bucket(item % shape.buckets)) < shape.ways:
            head.set_bucket(item % shape.buckets, [*bucket, entry])
            assert head.get(item) == entry
        if shape.segments:
            segment = counters.segments[item % shape.segments]
            segment.counts[item] = draw(st.integers(1, head.visits))
            if not ledger.fits(shape, segment):
                del segment.counts[item]
                segment.exact = False
    return chip, framed, counters


def values(counters):
    head = counters.head
    return (
        counters.label,
        head.visits,
        head.epoch,
        head.pace_base,
        head.entries(),
        counters.before,
        counters.exact,
    )


@given(st.integers(0, varint.MAX_VALUE))
def test_varints_round_trip(value):
    data = varint.encode(value)
    assert varint.decode(b"\xff" + data + b"\xff", 1) == (value, 1 + len(data))


def test_the_scales_rise_and_invert():
    assert [count_code(value) for value in COUNTS] == list(range(1024))
    assert [carried_code(value) for value in CARRIED] == list(range(128))


@settings(max_examples=150)
@given(tags())
def test_images_round_trip_and_fit(tag):
    chip, framed, counters = tag
    image = encode_image(chip, framed, counters)
    assert len(image) <= chip.user_bytes
    assert values(decode_image(chip, image)) == values(counters)


def decode_both_ways(chip, area):
    """From an image, and from a tag. Nothing but the documented error may escape."""
    with suppress(UnusableTagError):
        decode_image(chip, area)
    firmware = new_tag(chip)
    firmware.load_user_area(area[: chip.user_bytes])
    with suppress(UnusableTagError):
        venue_id = find_layout(chip, area).label.venue_id
        Contact(touch(firmware), venue_id).read_all()
    with pytest.raises(UnusableTagError):
        Contact(touch(firmware), -1)


@given(chips, st.binary(max_size=300))
def test_any_bytes_decode_or_raise_the_one_error(chip, data):
    decode_both_ways(chip, data)
    decode_both_ways(chip, frame(chip, url=None, text="1").ljust(32, b"\0") + b"\xd7\x72\x01" + data)


@settings(max_examples=150)
@given(tags(), st.lists(st.tuples(st.integers(0, 120), st.integers(0, 255)), max_size=4), st.booleans())
def test_any_change_to_a_sound_image_decodes_or_raises_the_one_error(tag, changes, reseal):
    chip = tag[0]
    area = bytearray(encode_image(*tag))
    layout = find_layout(chip, bytes(area))
    for offset, byte in changes:
        area[offset % len(area)] = byte
    if reseal:
        start = layout.heads[0]
        area[start : start + 3] = _seal(layout, bytes(area[start + 3 : layout.heads[1]]))
    decode_both_ways(chip, bytes(area))


@given(st.data(), st.sampled_from([4, 16]), st.booleans())
def test_a_round_writes_the_changed_pages_and_no_others(data, page, seal_first):
    pages = st.lists(
        st.sampled_from([bytes(page), b"\1" + bytes(page - 1), b"\xff" * page]), min_size=6, max_size=6
    )
    old, new = [b"o" * page, *data.draw(pages)], [b"n" * page, *data.draw(pages)]
    writes = plan_round(page, WantedBytes(page, b"".join(new), [b"".join(old)]), [], seal_first=seal_first)
    written = {
        (offset + at) // page - 1: run[at : at + page]
        for offset, run in writes
        for at in range(0, len(run), page)
    }
    assert written == {index: new[index] for index in range(7) if new[index] != old[index]}
    assert list(written)[0 if seal_first else -1] == 0


def test_what_cannot_fit_is_refused():
    with pytest.raises(NoRoomError, match="Shorten"):
        choose_shape(CHIPS["ntag213"], 110, 10, ledger=False)
    with pytest.raises(NoRoomError, match="65,535"):
        choose_shape(CHIPS["desfire-32k"], 40, MAX_ITEMS + 1, ledger=False)


def test_tags_of_this_version_still_read_once_there_is_a_later_one(monkeypatch):
    world = World()
    world.walk(1, 0)
    area = world.tags[0].user_area()
    monkeypatch.setattr("tagformat.layout.VERSION", 2)
    monkeypatch.setattr(Label.__new__, "__defaults__", (2,))
    counters = decode_image(world.venue.chip, area)
    assert (counters.label.version, counters.before) == (1, {1: 1})
    assert area.startswith(world.image_of(0, counters))
