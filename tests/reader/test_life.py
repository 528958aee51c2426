"""A much-used tag is written by a sample of its visitors, and so lasts a million taps."""

import pytest

from emulator.field import touch
from reader import History, Status
from reader.core import ageing
from reader.core.settings import Settings
from reader.core.stop import Stop
from reader.core.update import is_in_sample, update
from tagformat.chips import CHIPS
from tagformat.head import MAX_VISITS, Head
from tagformat.layout import Shape
from tagformat.sampling import life_in_taps, weight_at, writes_for
from tests.support.world import EXACT, World


def aged(visits, settings=None):
    world = World(items=4, settings=settings)
    counters = world.counters(0)
    counters.head.visits = visits
    world.load(0, counters)
    return world


@pytest.mark.parametrize("endurance", sorted({chip.endurance for chip in CHIPS.values()}))
def test_a_million_taps_leave_a_tenth_of_the_rated_writes(endurance):
    visits = writes = endurance // 2
    assert weight_at(visits - 1, endurance) == 1 and writes_for(visits, endurance) == visits
    while visits < 1_000_000:
        visits, writes = visits + weight_at(visits, endurance), writes + 1
    assert writes == writes_for(visits, endurance) <= 0.9 * endurance
    assert life_in_taps(endurance, MAX_VISITS) > 1_000_000


@pytest.mark.parametrize("settings", [Settings(), EXACT], ids=["ageing", "lifetime"])
def test_totals_and_shares_stay_right_through_every_weight(settings):
    """A chip rated for 4,000 writes goes through all the stages in 40,000 taps."""
    head, elsewhere, writes = Head(Shape(2, 2), endurance=4000), Head(Shape(2, 2)), 0
    for seed in range(40_000):
        if is_in_sample(head, 0, seed):
            head, writes = update(head, 0, [Stop(1 + (seed % 4 == 0), elsewhere)], settings), writes + 1
    assert writes < 3600 and head.visits == pytest.approx(40_000, rel=0.08) and not head.exact
    shares = [head.get(item).before / ageing.basis(head, item, settings.half_life) for item in (1, 2)]
    assert shares == pytest.approx([0.75, 0.25], abs=0.07)


def test_tags_that_sample_still_know_which_is_busier():
    """Everybody taps the first tag, and one in four goes on to the second."""
    heads = [Head(Shape(2, 2), visits, endurance=100_000) for visits in (1_000_000, 250_000)]
    ratios = []
    for seed in range(60_000):
        stops = []
        for item in range(1 + (seed % 4 == 0)):
            found = heads[item]
            if is_in_sample(found, item, seed):
                heads[item] = update(found, item, stops, Settings())
            stops.append(Stop(item, found))
        if seed > 10_000 and seed % 500 == 0:
            ratios.append(ageing.busier_by(*heads, Settings().half_life))
    assert sum(2.7 < ratio < 6 for ratio in ratios) > 0.9 * len(ratios)


@pytest.mark.parametrize("settings", [None, EXACT], ids=["default", "ledger"])
def test_real_taps_write_for_a_sample_and_say_so(settings):
    world, taps = aged(49_990, settings), []
    for seed in range(210):
        history = History(seed)
        world.tap(1, history)
        taps.append(world.tap(0, history))
        assert world.tap(0, history).status is taps[-1].status
    assert all(tap.counted for tap in taps[:10])
    counted = sum(tap.counted for tap in taps[10:])
    assert 35 < counted < 65 and world.counters(0).head.visits == 50_000 + 4 * counted
    assert {(tap.status, tap.writes) for tap in taps if not tap.counted} == {(Status.NOT_SAMPLED, 0)}
    assert max(world.tags[0].wear) == 10 + counted and not world.counters(0).exact
    if settings:
        assert world.counters(0).before == {1: 10 + 4 * counted}


def test_a_cut_on_a_sampling_tag_is_counted_once():
    world = aged(60_000)
    seed = next(seed for seed in range(99) if is_in_sample(world.counters(0).head, 0, seed))
    for point in range(4):
        torn, history = world.fork(0), History(seed)
        torn.reader.tap(touch(torn.tags[0], pull_after=point), history)
        torn.tap(0, history)
        assert torn.counters(0).head.visits == 60_004


def test_a_full_tag_never_says_that_it_has_counted():
    world, history = aged(MAX_VISITS), History()
    assert [world.tap(0, history).status for _ in range(2)] == [Status.NOT_COUNTED] * 2
