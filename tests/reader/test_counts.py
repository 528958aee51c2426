"""What the tags hold after real taps, against a plain count."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from emulator.field import touch
from emulator.replay import replay
from reader import History
from reader.contact import Contact
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.chips import CHIPS
from tagformat.head import Head
from tagformat.scales import EXACT_COUNT
from tests.support.world import EXACT, FAMILIES, World, plain_count
from tools.tables.catalogue import read_catalogue
from tools.tables.visits import read_visits


def play(world, visits):
    return [tap for taps in replay(world.tags, visits) for tap in taps]


def assert_plain_counts(world, visits, window=None):
    totals, before = plain_count(visits, window)
    for item, total in totals.items():
        counters = world.counters(item)
        assert (counters.head.visits, counters.before, counters.exact) == (total, before[item], True)


@pytest.mark.parametrize("chip", [name for name in CHIPS if name != "ntag213"])
def test_exact_counts_equal_a_plain_count(chip):
    world, visits = World(chip, demo_venue.items(), EXACT), demo_venue.visits(40, 3)
    play(world, [[*visit, visit[0]] for visit in visits])
    assert_plain_counts(world, visits)


def test_exact_counts_on_the_real_museum(data_dir):
    world = World("ntag216", read_catalogue(data_dir / "museum-hecht/items.csv"), EXACT)
    log = read_visits(data_dir / "museum-hecht/visits.csv")
    visits = [[world.venue.catalogue.number(item) for item in visit.items] for visit in log.visits]
    play(world, visits)
    assert_plain_counts(world, visits)


def test_an_ntag216_has_room_for_51_counts_for_as_long_as_they_are_exact():
    world = World("ntag216", 52, EXACT._replace(url="https://museum.example.org/exhibits/{item}"))
    counters = world.counters(0)
    counters.head.visits = 49_999
    for item in range(1, 52):
        counters.segments[item % len(counters.segments)].counts[item] = 49_999 // item
    world.load(0, counters)
    world.walk(*range(51, -1, -1))
    assert world.counters(0).before == {item: 49_999 // item + 1 for item in range(1, 52)}


def test_default_tags_are_exact_within_their_window_until_they_age():
    world, visits = World("ntag216", demo_venue.items()), demo_venue.visits(40, 3)
    play(world, visits)
    assert_plain_counts(world, visits, Settings().window)


def test_the_ledger_stays_exact_where_the_head_rounds():
    world = World("ntag216", 4, EXACT)
    play(world, [[1, 0]] * (3 * EXACT_COUNT))
    counters = world.counters(0)
    assert (counters.before, counters.exact) == ({1: 3 * EXACT_COUNT}, True)
    assert counters.head.get(1).before == pytest.approx(3 * EXACT_COUNT, rel=0.2)


@pytest.mark.parametrize(
    ("chip", "items"),
    [
        *[(chip, 4000) for chip in ("st25ta64k", "desfire-8k", "st25dv64k", "m24lr64e")],
        *[(chip, 16_000) for chip in ("desfire-32k", "iso15693-32k")],
    ],
)
def test_twice_the_papers_capacity(chip, items):
    """Every other item has a count, by Zipf's law from 5,000 down, and one more visitor saw 600 of them."""
    world, others = World(chip, items + 1, EXACT._replace(url="https://example.org/items/{item}")), items
    ranked = Random(0).sample(range(1, others + 1), others)
    expected = {item: max(1, 5000 // rank) for rank, item in enumerate(ranked, 1)}
    counters = world.counters(0)
    counters.head.visits = 5000
    for item, count in expected.items():
        counters.segments[item % len(counters.segments)].counts[item] = count
    world.load(0, counters)
    history = History()
    history.stops = [Stop(item, Head(counters.head.shape)) for item in ranked[::5][:600]]
    expected |= {item: expected[item] + 1 for item in history.items}
    assert world.tap(0, history).counted
    assert (world.counters(0).before, world.counters(0).exact) == (expected, True)


@pytest.mark.parametrize("chosen", [Settings(), EXACT], ids=["head", "ledger"])
def test_a_full_tag_keeps_its_heaviest_and_lets_a_newcomer_climb(chosen):
    world, chance = World("ntag213", 300, chosen), Random(1)
    play(world, [[chance.randrange(3, 299), 1 + turn % 2, 0] for turn in range(120)])
    assert not world.counters(0).exact
    play(world, [[299, 0]] * 60)
    before = world.counters(0).before
    assert set(sorted(before, key=before.get)[-3:]) == {1, 2, 299}
    assert world.counters(0).head.visits == 180 >= max(before.values())


@pytest.mark.parametrize("chip", FAMILIES)
@pytest.mark.parametrize("chosen", [Settings(), EXACT], ids=["default", "exact"])
def test_the_bytes_do_not_show_who_came_with_whom(chip, chosen):
    a, b, c, d, r = range(5)
    world, chance = World(chip, 5, chosen), Random(2)
    play(world, [chance.sample(range(5), 4) for _ in range(150)])
    one, other = world.fork(*range(5)), world.fork(*range(5))
    play(one, [[a, b, r], [c, d, r]])
    play(other, [[a, d, r], [c, b, r]])
    assert one.tags[r].user_area() == other.tags[r].user_area() != world.tags[r].user_area()
    assert one.is_at_rest(r)


def test_the_order_in_which_entries_arrived_leaves_no_mark():
    world, places = World("ntag213", 100), []
    for order in ([9, 1, 17, 33], [33, 17, 1, 9], [1, 33, 9, 17]):
        other = world.fork(0, *order)
        play(other, [[item, 0] for item in order])
        body = other.counters(0).head.body
        places.append([body[offset : offset + 12 : 2][2:4] for offset in range(0, len(body), 12)])
    assert places[0] == places[1] == places[2]


def test_forward_counts_travel_with_the_visitor():
    world = World()
    play(world, [[0, 1]] * 5 + [[0, 2, 1]] * 5 + [[1, 0]])
    entry = world.counters(0).head.get(1)
    assert (entry.before, entry.after, entry.next_parts) == (1, 10, 16)


@pytest.mark.parametrize("chip", CHIPS)
@settings(max_examples=8)
@given(
    visits=st.lists(st.lists(st.integers(0, 14).map(lambda n: n**3), max_size=10), max_size=12),
    window=st.sampled_from([None, 1, 6]),
    half_life=st.sampled_from([None, 1, 3, 200]),
)
def test_taps_write_only_inside_the_counters(chip, visits, window, half_life):
    world = World(chip, 2750, Settings(window=window, half_life=half_life))
    fresh = {item: world.tags[item].image() for visit in visits for item in visit}
    play(world, visits)
    for item, image in fresh.items():
        firmware, layout = world.tags[item], Contact(touch(world.tags[item]), world.venue.id).layout
        worn = [page * layout.page_bytes for page, writes in enumerate(firmware.wear) if writes]
        assert layout.heads[0] <= min(worn) and max(worn) < layout.end <= firmware.chip.user_bytes
        assert max(firmware.wear) <= world.counters(item).head.visits
        assert world.is_at_rest(item) and len(firmware.image()) == len(image)


def test_ageing_halves_counts_and_keeps_the_lifetime_total():
    world = World(settings=Settings(half_life=20))
    play(world, [[1, 0]] * 100 + [[2, 0]] * 100)
    counters = world.counters(0)
    assert (counters.head.visits, counters.exact) == (200, False)
    assert counters.before.get(1, 0) <= 2 and 19 <= counters.before[2] <= 40


def test_a_forward_count_is_converted_between_tags_that_age_at_different_speeds():
    """Half of a quiet tag's visitors go on to one that is ten times as busy."""
    world = World(settings=Settings(half_life=100))
    bare = BareHeads.of(world.venue)
    for _ in range(40):
        for visit in [[0, 1], [1, 0], *[[1]] * 18]:
            bare.walk(visit)
    quiet = bare.heads[0]
    assert quiet.get(1).after / quiet.visits == pytest.approx(0.5, abs=0.15)


def test_a_reader_with_an_old_catalogue_keeps_entries_that_it_does_not_know():
    world = World(items=30)
    play(world, [[29, 0], [0, 29]] * 3)
    catalogue = world.venue.catalogue
    world.use(replace(world.venue, catalogue=type(catalogue)(catalogue.items[:20])))
    history = world.walk(1)
    assert "29" not in [found.item for found in world.tap(0, history, 19).recommendations]
    assert world.tap(29, history).counted
    assert world.counters(0).before == {1: 1, 29: 3}
