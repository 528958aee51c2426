"""The guide's rows: scores prepared here, so that a visitor's own phone only has to add them up.

An item's row comes from the default ranking's features for a visit of that one stop, with weights of their
own. Every count below FEWEST_VISITORS is removed before anything is worked out.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from reader.core.catalogue import Catalogue
from reader.core.ranking import features, offers, weights
from reader.core.ranking.evidence import NO_EVIDENCE, Evidence
from reader.core.ranking.features import gather, log_share
from reader.core.ranking.interface import Ranking, item_table
from reader.core.ranking.item_table import Ints
from reader.core.ranking.network import Network
from reader.core.ranking.reasons import REASONS, Reason
from reader.core.ranking.tap_batch import TapBatch, Walk, batches
from reader.core.ranking.totals import Facts, Row, Totals
from reader.core.ranking.trail import blend
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat.head import Head
from tagformat.head_arrays import with_own_counts_only
from tagformat.layout import Shape

FEWEST_VISITORS = 3
ROW_LENGTH = 28
TOP_SCORE = 999
FADES = (100, 6, 3, 2)
_RESERVE_LENGTH = 200
_BEHIND_SHARE, _BEHIND_CHANCE = 0.1, 0.04
"""An item is behind if this share of visitors came from it, and it has so little chance of coming later."""
_NO_COUNTS = Head(Shape(1, 2))


class Score(NamedTuple):
    item: int
    latest: int
    """What the item gains when the row's own item is the latest stop."""
    earlier: int
    """What it gains when that is an earlier stop. Either may be zero or negative."""
    why: Reason


class GuideRows(NamedTuple):
    rows: list[list[Score]]
    """By item number, for retired and closed items too. No row names a retired or closed item."""
    fades: Sequence[int]
    """The weight of the latest stop's row, then of the stop before, and so on."""
    reserve: list[tuple[int, Reason]]
    """What fills a list when the rows run out, best first."""
    shown_as: dict[int, int]
    """From a copy of a work to the copy that rows name. Seeing the first counts as seeing the second."""


def add_rows(guide: GuideRows, stops: Sequence[int], top: int = 3) -> list[tuple[int, Reason]]:
    """The list that the page shows after these stops, oldest first. A return counts as the latest stop."""
    latest, *earlier = islice(dict.fromkeys(reversed(stops)), len(guide.fades))
    sums = {item: guide.fades[0] * score for item, score, _, _ in guide.rows[latest]}
    for stop, fade in zip(earlier, guide.fades[1:], strict=False):
        for item, _, score, _ in guide.rows[stop]:
            sums[item] = sums.get(item, 0) + fade * score
    seen = set(map(guide.shown_as.get, stops, stops))
    for item in seen.intersection(sums):
        del sums[item]
    least = max(1, min(sorted(sums.values())[-top:], default=0))
    best = sorted([(-total, item) for item, total in sums.items() if total >= least])[:top]
    listed = [(item, _reason(guide.rows[latest], item)) for _, item in best]
    if len(listed) == top:
        return listed
    seen.update(item for item, _ in listed)
    return listed + list(islice((each for each in guide.reserve if each[0] not in seen), top - len(listed)))


def _reason(latest_row: list[Score], item: int) -> Reason:
    for score in latest_row:
        if score.item == item and score.latest > 0:
            return score.why
    return Reason.EARLIER_STOPS


def guide_rows(
    catalogue: Catalogue,
    settings: Settings,
    totals: Totals,
    evidence: Evidence = NO_EVIDENCE,
    ranking: Ranking | None = None,
    network: Network | None = None,
) -> GuideRows:
    table, network = item_table(catalogue), network or Network.from_text(weights.GUIDE)
    totals = without_rare_counts(totals, len(catalogue), settings)
    rows = [row for taps in lone_stops(catalogue, settings, totals) for row in _rows(taps, network)]
    copies = np.flatnonzero((table.shown_as != table.numbers) & (table.shown_as != table.no_item))
    shown_as = dict(zip(copies.tolist(), table.shown_as[copies].tolist(), strict=True))
    if settings.same_cluster:
        return GuideRows(rows, FADES[:1], [], shown_as)
    facts = Facts(*totals.facts)
    visitors, listed = np.bincount(table.shown_as, facts.visits + facts.phones), np.flatnonzero(table.listed)
    popular = listed[np.lexsort((table.route[listed], -visitors[listed]))][:_RESERVE_LENGTH].tolist()
    reserve = [(item, Reason.POPULAR if visitors[item] else Reason.NOT_SEEN) for item in popular]
    return GuideRows(rows, FADES, reserve, shown_as)


