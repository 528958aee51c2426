"""A ranking's lists, in the catalogue's words."""

from typing import NamedTuple

from reader.core.catalogue import Catalogue
from reader.core.ranking.ranker import NONE
from reader.core.ranking.reasons import explain


class Recommendation(NamedTuple):
    item: str
    name: str
    score: float
    reason: str


def describe(
    catalogue: Catalogue, here: int, items: list[int], scores: list[float], reasons: list[int]
) -> list[Recommendation]:
    """One row of a ranking, in the catalogue's words."""
    start, found = catalogue.item(here), []
    for number, score, reason in zip(items, scores, reasons, strict=True):
        if number != NONE:
            item = catalogue.items[number]
            words = explain(reason, start, item, len(catalogue.clusters))
            found.append(Recommendation(item.id, item.name, score, words))
    return found
