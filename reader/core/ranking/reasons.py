"""Why an item is recommended: one member for each sentence that a visitor can be shown."""

from enum import StrEnum, auto
from functools import cached_property

from reader.core.catalogue import Item


class Reason(StrEnum):
    """Where several are true, the first is given."""

    PROMOTED = auto()
    NEW = auto()
    SUGGESTED = auto()
    """For a ranking of the user's own, which gives no reasons."""
    NEXT = auto()
    BOUGHT_TOGETHER = auto()
    BORROWED_TOGETHER = auto()
    LATER = auto()
    SEEN_TOGETHER = auto()
    SAME_MAKER = auto()
    SAME_KEYWORD = auto()
    EARLIER_STOPS = auto()
    POPULAR = auto()
    ALIKE = auto()
    SAME_PERIOD = auto()
    ONWARD = auto()
    CLOSE_BY = auto()
    SAME_CLUSTER = auto()
    SAME_FLOOR = auto()
    NOT_SEEN = auto()
    WELL_RATED = auto()
    """For screens that reorder a list by ratings. No ranking gives it."""

    @cached_property
    def code(self) -> int:
        """Its place in REASONS, which stands for it in arrays. It is never stored."""
        return REASONS.index(self)

    @property
    def from_catalogue(self) -> bool:
        """Whether only the catalogue speaks for the item, and nothing that people did."""
        return self in _OF_LIKENESS or self in _OF_PLACES

    def in_english(self, item: Item, keyword: int = 0) -> str:
        """`item` is the recommended one, and `keyword` is as in a `Recommendation`."""
        if "{" not in (sentence := _ENGLISH[self]):
            return sentence
        maker = next((content.maker for content in item.content if content.maker), "")
        keywords = next((content.keywords for content in item.content if content.keywords), ())
        return sentence.format(cluster=item.cluster, maker=maker, keyword="".join(keywords[keyword:][:1]))


REASONS = tuple(Reason)
_OF_LIKENESS = {Reason.SAME_MAKER, Reason.SAME_KEYWORD, Reason.SAME_PERIOD, Reason.ALIKE}
_OF_PLACES = {Reason.ONWARD, Reason.CLOSE_BY, Reason.SAME_CLUSTER, Reason.SAME_FLOOR, Reason.NOT_SEEN}
_OF_PATHS = {
    Reason.NEXT,
    Reason.LATER,
    Reason.SEEN_TOGETHER,
    Reason.BOUGHT_TOGETHER,
    Reason.BORROWED_TOGETHER,
}
AS_EARLIER = (
    {why: why for why in Reason}
    | dict.fromkeys(_OF_PATHS, Reason.EARLIER_STOPS)
    | dict.fromkeys((*_OF_PLACES, Reason.SAME_PERIOD), Reason.NOT_SEEN)
)
"""What is left of a reason that one stop gives, once the visitor has moved on."""
_ENGLISH = {
    Reason.PROMOTED: "Chosen by the staff.",
    Reason.NEW: "New here.",
    Reason.SUGGESTED: "Suggested for you.",
    Reason.NEXT: "Visitors often choose it next.",
    Reason.BOUGHT_TOGETHER: "Often bought together.",
    Reason.BORROWED_TOGETHER: "Often borrowed together.",
    Reason.LATER: "Visitors go on to this later.",
    Reason.SEEN_TOGETHER: "Visitors who stop here have seen this too.",
    Reason.SAME_MAKER: "Also by {maker}.",
    Reason.SAME_KEYWORD: "More about {keyword}.",
    Reason.EARLIER_STOPS: "Goes with what you saw earlier.",
    Reason.POPULAR: "A popular choice.",
    Reason.ALIKE: "Similar to what you have seen.",
    Reason.SAME_PERIOD: "From the same period.",
    Reason.ONWARD: "Further along the route.",
    Reason.CLOSE_BY: "Close by.",
    Reason.SAME_CLUSTER: "Also in {cluster}.",
    Reason.SAME_FLOOR: "On this floor.",
    Reason.NOT_SEEN: "You have not seen this yet.",
    Reason.WELL_RATED: "Ratings suggest that you will like it.",
}