def without_rare_counts(totals: Totals, items: int, settings: Settings) -> Totals:
    """Carried figures and ledgers go too: one visitor can make either look like several."""
    rows = {}
    for item, (head, _, phones) in totals.rows.items():
        # On a much-used tag whose counts don't age, one visitor adds the weight of several.
        least = FEWEST_VISITORS * (1 if settings.half_life else head.weight)
        kept = with_own_counts_only(head, least) if head.visits >= FEWEST_VISITORS else _NO_COUNTS
        if 0 < kept.recent_writers < FEWEST_VISITORS:
            kept.recent_writers = 0
        rows[item] = Row(kept, None, phones if phones >= FEWEST_VISITORS else 0)
    return Totals(items, rows.items())


def lone_stops(catalogue: Catalogue, settings: Settings, totals: Totals) -> Iterator[TapBatch]:
    """A visit of one stop for each item in turn."""
    heads = (totals.rows[item].head if item in totals.rows else _NO_COUNTS for item in range(len(catalogue)))
    walks = (Walk.at_end([Stop(item, head)], totals) for item, head in enumerate(heads))
    return batches(item_table(catalogue), settings, walks, lags=1)


def _rows(taps: TapBatch, network: Network) -> Iterator[list[Score]]:
    table, evidence = taps.table, gather(taps, ROW_LENGTH)
    items, (latest, earlier) = evidence.items, _scores(evidence, network)
    reasons = np.where(
        evidence.reasons == Reason.NOT_SEEN.code, table.reasons(taps.here, items), evidence.reasons
    )
    reasons[np.isin(items, table.promoted)] = Reason.PROMOTED.code
    everywhere, nothing = np.ones(len(items), bool), items[:, :0]
    promoted = offers.draw(taps, everywhere, nothing, Reason.PROMOTED).tolist()
    new = offers.draw(taps, offers.is_turn_of_new(taps), nothing, Reason.NEW).tolist()
    columns = (each.tolist() for each in (items, latest, earlier, reasons))
    for *entries, promoted_item, new_item in zip(*columns, promoted, new, strict=True):
        row = {
            item: Score(item, now, then, REASONS[code])
            for item, now, then, code in zip(*entries, strict=True)
        }
        row.pop(table.no_item, None)
        best = max([1, *(score.latest for score in row.values())])
        for item, score, why in ((new_item, best, Reason.NEW), (promoted_item, TOP_SCORE, Reason.PROMOTED)):
            if item != table.no_item:
                row[item] = Score(item, score, 0, why)
        yield sorted(row.values(), key=lambda score: (-score.latest, score.item))


def _scores(evidence: features.Evidence, network: Network) -> tuple[Ints, Ints]:
    chances = network.chances(evidence.features, evidence.items.shape)
    latest, earlier = (np.ceil(each * TOP_SCORE).astype(np.intp) for each in (blend(chances), chances[0]))
    # Earlier stops' rows speak for what the visitor has since walked past, so this row must speak against it.
    is_behind = (evidence.reasons == Reason.SEEN_TOGETHER.code) & (chances[0] < _BEHIND_CHANCE)
    is_behind &= evidence.features["before_here"] > log_share(np.array(_BEHIND_SHARE))
    latest[is_behind] = -TOP_SCORE
    # With nothing known but the catalogue, its own order stands.
    nearness = np.ceil(evidence.features["nearness"] * 300).astype(np.intp)
    return np.where(evidence.has_counts, latest, nearness), earlier * evidence.has_counts
