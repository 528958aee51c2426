"""What a ranking is: anything that gives items a score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from reader.core.catalogue import Catalogue
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from reader.core.stop import Stop


class Situation(NamedTuple):
    """All that a reader knows at a tap."""

    stops: Sequence[Stop]
    """The visit so far. The last stop is the tag in hand."""
    totals: Totals
    """The reader's snapshot. It has no rows on a reader that remembers nothing."""
    catalogue: Catalogue
    settings: Settings


@runtime_checkable
class Ranking(Protocol):
    def scores(self, situation: Situation) -> Mapping[int, float]:
        """From item number to score, higher being better.

        The reader leaves out what is seen, closed or retired, and fills a short list from the catalogue.
        """
