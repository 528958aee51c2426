"""Lists on readers that keep a snapshot, and rankings of the user's own."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from emulator import demo_venue
from emulator.bare_heads import BareHeads
from emulator.field import touch
from emulator.readers import new_snapshots
from emulator.replay import replay
from emulator.user_model import UserModel
from reader import History, Reader, Reason, Situation
from reader.core.catalogue import Item
from reader.core.ranking import lookup, totals
from reader.core.ranking.interface import RankingError
from reader.core.ranking.ranker import RANKINGS, Ranker
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Row, Totals
from reader.core.settings import ALGORITHMS, default_settings
from reader.core.stop import Stop
from reader.snapshot import Snapshot
from tests.support.world import World, plain_count


def awkward_items():
    """With every column that the ranking reads, and links whose lengths give heads of several shapes."""
    return [
        item._replace(
            url=f"https://example.org/{'x' * (number % 4 * 70)}",
            floor=str(number // 12),
            work="twins" if number in (3, 7, 8) else "",
            closed=number in (3, 11),
            promoted=number == 20,
            route=number if number % 3 else None,
        )
        for number, item in enumerate(demo_venue.items())
    ]


@pytest.mark.parametrize("readers", [1, 3])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_replay_gives_what_real_readers_with_their_own_snapshots_give(algorithm, readers):
    chance, settings = Random(0), default_settings(algorithm)._replace(half_life=15)
    visits = [[*visit, *chance.sample(visit, 1), chance.randrange(30)] for visit in demo_venue.visits(40, 5)]
    visits[30] = chance.choices(range(24), k=300)
    one, other = (World("ntag216", awkward_items(), settings) for _ in range(2))
    lent = [Reader(other.venue, snapshot=Snapshot(other.venue)) for _ in range(readers)]
    played = replay(one.tags, visits, 3, new_snapshots(readers, 30))
    for turn, (visit, taps) in enumerate(zip(visits, played, strict=True)):
        history = History()
        assert taps == [lent[turn % readers].tap(touch(other.tags[number]), history) for number in visit]


def test_large_catalogues_take_other_paths_to_the_same_lists(monkeypatch):
    world = World("ntag216", awkward_items())
    tags, snapshot = BareHeads.of(world.venue), Totals(30)
    walks = [Walk.before_end(tags.walk(visit), snapshot) for visit in demo_venue.visits(40, 1)]
    for item, head in tags.heads.items():
        snapshot.put(item, head)
    ranker = Ranker(world.venue.catalogue, world.venue.settings)
    usual = ranker.rank(walks, 5)
    monkeypatch.setattr(totals, "_TAGS_WORTH_AN_INDEX", 0)
    monkeypatch.setattr(lookup, "_SMALL_TABLE", 0)
    monkeypatch.setattr(lookup, "_CELLS_FOR_EACH_KEY", 0)
    assert np.array_equal(ranker.rank(walks, 5), usual)


def test_a_snapshot_may_know_more_items_than_the_pack():
    world = World(items=20)
    snapshots = new_snapshots(1, 20)
    list(replay(world.tags, [[0, 19, 2], [19, 0, 2]] * 5, 3, snapshots))
    older = replace(world.venue, catalogue=world.venue.catalogue.with_items(world.venue.catalogue.items[:10]))
    ranker = Ranker(older.catalogue, older.settings)
    assert ranker.recommend(world.walk(0).stops, snapshots[0])[0].item == "2"
    assert len(ranker.recommend(world.walk(19).stops, snapshots[0])) == 3


def test_with_the_ledger_alg_is_the_papers_figure_2_over_every_count():
    model = UserModel(120, straying=1, exponent=0.4, top_weight=0.3)
    visits, world = model.visits(60), World("ntag216", model.items, default_settings("alg"))
    list(replay(world.tags, visits))
    counters = {number: world.counters(number) for number in range(120)}
    after_round = Totals(120, ((number, Row(each.head, each.before)) for number, each in counters.items()))
    ranker, (visitors, before) = Ranker(world.venue.catalogue, world.venue.settings), plain_count(visits)
    assert max(map(len, before.values())) > counters[0].head.shape.slots
    for here, counts in before.items():
        figure_2 = {model.items[i].id: (1 + visitors[i] / visitors[here]) * n for i, n in counts.items()}
        found = ranker.recommend([Stop(here, counters[here].head)], after_round, 119)
        assert {one.item: one.score for one in found if one.score} == pytest.approx(figure_2, abs=1e-5)
        assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)


def test_trail_finds_in_a_ledger_what_no_slot_holds():
    world = World("ntag216", 100, default_settings()._replace(half_life=None))
    head = world.counters(0).head
    head.visits = 40
    known = Totals(100, [(0, Row(head)), (77, Row(head, {0: 30}))])
    best = Ranker(world.venue.catalogue, world.venue.settings).recommend([Stop(0, head)], known)[0]
    assert (best.item, best.why) == ("77", Reason.LATER)


class HighestNumber:
    def scores(self, situation):
        return {number: number - 100 for number in range(5, len(situation.catalogue) + 3)}


def test_a_ranking_of_ones_own_is_filtered_and_filled_like_ours():
    world = World(items=[Item(str(number), "", closed=number == 8) for number in range(10)])
    reader, history = Reader(world.venue, ranking=HighestNumber()), History()
    reader.tap(touch(world.tags[9]), history)
    found = reader.tap(touch(world.tags[6]), history, 3).recommendations
    assert [(one.item, one.why) for one in found] == [
        ("7", Reason.SUGGESTED), ("5", Reason.SUGGESTED), ("0", Reason.NOT_SEEN)
    ]  # fmt: skip


@pytest.mark.parametrize("given", [None, [1], {"3": 1.0}, {3: float("nan")}, {3: "high"}])
def test_scores_of_the_wrong_kind_are_named(given):
    world = World()
    ranking = type("Mine", (), {"scores": lambda self, situation: given})()
    with pytest.raises(RankingError, match=r"Mine\.scores"):
        Reader(world.venue, ranking=ranking).tap(touch(world.tags[0]), History())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_our_rankings_implement_the_public_interface(algorithm):
    world = World("ntag216", demo_venue.items(), default_settings(algorithm))
    snapshots = new_snapshots(1, 30)
    list(replay(world.tags, demo_venue.visits(60, 2), 3, snapshots))
    stops, (catalogue, settings) = world.walk(4, 5).stops, (world.venue.catalogue, world.venue.settings)
    scores = RANKINGS[algorithm]().scores(Situation(stops, snapshots[0], catalogue, settings))
    found = Ranker(catalogue, settings).recommend(stops, snapshots[0])
    assert sorted(scores, key=scores.get, reverse=True)[:3] == [catalogue.number(one.item) for one in found]
