"""The guide's rows: scores prepared here, so that a visitor's own phone only has to add them up.

An item's row comes from the default ranking's features for a visit of that one stop. It gives each of some
thirty items two scores. `step` says how likely the item is to follow soon, and counts for little once the
visitor has moved on. `taste` says what choosing the row's item tells about the visitor, and lasts. So five
works by one painter add up to a sixth, in whatever room it hangs.

Counts of fewer than FEWEST_VISITORS are removed first. They still take part in `steps_of_venue`'s four sums.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from reader.core.catalogue import Catalogue
from reader.core.ranking import offers
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.explaining import FEWEST_VISITORS, explain, is_popular
from reader.core.ranking.features import describe
from reader.core.ranking.interface import Ranking, Scored
from reader.core.ranking.item_table import Floats, Ints
from reader.core.ranking.network import Network, shipped
from reader.core.ranking.place_features import steps_through_catalogue
from reader.core.ranking.popularity import FEWEST_TOUCHES
from reader.core.ranking.ranker import MOST_NEAR_COPIES, Ranker
from reader.core.ranking.reasons import AS_EARLIER, REASONS, Reason
from reader.core.ranking.shortlist import most_popular
from reader.core.ranking.tap_batch import TapBatch, Walk
from reader.core.ranking.totals import Row, Totals
from reader.core.ranking.trail import Trail
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.head import Head
from tagformat.head_arrays import decode_slots, with_own_counts_only
from tagformat.layout import Shape

ROW_LENGTH = 31
TOP_SCORE = 127
"""Scores are whole numbers, and no further from zero than this."""
FADES = tuple((round(100 * 0.25**lag), round(100 * 0.88**lag)) for lag in range(20))
"""For the latest stop, the one before, and so on: what its row's `step` and `taste` are multiplied by."""
POINTS_PER_LOG_ODDS = 1_600
"""The sum of scores times fades that makes an item e times as likely."""
_RESERVE_LENGTH = 200
_FEWEST_STEPS = 20
_NO_COUNTS = Head(Shape(1, 2))


class Score(NamedTuple):
    item: int
    step: int
    taste: int
    why: Reason
    keyword: int = 0
    """As in a `Recommendation`."""
    is_near_copy: bool = False
    """Of the row's own item."""
    is_offered: bool = False
    """A promoted or new item, which is in the list while the row's own item is the latest stop."""


class Listed(NamedTuple):
    item: int
    why: Reason
    keyword: int = 0


class GuideRows(NamedTuple):
    rows: Sequence[Sequence[Score]]
    """By item number, for retired and closed items too. No row names a retired or closed item."""
    fades: Sequence[tuple[int, int]]
    reserve: Sequence[Listed]
    """What fills a list when the rows run out, best first."""
    shown_as: Sequence[int]
    """For each item, the copy of its work that rows name. Seeing the first counts as seeing the second."""
    family: Sequence[int]
    """For each item, a number that it shares with its near-copies."""


def add_rows(guide: GuideRows, stops: Sequence[int], top: int = 3) -> list[Listed]:
    """The list that the page shows after these stops, oldest first. A return counts as the latest stop."""
    latest_first = list(dict.fromkeys(reversed(stops)))
    sums: dict[int, int] = {}
    reasons: dict[int, Listed] = {}
    offered, near_copies = set(), set()
    for lag, (stop, (of_step, of_taste)) in enumerate(zip(latest_first, guide.fades, strict=False)):
        for score in guide.rows[stop]:
            item, why = score.item, AS_EARLIER[score.why] if lag else score.why
            sums[item] = sums.get(item, 0) + of_step * score.step + of_taste * score.taste
            if item not in reasons or why.code < reasons[item].why.code:
                reasons[item] = Listed(item, why, score.keyword)
            if score.is_offered and not lag:
                offered.add(item)
            if score.is_near_copy and guide.family[stop] == guide.family[latest_first[0]]:
                near_copies.add(item)
    seen = {guide.shown_as[stop] for stop in stops}
    best = sorted(sums.keys() - seen, key=lambda item: (-sums[item], item))
    too_many = set([item for item in best if item in near_copies][MOST_NEAR_COPIES:])
    best.sort(key=too_many.__contains__)
    # An offer that has not earned a place takes one of the last, and never the first.
    chosen = [*best[:1], *sorted(best[1:], key=lambda item: item not in offered)][:top]
    listed = [reasons[item] for item in sorted(chosen, key=best.index)]
    others = (each for each in guide.reserve if each.item not in seen and each.item not in sums)
    return listed + list(islice(others, top - len(listed)))


def guide_rows(
    catalogue: Catalogue,
    settings: Settings,
    totals: Totals,
    evidence: Evidence = NO_EVIDENCE,
    ranking: Ranking | None = None,
    network: Network | None = None,
) -> GuideRows:
    """With a `ranking` of the user's own, the page shows its list for the latest stop."""
    ranker = Ranker(catalogue, settings, ranking or Trail(), evidence)
    table, prepared = ranker.table, ranker.prepared
    totals, steps = without_rare_counts(totals.rows, len(catalogue), settings), steps_of_venue(totals)
    has_counts = any(row.head.visits for row in totals.rows.values())
    is_known = has_counts or prepared.has_likeness or prepared.touches.any() or prepared.uses.any()
    is_fitted, network = is_known and ranking is None, network or shipped("guide")
    rows: list[list[Score]] = [[] for _ in catalogue.items]
    # An item that was never open has no tag, and so needs no row.
    tagged = [number for number in range(len(catalogue)) if number not in catalogue.never_open]
    for taps in lone_stops(ranker, totals, tagged):
        lists, tastes = _fitted(taps, steps, network) if is_fitted else _in_order(ranker, taps)
        for number, row in zip(taps.here.tolist(), _rows(taps, lists, tastes), strict=True):
            rows[number] = row
    fades = FADES if is_fitted and not settings.same_cluster else FADES[:1]
    reserve = [] if settings.same_cluster else _reserve(ranker, totals)
    shown_as = np.where(table.shown_as == table.no_item, table.numbers, table.shown_as)
    return GuideRows(rows, fades, reserve, shown_as[:-1].tolist(), prepared.family[:-1].tolist())


