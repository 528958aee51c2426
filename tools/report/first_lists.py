"""What each tag recommends to a visitor whose first stop it is, on a reader that knows every tag's counts."""

from reader.core.ranking.evidence import Evidence
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import Recommendation, in_words
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Row, Totals
from reader.core.stop import Stop
from tools.report.moments import Moment

_LIST_LENGTH = 3


def first_lists(moment: Moment, evidence: Evidence) -> dict[int, list[Recommendation]]:
    venue, rows, stops = moment.venue, [], []
    for number, level in moment.levels.items():
        if number < len(venue.catalogue) and (counts := moment.counts(number)):
            head, ledger = counts.for_lists(venue.settings.half_life)
            if head.visits or level.phones:
                rows.append((number, Row(head, ledger, level.phones)))
            if moment.is_active(number):
                stops.append(Stop(number, head))
    totals = Totals(len(venue.catalogue), rows)
    walks = (Walk.at_end([stop], totals) for stop in stops)
    lists = Ranker(venue.catalogue, venue.settings, evidence=evidence).rank(walks, _LIST_LENGTH)
    found = zip(stops, *(column.tolist() for column in lists), strict=True)
    return {stop.item: in_words(venue.catalogue, *row) for stop, *row in found}
