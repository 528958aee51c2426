"""Tags that are not ours, or lie, are named and left alone."""

from dataclasses import replace

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from reader import History, UnusableTagError
from reader.contact import Contact
from tagformat.framing import empty_frame, frame
from tagformat.head import Entry
from tests.support.world import EXACT, FAMILIES, World
from tools.dumps.inspection import inspect_area


def holding(world, data):
    world.tags[0] = new_tag(world.venue.chip)
    world.tags[0].load_user_area(data.ljust(world.venue.chip.user_bytes, b"\0"))


def blank(world):
    holding(world, empty_frame(world.venue.chip))


def foreign(world):
    holding(world, frame(world.venue.chip, url="https://example.org/menu", text=""))


def other_venue(world):
    world.tags[0] = World(world.venue.chip.name).tags[0]


def newer_format(world):
    world.tags[0].memory[Contact(touch(world.tags[0]), world.venue.id).layout.start + 2] = 2


def damaged(world):
    world.tags[0].memory[Contact(touch(world.tags[0]), world.venue.id).layout.start + 7] ^= 1


@pytest.mark.parametrize("chip", FAMILIES)
@pytest.mark.parametrize("spoil", [blank, foreign, other_venue, newer_format, damaged])
def test_each_kind_is_named_and_never_written(chip, spoil):
    world, state = World(chip), spoil.__name__.replace("_", "-")
    history = world.walk(1)
    spoil(world)
    area = world.tags[0].user_area()
    with pytest.raises(UnusableTagError, match=spoil.__name__.replace("_", " ")) as caught:
        world.tap(0, history)
    found = inspect_area(world.venue.chip.tag_type, [world.venue.chip], area, world.venue)
    assert caught.value.state == found["state"] == state
    assert (world.tags[0].user_area(), history.items) == (area, [1])


@pytest.mark.parametrize("entry", [Entry(1, 11), Entry(1, 3, 4), Entry(1, 1, 0, 500), Entry(0, 1)])
def test_impossible_counts_are_refused_and_go_nowhere(entry):
    world, history = World(), History()
    counters = world.counters(0)
    counters.head.visits = 10
    counters.head.set_bucket(entry.item, [entry])
    world.load(0, counters)
    with pytest.raises(UnusableTagError, match="impossible"):
        world.tap(0, history)
    world.tap(1, history)
    assert world.counters(1).head.entries() == []


def test_an_impossible_count_in_the_ledger_is_refused_and_goes_nowhere():
    world = World(settings=EXACT)
    history, counters = world.walk(1), world.counters(0)
    counters.segments[1 % len(counters.segments)].counts[1] = 99
    world.load(0, counters)
    with pytest.raises(UnusableTagError, match="impossible"):
        world.tap(0, history)
    assert history.items == [1]


def test_a_plausible_lie_is_bounded_and_washes_out():
    world = World(settings=EXACT)
    for _ in range(4):
        world.walk(1)
    honest, liar = world.counters(0), world.counters(0)
    liar.head.visits = 200_000
    liar.head.set_bucket(1, [Entry(1, 150_000)])
    world.load(0, liar)
    world.walk(0, 1)
    assert world.counters(1).head.get(0).after == 5
    world.load(0, honest)
    world.walk(0, 1)
    assert world.counters(1).head.get(0).after == 0


@pytest.mark.parametrize("chip", ["ntag216", "st25ta64k", "st25dv64k"])
def test_it_still_recommends_without_the_password_and_counts_once_it_has_it(chip):
    world, history = World(chip), History()
    world.walk(0)
    venue = world.venue
    world.use(replace(venue, generations=(7,)))
    tap = world.tap(0, history)
    assert (tap.counted, len(tap.recommendations)) == (False, 3) and "refused" in tap.note
    world.use(replace(venue, generations=(7, 0)))
    assert world.tap(0, history).counted
    assert world.counters(0).head.visits == 2
