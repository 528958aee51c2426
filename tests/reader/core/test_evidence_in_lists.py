"""What likeness and recent touches do to lists, in invented galleries that no weights were fitted to."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from reader import Reason
from reader.core.catalogue import Catalogue, Content, Item
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.guide_rows import add_rows, guide_rows
from reader.core.ranking.popularity import Shows, TouchCounts, recent_touches, steady_touches
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.head import Head
from tagformat.layout import Shape
from tools.evidence.likeness import likeness_of


def word(rng):
    return "".join(rng.choices("abcdefghiklmnoprstuvw", k=7))


def gallery(count=400, seed=0):
    """Rooms of twenty. One picture in seventeen is a Turner."""
    rng = Random(seed)
    makers = [word(rng) for _ in range(150)]
    contents = [Content(maker="Turner" if n % 17 == 3 else rng.choice(makers)) for n in range(count)]
    return [
        Item(str(n), f"{word(rng)} {word(rng)}", f"Room {n // 20}", content=(contents[n],))
        for n in range(count)
    ]


def on_a_phone(catalogue, evidence):
    guide = guide_rows(catalogue, Settings(), Totals(len(catalogue)), evidence)
    return lambda stops: [(item, why) for item, why, _ in add_rows(guide, stops)]


def on_a_lent_device(catalogue, evidence):
    ranker = Ranker(catalogue, Settings(), None, evidence)

    def listed(stops):
        found = ranker.recommend([Stop(item, Head(Shape(28, 2))) for item in stops])
        return [(int(one.item), one.why) for one in found]

    return listed


both = pytest.mark.parametrize("lists", [on_a_phone, on_a_lent_device])


@both
@pytest.mark.parametrize("with_phones", [False, True])
def test_five_turners_lead_to_a_sixth_also_after_a_stop_elsewhere(lists, with_phones):
    catalogue, rng = Catalogue(gallery()), Random(1)
    touches = steady_touches([int(rng.lognormvariate(5, 0.7)) for _ in range(400)]) if with_phones else None
    listed = lists(catalogue, Evidence(likeness_of(catalogue), touches))
    turners = range(3, 400, 17)
    for _ in range(10):
        stops = rng.sample(turners, 5)
        for visit in (stops, [*stops, rng.randrange(0, 400, 17)]):
            assert any(item in turners and why is Reason.SAME_MAKER for item, why in listed(visit))


def test_reasons_name_the_tie():
    items = gallery(40)
    items[0] = items[0]._replace(content=(Content(keywords=("whaling",)),))
    items[30] = items[30]._replace(content=(Content(keywords=("bone", "whaling")),))
    catalogue = Catalogue(items)
    ranker = Ranker(catalogue, Settings(), None, Evidence(likeness_of(catalogue)))
    for here, there, reason in ((0, "30", "More about whaling."), (3, "20", "Also by Turner.")):
        found = ranker.recommend([Stop(here, Head(Shape(28, 2)))], top=30)
        assert {one.item: one.reason for one in found}[there] == reason


@both
def test_a_busy_new_show_is_suggested_within_a_month(lists):
    catalogue, rng = Catalogue(gallery(440)), np.random.default_rng(0)
    daily = np.append(rng.lognormal(0, 0.7, 400), np.zeros(40))
    daily[400:], opened = 4 * daily[:400].mean(), np.repeat([0, 360], [400, 40])
    item, day = np.tile(np.arange(440), 13), np.arange(30, 391, 30).repeat(440)
    counts = TouchCounts(item, day, daily[item] * (day - opened[item]).clip(0))
    touches = recent_touches(440, counts, Shows(np.arange(440), opened, np.full(440, np.inf)))
    listed = lists(catalogue, Evidence(likeness_of(catalogue), touches))
    inside, outside = (
        Counter(i for n in here for i, _ in listed([n])) for here in (range(400, 440), range(400))
    )
    assert sum(inside[item] for item in range(400, 440)) > 100
    assert sum(outside[item] for item in range(400, 440)) > 0
    # No favourite is in most of the guide's lists.
    assert lists is on_a_lent_device or max(outside.values()) < 100


def test_popularity_is_recent_and_for_each_day_on_show():
    # Steady; once busy; closed for half of the last month; never read.
    counts = TouchCounts([0, 0, 1, 1, 2, 2], [300, 360] * 3, [3000, 3600, 9000, 9060, 3000, 3300])
    shows = Shows([0, 1, 2, 2, 3], [0, 0, 0, 340, 350], [np.inf, np.inf, 310, np.inf, np.inf])
    steady, once_busy, closed, unread = recent_touches(4, counts, shows)
    assert closed == pytest.approx(steady) == unread and once_busy < steady


@both
def test_a_list_is_not_three_near_copies(lists):
    items = gallery(100)
    for n in range(40, 70):
        items[n] = items[n]._replace(
            name=f"Study of a Cloudy Sky, {n}", content=(Content(maker="Constable"),)
        )
    catalogue = Catalogue(items)
    listed = lists(catalogue, Evidence(likeness_of(catalogue)))
    for stops in ([40], [50], [41, 42, 43], [60, 45, 50]):
        assert sum(40 <= item < 70 for item, _ in listed(stops)) == 2


def test_a_closed_item_gives_a_list_that_tells_nothing_of_it():
    items = gallery(60)
    evidence = Evidence(likeness_of(Catalogue(items)))
    items[3] = Item("", "", closed=True)
    for settings in (Settings(), Settings(same_cluster=True)):
        guide = guide_rows(Catalogue(items, never_open=()), settings, Totals(60), evidence)
        assert len(add_rows(guide, [3])) == 3 and {score.why for score in guide.rows[3]} == {Reason.NOT_SEEN}
        assert all(score.item != 3 for row in guide.rows for score in row)


@both
@pytest.mark.parametrize("count", [30, 90])
def test_evidence_may_know_more_or_fewer_items_than_the_catalogue(lists, count):
    evidence = Evidence(likeness_of(Catalogue(gallery(60))), steady_touches(range(60)))
    listed = lists(Catalogue(gallery(count)), evidence)
    assert all(len(listed([n])) == 3 and max(listed([n]))[0] < count for n in range(count))
