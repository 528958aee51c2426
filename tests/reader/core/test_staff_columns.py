"""What the staff know: floors, routes, closed and promoted items, copies, and new items."""

from dataclasses import replace
from random import Random

import pytest

from emulator.readers import new_snapshots
from emulator.replay import replay
from reader import History, Reason
from reader.core.catalogue import Item
from reader.core.settings import ALGORITHMS, default_settings
from tests.support.world import World


def items(count, **columns):
    return [Item(str(n), "", **{name: value(n) for name, value in columns.items()}) for n in range(count)]


def first_list(world, *numbers, top=3):
    history = world.walk(*numbers[:-1])
    return [(int(one.item), one.why) for one in world.tap(numbers[-1], history, top).recommendations]


def test_first_lists_stay_on_the_floor_although_other_floors_are_nearer():
    world = World(items=items(60, floor=lambda n: str(n % 3), lat=lambda n: n // 3 / 1e4, lon=lambda n: 0))
    visits = [Random(n).sample(range(n % 3, 60, 3), 4) for n in range(12)]
    for visit, taps in zip(visits, replay(world.tags, visits, 3, new_snapshots(2, 60)), strict=True):
        assert {int(one.item) % 3 for tap in taps for one in tap.recommendations} == {visit[0] % 3}


def test_only_the_same_floor_is_ever_close_by():
    world = World(items=items(4, floor=lambda n: str(n // 2), x=lambda n: 0.5, y=lambda n: 0.5))
    assert first_list(world, 0) == [(1, Reason.CLOSE_BY), (2, Reason.NOT_SEEN), (3, Reason.NOT_SEEN)]


def test_only_a_short_walk_is_close_by():
    world = World(items=items(3, lat=lambda n: (51.501, 51.503, 50.7)[n], lon=lambda n: -1.2))
    assert first_list(world, 0) == [(1, Reason.CLOSE_BY), (2, Reason.NOT_SEEN)]


def test_another_floors_room_of_the_same_name_is_not_the_same_room():
    world = World(items=items(4, floor=lambda n: "1122"[n], cluster=lambda n: f"Room {'1112'[n]}"))
    assert first_list(world, 0) == [(1, Reason.SAME_CLUSTER), (2, Reason.NOT_SEEN), (3, Reason.NOT_SEEN)]


def test_first_lists_go_onward_along_the_route():
    places = Random(0).sample(range(40), 40)
    world = World(items=items(40, route=lambda n: places[n] * 2.5, floor=lambda n: str(n % 2)))
    assert first_list(world, places.index(7)) == [(places.index(p), Reason.ONWARD) for p in (8, 9, 10)]
    assert first_list(world, places.index(39), top=1) == [(places.index(38), Reason.NOT_SEEN)]


def test_items_at_one_place_on_the_route_come_before_the_next_place():
    world = World(items=items(60, route=lambda n: n % 2))
    assert [item for item, _ in first_list(world, 0)] == [2, 4, 6]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_closed_items_and_other_copies_are_not_recommended(algorithm):
    catalogue = items(12, work=lambda n: "abc"[n // 3] if n < 9 else "", closed=lambda n: n in (6, 9))
    world = World(items=catalogue, settings=default_settings(algorithm))
    list(replay(world.tags, [Random(n).sample(range(12), 6) for n in range(30)]))
    found = [item for item, _ in first_list(world, 1, top=12)]
    assert sorted(catalogue[item].work or str(item) for item in found) == ["10", "11", "b", "c"]
    assert 6 not in found


def test_counts_for_a_copy_on_loan_go_to_the_copy_on_the_shelf():
    world = World(items=items(30, work=lambda n: "book" * (n in (10, 20)), closed=lambda n: n == 10))
    list(replay(world.tags, [[0, 10], [10, 0]] * 10))
    assert first_list(world, 0)[0] == (20, Reason.NEXT)


def test_a_promoted_item_is_listed_until_it_is_seen_and_says_who_chose_it():
    world = World(items=items(30, promoted=lambda n: n in (1, 25), closed=lambda n: n == 1))
    assert first_list(world, 3)[-1] == (25, Reason.PROMOTED)
    assert first_list(world, 24) == [(25, Reason.PROMOTED), (26, Reason.NOT_SEEN), (27, Reason.NOT_SEEN)]
    assert Reason.PROMOTED not in dict(first_list(world, 25, 3)).values()


def test_new_items_of_every_update_are_offered_until_they_have_had_their_chance():
    world = World(items=items(30))
    for count in (31, 32):
        world.use(replace(world.venue, catalogue=world.venue.catalogue.revised(items(count))))
    snapshots = new_snapshots(1, 32)

    def offered():
        lasts = [taps[0].recommendations[-1] for taps in replay(world.tags, [[0]] * 60, 3, snapshots)]
        return {one.item for one in lasts if one.why is Reason.NEW}

    list(replay(world.tags, [[1], [2], [3]] * 40, 3, snapshots))
    assert offered() == {"30", "31"}
    list(replay(world.tags, [[30]] * 30, 3, snapshots))
    assert offered() == {"31"}


def test_a_venue_with_everything_closed_gives_empty_lists():
    assert World(items=items(3, closed=lambda n: True)).tap(0, History()).recommendations == []
