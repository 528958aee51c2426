from random import Random

import numpy as np
import pytest

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from reader import Reason, Venue
from reader.core.catalogue import Catalogue, Item
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.guide_rows import TOP_SCORE, GuideRows, Listed, Score, add_rows, guide_rows
from reader.core.ranking.popularity import steady_touches
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.reasons import REASONS
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Row, Totals
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.chips import CHIPS
from tagformat.head import Head
from tagformat.layout import Shape
from tests.support.rows import random_rows
from tools.studies.evaluation.guides import Phones


def items(count, **columns):
    return [Item(str(n), "", **{name: value(n) for name, value in columns.items()}) for n in range(count)]


def built(catalogue, visits=(), settings=None):
    venue = Venue.create(catalogue, CHIPS["ntag216"], settings)
    tags = BareHeads.of(venue)
    for visit in visits:
        tags.walk(visit)
    rows = ((item, Row(head)) for item, head in tags.heads.items())
    catalogue = Catalogue(catalogue, never_open=())
    return guide_rows(catalogue, venue.settings, Totals(len(catalogue), rows))


def listed(guide, stops, top=3):
    return [(item, why) for item, why, _ in add_rows(guide, stops, top)]


def test_the_sum_with_its_ties_returns_copies_and_reserve():
    rows = [[] for _ in range(9)]
    rows[0] = [Score(2, 1, 8, Reason.NEXT), Score(3, 9, 9, Reason.SAME_MAKER), Score(6, 50, 50, Reason.NEXT)]
    rows[1] = [Score(4, 4, 0, Reason.LATER), Score(3, -9, 0, Reason.CLOSE_BY)]
    reserve = [Listed(1, Reason.POPULAR), Listed(4, Reason.POPULAR), Listed(8, Reason.NOT_SEEN)]
    guide = GuideRows(rows, ((10, 0), (0, 5)), reserve, [0, 1, 2, 3, 4, 5, 6, 6, 8], range(9))
    assert listed(guide, [7, 0, 1], 5) == [
        (2, Reason.EARLIER_STOPS),
        (4, Reason.LATER),
        (3, Reason.SAME_MAKER),
        (8, Reason.NOT_SEEN),
    ]
    assert listed(guide, [0, 1, 0], 2) == [(6, Reason.NEXT), (3, Reason.SAME_MAKER)]


@pytest.mark.parametrize("seed", range(5))
def test_evaluate_adds_rows_as_the_page_does(seed):
    rng = Random(seed)
    guide = random_rows(rng, 70, list(Reason))
    for visit in (rng.sample(range(70), length) for length in (1, 2, 9, 70)):
        expected = [[each.item for each in add_rows(guide, visit[:end], 4)] for end in range(1, len(visit))]
        assert Phones(guide).lists(np.array(visit), 4).tolist() == [
            (each + [-1] * 4)[:4] for each in expected
        ]


def test_two_visitors_leave_no_trace():
    catalogue = demo_venue.items()
    assert built(catalogue, [[4, 9, 2, 20], [9, 4, 2]]) == built(catalogue) != built(catalogue, [[4, 9]] * 3)


def test_a_path_that_two_took_between_busy_items_leaves_no_trace():
    alone = [[4], [9]] * 20
    assert built(items(30), [*alone, [4, 9], [4, 9]]) == built(items(30), [*alone, [4], [9], [4], [9]])


def test_with_no_counts_it_goes_by_the_catalogue():
    floors = built(items(30, floor=lambda n: str(n % 3)))
    assert listed(floors, [9, 4]) == [(n, Reason.SAME_FLOOR) for n in (7, 10, 13)]
    route = built(items(30, route=lambda n: -n))
    assert listed(route, [25, 20]) == [(n, Reason.ONWARD) for n in (19, 18, 17)]


def with_touches(touches):
    return guide_rows(Catalogue(items(50)), Settings(), Totals(50), Evidence(touches=steady_touches(touches)))


def test_phones_alone_make_an_item_popular():
    guide = with_touches([900 if n == 33 else 20 for n in range(50)])
    assert (33, Reason.POPULAR) in listed(guide, [4])
    assert [each.item for each in guide.reserve if each.why is Reason.POPULAR] == [33]


def test_one_phone_that_touches_a_few_items_again_and_again_leaves_no_trace():
    assert with_touches([19 * (n in (3, 8, 20)) for n in range(50)]) == with_touches([0] * 50)
    busy = [500, 300, *[0] * 42]
    assert with_touches([*busy, 9, 9, 9, 0, 0, 0]) == with_touches([*busy, 0, 0, 0, 9, 9, 9])


def test_a_ranking_of_ones_own_reaches_the_rows():
    class Tenth:
        def scores(self, situation):
            return {(situation.stops[-1].item + 10) % 30: 1.0}

    guide = guide_rows(Catalogue(items(30)), Settings(), Totals(30), ranking=Tenth())
    assert listed(guide, [0, 4], 2) == [(14, Reason.SUGGESTED), (5, Reason.NOT_SEEN)]


def test_on_a_one_way_walk_nothing_behind_is_listed():
    chance = Random(0)
    order = chance.sample(range(20), 20)
    guide = built(items(20), [[n for n in order if chance.random() < 0.6] for _ in range(200)])
    for place in range(4, 15):
        found = listed(guide, [order[place - 4], order[place - 2], order[place]])
        assert all(order.index(item) > place for item, _ in found)


@pytest.mark.parametrize("same_cluster", [False, True])
def test_rows_heed_the_staffs_columns(same_cluster):
    catalogue = [
        item._replace(closed=n == 5, promoted=n == 2, work="twins" * (n in (0, 1)))
        for n, item in enumerate(demo_venue.items())
    ]
    guide = built(catalogue, demo_venue.visits(80, 0), Settings(same_cluster=same_cluster))
    assert all(abs(value) <= TOP_SCORE for row in guide.rows for score in row for value in score[1:3])
    assert (2, Reason.PROMOTED) in listed(guide, [3]) and len(add_rows(guide, [5], 2)) == 2
    found = [item for item, _ in listed(guide, [1, 20, 3], 30)]
    assert not {0, 1, 3, 5, 20} & set(found)
    assert same_cluster == all(catalogue[item].cluster == catalogue[3].cluster for item in found)


def test_a_full_row_has_room_for_a_new_and_a_promoted_item():
    catalogue = Catalogue(items(60, promoted=lambda n: n == 3), new=range(50, 60))
    offered = [
        {score.why for score in row if score.is_offered}
        for row in guide_rows(catalogue, Settings(), Totals(60)).rows
    ]
    assert offered[4] == {Reason.NEW, Reason.PROMOTED} and offered[5] == {Reason.PROMOTED}


def test_offers_take_the_last_places_as_on_a_lent_device():
    catalogue = Catalogue(items(60, promoted=lambda n: n == 45), new=range(50, 60))
    guide, ranker = guide_rows(catalogue, Settings(), Totals(60)), Ranker(catalogue, Settings())
    walks = [Walk.at_end([Stop(n, Head(Shape(1, 2)))], Totals(60)) for n in range(40)]
    lent = [[REASONS[code] for code in codes] for codes in ranker.rank(walks, 3).reasons]
    for lists in (lent, [[why for _, why in listed(guide, [n])] for n in range(40)]):
        assert all(whys[0] is Reason.NOT_SEEN and Reason.PROMOTED in whys for whys in lists)
        assert sum(Reason.NEW in whys for whys in lists) == 10
