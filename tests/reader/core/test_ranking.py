from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emulator import demo_venue
from emulator.replay import replay
from reader import History, Reason
from reader.core.catalogue import Item
from reader.core.settings import ALGORITHMS, Settings, default_settings
from tests.support.world import World


def listed(tap):
    return [found.item for found in tap.recommendations]


def warmed(settings=None, chip="ntag216"):
    world = World(chip, demo_venue.items(), settings)
    list(replay(world.tags, demo_venue.visits(60, 2)))
    return world


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(visits=st.lists(st.lists(st.integers(0, 7), max_size=10), max_size=5), top=st.integers(1, 9))
def test_lists_are_full_and_hold_nothing_seen_or_retired(algorithm, visits, top):
    world = World("ntag213", 8, default_settings(algorithm))
    catalogue = world.venue.catalogue
    world.use(replace(world.venue, catalogue=catalogue.revised([*catalogue.items[1:], Item("8", "New")])))
    for visit in visits:
        history = History()
        for number in visit:
            found = listed(world.tap(number, history, top))
            left = {str(item) for item in range(1, 9) if item not in history.items}
            assert set(found) <= left and len(set(found)) == len(found) == min(top, len(left))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_replay_gives_what_single_taps_give_in_any_venue(algorithm):
    chance, settings = Random(0), default_settings(algorithm)._replace(half_life=15)
    visits = [[*visit, *chance.sample(visit, 1), chance.randrange(30)] for visit in demo_venue.visits(50, 5)]
    one, other = (World("ntag216", demo_venue.items(), settings) for _ in range(2))
    for visit, taps in zip(visits, replay(one.tags, visits), strict=True):
        history = History()
        assert taps == [other.tap(number, history) for number in visit]


def test_it_learns_a_planted_route_from_a_few_who_walk_it_backwards():
    route, world = [4, 17, 2, 11, 8], World()
    list(replay(world.tags, [route[::-1] if turn % 10 == 9 else route for turn in range(40)]))
    history = History()
    for here, there in pairwise(route):
        best = world.tap(here, history).recommendations[0]
        assert (best.item, best.why) == (str(there), Reason.NEXT)


@pytest.mark.parametrize("walkers", [1, 2, 3])
def test_visitors_are_spoken_of_only_from_three_on(walkers):
    world = World()
    list(replay(world.tags, [[4, 17]] * walkers + [[17, 4]]))
    why = {found.item: found.why for found in world.tap(4, History(), 19).recommendations}["17"]
    assert why is Reason.NEXT if walkers == 3 else why.from_catalogue


def test_a_tag_with_no_counts_falls_back_on_the_catalogue_and_says_so():
    found = World().tap(0, History()).recommendations
    assert [one.item for one in found] == ["3", "6", "9"]
    assert {one.reason for one in found} == {"Also in Room 0."}
    spread = World(
        items=[Item(str(number), "", lat=lat, lon=0) for number, lat in enumerate([0, 4, 1, 3, 2])]
    )
    assert listed(spread.tap(0, History())) == ["2", "4", "3"]


def test_alg_scores_are_the_papers_estimator():
    world = World(settings=default_settings("alg"))
    list(replay(world.tags, [[1]] * 30 + [[2, 0]] * 6 + [[1, 0]] * 4))
    found = world.tap(0, History()).recommendations
    assert [one.item for one in found[:2]] == ["1", "2"]
    assert [one.score for one in found] == pytest.approx([(1 + 34 / 10) * 4, (1 + 6 / 6) * 6, 0], rel=0.07)


def test_prob_draws_by_the_root_of_the_estimate():
    world = World(settings=default_settings("prob"))
    list(replay(world.tags, [[1, 0]] * 90 + [[2, 0]] * 10))
    firsts = [taps[0].recommendations[0].item for taps in replay(world.tags, [[0]] * 1000)]
    heavy, light = (2 * 90) ** 0.5, (1.1 * 10) ** 0.5
    assert firsts.count("1") / 1000 == pytest.approx(heavy / (heavy + light), abs=0.04)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_same_cluster_keeps_the_list_in_the_room(algorithm):
    world = warmed(default_settings(algorithm)._replace(same_cluster=True))
    catalogue = world.venue.catalogue
    for number, item in enumerate(catalogue.items):
        found = listed(world.tap(number, History()))
        assert [catalogue.items[catalogue.number(id_)].cluster for id_ in found] == [item.cluster] * 3


def test_a_new_item_is_offered_and_then_earns_its_place():
    world = warmed()
    catalogue = world.venue.catalogue
    added = Item("new", "A new exhibit", catalogue.items[0].cluster)
    world.use(replace(world.venue, catalogue=catalogue.revised([*catalogue.items, added])))
    offers = [world.tap(0, History()).recommendations[-1] for _ in range(40)]
    assert 8 <= sum(offer.item == "new" and "New" in offer.reason for offer in offers) <= 12
    list(replay(world.tags, [[0, 30]] * 60 + [[30, 0]]))
    assert listed(world.tap(0, History()))[0] == "new"


def test_surprise_varies_the_list():
    world = warmed(Settings())
    history = world.walk(0)
    usual = world.reader.recommend(history.stops)
    drawn = [world.reader.recommend(world.walk(0).stops, surprise=True) for _ in range(10)]
    assert len({tuple(one.item for one in found) for found in [usual, *drawn]}) > 5
