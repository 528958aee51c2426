"""The guide's rows: scores prepared here, so that a visitor's own phone only has to add them up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from reader.core.catalogue import Catalogue
from reader.core.ranking.reasons import Reason
from reader.core.ranking.site import Site
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings

FEWEST_VISITORS = 3
"""No score rests on a count below this."""
_ROW_LENGTH, _RESERVE_LENGTH = 24, 200
_FADES = (100, 60, 35, 20, 10)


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
    latest_first = list(dict.fromkeys(reversed(stops)))
    seen = {guide.shown_as.get(item, item) for item in stops}
    sums: dict[int, int] = defaultdict(int)
    for place, (stop, fade) in enumerate(zip(latest_first, guide.fades, strict=False)):
        for score in guide.rows[stop]:
            sums[score.item] += fade * (score.earlier if place else score.latest)
    reasons = {score.item: score.why for score in guide.rows[stops[-1]] if score.latest > 0}
    best = sorted((item for item, total in sums.items() if total > 0), key=lambda item: (-sums[item], item))
    listed = {item: reasons.get(item, Reason.EARLIER_STOPS) for item in best}
    for item, why in guide.reserve:
        listed.setdefault(item, why)
    return [(item, why) for item, why in listed.items() if item not in seen][:top]


def guide_rows(catalogue: Catalogue, settings: Settings, totals: Totals) -> GuideRows:
    site, visitors = Site(catalogue), Counter[int]()
    onward: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
    for item, (head, _, phones) in totals.rows.items():
        if item < len(catalogue) and site.open[item]:
            if head.visits + phones >= FEWEST_VISITORS:
                visitors[item] = head.visits + phones
            for entry in head.entries():
                if entry.before >= FEWEST_VISITORS:
                    straight = entry.just_before * (entry.just_before >= FEWEST_VISITORS)
                    onward[entry.item][item] = entry.before, straight
    rows = []
    for here in range(len(catalogue)):
        near = site.by_nearness(here, 8).tolist()
        row = {item: Score(item, 8 - place, 0, site.reason(here, item)) for place, item in enumerate(near)}
        for item, (later, straight) in onward[here].items():
            why = Reason.NEXT if 3 * straight > later else Reason.LATER
            row[item] = Score(item, 10 * (later + straight), 5 * later, why)
        rows.append(sorted(row.values(), key=lambda score: -score.latest)[:_ROW_LENGTH])
    shown = sorted((item for item in catalogue.active if site.open[item]), key=lambda item: -visitors[item])
    reserve = [(item, Reason.POPULAR if visitors[item] else Reason.NOT_SEEN) for item in shown]
    return GuideRows(rows, _FADES, reserve[:_RESERVE_LENGTH], {})
