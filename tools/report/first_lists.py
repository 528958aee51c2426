"""What each tag recommends to a visitor whose first stop it is, on a reader that knows a whole backup."""

from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import Recommendation, in_words
from reader.core.ranking.tap_batch import Walk
from reader.core.stop import Stop
from reader.snapshot import totals_of
from reader.storage.backup import Backup
from reader.storage.snapshot import Summary
from tools.report.counts import lifetime_counts

_LIST_LENGTH = 3


def first_lists(backup: Backup) -> dict[int, list[Recommendation]]:
    venue, used = backup.venue, ((n, each) for n, each in backup.known.items() if each.visits or each.phones)
    totals = totals_of(venue, {number: Summary.of(record) for number, record in used})
    stops = [Stop(n, record.head) for n in lifetime_counts(backup) if (record := backup.best(n))]
    walks = (Walk.at_end([stop], totals) for stop in stops)
    lists = Ranker(venue.catalogue, venue.settings).rank(walks, _LIST_LENGTH)
    rows = zip(stops, *(column.tolist() for column in lists), strict=True)
    return {stop.item: in_words(venue.catalogue, *row) for stop, *row in rows}
