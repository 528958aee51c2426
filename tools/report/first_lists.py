"""What each tag recommends to a visitor whose first stop it is, on a reader that knows every tag's counts.

The rare counts are left out first, as in the guide. Otherwise the lists could spell out one person's route.
"""

from reader.core.ranking.evidence import Evidence
from reader.core.ranking.guide_rows import lone_stop, without_rare_counts
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import Recommendation, in_words
from reader.core.ranking.totals import Row
from tools.report.moments import Moment

_LIST_LENGTH = 3


def first_lists(moment: Moment, evidence: Evidence) -> dict[int, list[Recommendation]]:
    venue, rows, numbers = moment.venue, [], []
    for number, level in moment.levels.items():
        if number < len(venue.catalogue) and (counts := moment.counts(number)):
            head, ledger = counts.for_lists(venue.settings.half_life)
            if head.visits or level.phones:
                rows.append((number, Row(head, ledger, level.phones)))
            if moment.is_active(number):
                numbers.append(number)
    totals = without_rare_counts(dict(rows), len(venue.catalogue), venue.settings)
    walks = (lone_stop(totals, number) for number in numbers)
    lists = Ranker(venue.catalogue, venue.settings, evidence=evidence).rank(walks, _LIST_LENGTH)
    found = zip(numbers, *(column.tolist() for column in lists), strict=True)
    return {number: in_words(venue.catalogue, *row) for number, *row in found}
