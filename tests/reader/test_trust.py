"""A home-made tag, with the venue's readable id and huge counts, can't sway the real tags."""

from dataclasses import replace
from random import Random

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from reader import History, Status
from reader.core.settings import Settings
from reader.storage.recorded_tags import RecordedTag
from tagformat.chips import CHIPS
from tagformat.head import Entry
from tagformat.image import encode_image
from tests.support.world import World

QUIET, ITEMS = 11, 12


def busy_world(chip, settings=None, visitors=100):
    world, chance = World(chip, ITEMS, settings), Random(0)
    for _ in range(visitors):
        start, way = chance.randrange(QUIET), chance.choice((1, 1, -1))
        world.walk(*((start + way * step) % QUIET for step in range(5)))
    return world


def home_made(world, *, copy_uid, chip=None):
    chip = CHIPS[chip] if chip else world.venue.chip
    frame, counters = world.venue.blank_tag(QUIET, chip)
    head = counters.head
    head.visits = 150
    for index in range(head.shape.buckets):
        items = range(index, QUIET, head.shape.buckets)
        head.set_bucket(index, [Entry(item, 150, 150) for item in items][: head.shape.ways])
    tag = new_tag(chip, world.tags[QUIET].uid_bytes if copy_uid else None, serial=999)
    touch(tag).format()
    tag.load_user_area(encode_image(chip, frame, counters).ljust(chip.user_bytes, b"\0"))
    return tag


def attack(world, forged, real=range(6)):
    for _ in range(5):
        history = History()
        tap = world.reader.tap(touch(forged), history)
        for number in real:
            world.tap(number, history)
    return tap


def record_uids(world):
    tags = {n: (RecordedTag(world.tags[n].uid, has_password=False, emulated=True),) for n in range(ITEMS)}
    world.use(replace(world.venue, recorded_tags=tags))


@pytest.mark.parametrize(
    ("chip", "copy_uid", "forged_chip"),
    [
        *[(chip, True, None) for chip in ("ntag216", "st25ta64k", "st25dv64k", "slix2")],
        ("ntag216", False, None),
        ("ntag216", True, "desfire-8k"),
        ("desfire-8k", False, None),
    ],
)
def test_nothing_passes_from_a_tag_that_cannot_show_that_it_is_ours(chip, copy_uid, forged_chip):
    world = busy_world(chip, visitors=10)
    if not world.venue.chip.has_password:
        record_uids(world)
    forged, honest = home_made(world, copy_uid=copy_uid, chip=forged_chip), world.fork(*range(ITEMS))
    as_made = forged.user_area()
    tap = attack(world, forged)
    for _ in range(5):
        honest.walk(*range(6))
    assert (tap.status, len(tap.recommendations)) == (Status.NOT_COUNTED, 3) and "a copy" in tap.note
    assert all(world.tags[n].user_area() == honest.tags[n].user_area() for n in range(ITEMS))
    assert forged.user_area() == as_made


@pytest.mark.parametrize(("chip", "settings"), [("desfire-8k", None), ("ntag216", Settings(open=True))])
def test_a_copied_uid_moves_a_tag_with_no_password_by_a_step_a_reading(chip, settings):
    world = busy_world(chip, settings)
    record_uids(world)
    attack(world, home_made(world, copy_uid=True))
    for number in range(6):
        assert world.counters(number).head.get(QUIET).after <= 5
        assert world.tap(number, History()).recommendations[0].item != str(QUIET)


def test_the_real_tag_counts_a_visitor_who_met_its_copy_first():
    world, history = World(items=ITEMS), History()
    world.reader.tap(touch(home_made(world, copy_uid=True)), history)
    assert world.tap(QUIET, history).counted
    world.tap(0, history)
    assert world.counters(0).head.entries() == [Entry(QUIET, 1, 1)]


def test_an_open_venue_offers_no_password_until_a_tag_asks_for_one():
    closed, opened = World(), World(settings=Settings(open=True))
    assert opened.tap(0, History()).commands < closed.tap(0, History()).commands
    closed.use(replace(closed.venue, settings=Settings(open=True)))
    assert closed.tap(0, History()).counted and closed.counters(0).head.visits == 2