def without_rare_counts(rows: Mapping[int, Row], items: int, settings: Settings) -> Totals:
    """Carried figures and ledgers go too: one visitor can make either look like several."""
    common = {}
    for item, (head, _, phones) in rows.items():
        # On a much-used tag whose counts don't age, one visitor adds the weight of several.
        least = FEWEST_VISITORS * (1 if settings.half_life else head.weight)
        kept = with_own_counts_only(head, least) if head.visits >= FEWEST_VISITORS else _NO_COUNTS
        if 0 < kept.recent_writers < FEWEST_VISITORS:
            kept.recent_writers = 0
        common[item] = Row(kept, None, phones if phones >= FEWEST_TOUCHES else 0)
    return Totals(items, common.items())


def steps_of_venue(totals: Totals) -> Floats:
    """`steps_through_catalogue`, summed over all tags, or zeros while that could be a few people's routes."""
    heads = {item: row.head for item, row in totals.rows.items() if row.head.visits >= FEWEST_VISITORS}
    slots = decode_slots([*heads.values(), _NO_COUNTS])
    steps: Floats = steps_through_catalogue([*heads, 0], slots).sum(1)
    return steps if steps[:2].sum() >= _FEWEST_STEPS else 0 * steps


def lone_stops(ranker: Ranker, totals: Totals, items: Sequence[int]) -> Iterator[TapBatch]:
    """A visit of one stop for each of these items."""
    return ranker.batches((lone_stop(totals, item) for item in items), lags=1)


def lone_stop(totals: Totals, item: int) -> Walk:
    row = totals.rows.get(item)
    return Walk.at_end([Stop(item, row.head if row else _NO_COUNTS)], totals)


def _fitted(taps: TapBatch, venue_steps: Floats, network: Network) -> tuple[Scored, Ints]:
    """Lists whose scores are for the step, and the scores for taste."""
    items, features, ties, _ = describe(taps, ROW_LENGTH, venue_steps)
    points = network.scores(features, items.shape) * POINTS_PER_LOG_ODDS
    steps, tastes = (
        np.rint(each / fade).clip(-TOP_SCORE, TOP_SCORE) for each, fade in zip(points, FADES[0], strict=True)
    )
    return Scored(items, steps, *explain(taps, ties, items)), tastes.astype(np.intp)


def _in_order(ranker: Ranker, taps: TapBatch) -> tuple[Scored, Ints]:
    lists = ranker.best(taps, ROW_LENGTH)
    steps = np.broadcast_to(np.arange(ROW_LENGTH, 0.0, -1), lists.items.shape)
    return lists._replace(scores=steps), np.zeros(steps.shape, np.intp)


def _rows(taps: TapBatch, lists: Scored, tastes: Ints) -> Iterator[list[Score]]:
    table, family, items = taps.table, taps.prepared.family, lists.items
    codes = np.where(np.isin(items, table.promoted), Reason.PROMOTED.code, lists.reasons)
    everywhere, nothing = np.ones(len(items), bool), items[:, :0]
    promoted = offers.draw(taps, everywhere, nothing, Reason.PROMOTED).tolist()
    new = offers.draw(taps, offers.is_turn_of_new(taps), nothing, Reason.NEW).tolist()
    whys, is_near_copy = np.array(REASONS, object)[codes], family[items] == family[taps.here, None]
    columns = items, lists.scores.astype(np.intp), tastes, whys, lists.keywords, is_near_copy
    for *entries, promoted_item, new_item in zip(
        *(each.tolist() for each in columns), promoted, new, strict=True
    ):
        row = dict(zip(entries[0], map(Score, *entries), strict=True))
        for item, why in ((new_item, Reason.NEW), (promoted_item, Reason.PROMOTED)):
            row[item] = row.get(item, Score(item, 0, 0, why))._replace(why=why, keyword=0, is_offered=True)
        row.pop(table.no_item, None)
        yield list(row.values())


def _reserve(ranker: Ranker, totals: Totals) -> list[Listed]:
    """The most popular items, and then those at the start of the route."""
    table = ranker.table
    [taps] = lone_stops(ranker, totals, [table.no_item])
    listed = np.flatnonzero(table.listed)
    by_route = listed[np.argsort(table.route[listed], stable=True)][:_RESERVE_LENGTH]
    items = dict.fromkeys([*most_popular(taps, _RESERVE_LENGTH)[0].tolist(), *by_route.tolist()])
    best = [item for item in items if item != table.no_item][:_RESERVE_LENGTH]
    popular = is_popular(taps, np.array([best], np.intp))[0]
    return [
        Listed(item, Reason.POPULAR if is_so else Reason.NOT_SEEN)
        for item, is_so in zip(best, popular, strict=True)
    ]
