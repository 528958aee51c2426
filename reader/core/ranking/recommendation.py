"""A ranking's lists, in the catalogue's words."""

from typing import NamedTuple

from reader.core.catalogue import Catalogue
from reader.core.ranking.reasons import REASONS, Reason

NONE = -1
"""Fills a list of item numbers once nothing is left to recommend."""


class Recommendation(NamedTuple):
    item: str
    name: str
    score: float
    reason: str
    """`why`, as an English sentence."""
    why: Reason
    keyword: int = 0
    """For SAME_KEYWORD: the place of the shared one among this item's keywords."""


def in_words(
    catalogue: Catalogue, items: list[int], scores: list[float], reasons: list[int], keywords: list[int]
) -> list[Recommendation]:
    """One list of a ranking."""
    found = []
    for number, score, code, keyword in zip(items, scores, reasons, keywords, strict=True):
        if number != NONE:
            item, why = catalogue.items[number], REASONS[code]
            found.append(
                Recommendation(item.id, item.name, score, why.in_english(item, keyword), why, keyword)
            )
    return found
