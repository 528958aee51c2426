from random import Random

import pytest

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from reader import Reason, Venue
from reader.core.catalogue import Catalogue, Item
from reader.core.ranking.guide_rows import TOP_SCORE, GuideRows, Score, add_rows, guide_rows
from reader.core.ranking.totals import Row, Totals
from reader.core.settings import Settings
from tagformat.chips import CHIPS
from tagformat.head import Head
from tagformat.layout import Shape


def items(count, **columns):
    return [Item(str(n), "", **{name: value(n) for name, value in columns.items()}) for n in range(count)]


def built(catalogue, visits=(), settings=None):
    venue = Venue.create(catalogue, CHIPS["ntag216"], settings)
    tags = BareHeads.of(venue)
    for visit in visits:
        tags.walk(visit)
    rows = ((item, Row(head)) for item, head in tags.heads.items())
    return guide_rows(venue.catalogue, venue.settings, Totals(len(catalogue), rows))


def test_the_sum_with_its_ties_returns_copies_and_reserve():
    rows = [[] for _ in range(9)]
    rows[0] = [Score(2, 1, 8, Reason.NEXT), Score(3, 9, 9, Reason.NEXT), Score(6, 50, 50, Reason.NEXT)]
    rows[1] = [Score(4, 4, 0, Reason.LATER), Score(3, -9, 0, Reason.SEEN_TOGETHER)]
    guide = GuideRows(rows, (10, 5), [(1, Reason.POPULAR), (4, Reason.POPULAR), (8, Reason.NOT_SEEN)], {7: 6})
    assert add_rows(guide, [7, 0, 1], 5) == [
        (2, Reason.EARLIER_STOPS),
        (4, Reason.LATER),
        (8, Reason.NOT_SEEN),
    ]
    assert add_rows(guide, [0, 1, 0], 2) == [(6, Reason.NEXT), (3, Reason.NEXT)]


def test_two_visitors_leave_no_trace():
    catalogue = demo_venue.items()
    assert built(catalogue, [[4, 9, 2, 20], [9, 4, 2]]) == built(catalogue) != built(catalogue, [[4, 9]] * 3)


def test_a_path_that_two_took_between_busy_items_leaves_no_trace():
    alone = [[4], [9]] * 20
    assert built(items(30), [*alone, [4, 9], [4, 9]]) == built(items(30), [*alone, [4], [9], [4], [9]])


def test_with_no_counts_it_goes_by_the_catalogue():
    floors = built(items(30, floor=lambda n: str(n % 3)))
    assert add_rows(floors, [9, 4]) == [(n, Reason.SAME_FLOOR) for n in (7, 10, 13)]
    route = built(items(30, route=lambda n: -n))
    assert add_rows(route, [25, 20]) == [(n, Reason.ONWARD) for n in (19, 18, 17)]


def test_phones_alone_make_an_item_popular():
    phones = {n: 900 if n == 33 else 20 for n in range(50)}
    totals = Totals(50, ((n, Row(Head(Shape(28, 2)), None, count)) for n, count in phones.items()))
    guide = guide_rows(Catalogue(items(50)), Settings(), totals)
    assert (33, Reason.POPULAR) in add_rows(guide, [4]) and guide.reserve[0] == (33, Reason.POPULAR)


def test_on_a_one_way_walk_nothing_behind_is_listed():
    chance = Random(0)
    order = chance.sample(range(20), 20)
    guide = built(items(20), [[n for n in order if chance.random() < 0.6] for _ in range(200)])
    for place in range(4, 15):
        found = add_rows(guide, [order[place - 4], order[place - 2], order[place]])
        assert all(order.index(item) > place for item, _ in found)


@pytest.mark.parametrize("same_cluster", [False, True])
def test_rows_heed_the_staffs_columns(same_cluster):
    catalogue = [
        item._replace(closed=n == 5, promoted=n == 2, work="twins" * (n in (0, 1)))
        for n, item in enumerate(demo_venue.items())
    ]
    guide = built(catalogue, demo_venue.visits(80, 0), Settings(same_cluster=same_cluster))
    assert all(abs(value) <= TOP_SCORE for row in guide.rows for score in row for value in score[1:3])
    assert add_rows(guide, [3])[0] == (2, Reason.PROMOTED) and len(add_rows(guide, [5], 2)) == 2
    listed = [item for item, _ in add_rows(guide, [1, 20, 3], 30)]
    assert not {0, 1, 3, 5, 20} & set(listed)
    assert same_cluster == all(catalogue[item].cluster == catalogue[3].cluster for item in listed)
