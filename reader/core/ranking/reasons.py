"""Why an item is recommended: one member for each sentence that a visitor can be shown."""

from enum import StrEnum, auto

from reader.core.catalogue import Item


class Reason(StrEnum):
    NEXT = auto()
    LATER = auto()
    SEEN_TOGETHER = auto()
    EARLIER_STOPS = auto()
    POPULAR = auto()
    PROMOTED = auto()
    NEW = auto()
    ONWARD = auto()
    CLOSE_BY = auto()
    SAME_CLUSTER = auto()
    SAME_FLOOR = auto()
    NOT_SEEN = auto()
    SAME_MAKER = auto()
    SAME_KEYWORD = auto()
    SAME_PERIOD = auto()
    ALIKE = auto()
    BOUGHT_TOGETHER = auto()
    BORROWED_TOGETHER = auto()
    SUGGESTED = auto()
    """For a ranking of the user's own, which gives no reasons."""
    WELL_RATED = auto()
    """For screens that reorder a list by ratings. No ranking gives it."""

    @property
    def code(self) -> int:
        """Its place in REASONS, which stands for it in arrays. It is never stored."""
        return REASONS.index(self)

    @property
    def from_catalogue(self) -> bool:
        """Whether the item only fills a list for which the counts ran out."""
        return self in _FROM_CATALOGUE

    def in_english(self, item: Item, keyword: int = 0) -> str:
        """`item` is the recommended one, and `keyword` is as in a `Recommendation`."""
        maker = next((content.maker for content in item.content if content.maker), "")
        keywords = next((content.keywords for content in item.content if content.keywords), ())
        shared = "".join(keywords[keyword : keyword + 1])
        return _ENGLISH[self].format(cluster=item.cluster, maker=maker, keyword=shared)


REASONS = tuple(Reason)
_FROM_CATALOGUE = {
    Reason.ONWARD,
    Reason.CLOSE_BY,
    Reason.SAME_CLUSTER,
    Reason.SAME_FLOOR,
    Reason.NOT_SEEN,
    Reason.SAME_MAKER,
    Reason.SAME_KEYWORD,
    Reason.SAME_PERIOD,
    Reason.ALIKE,
}
_ENGLISH = {
    Reason.NEXT: "Visitors often choose it next.",
    Reason.LATER: "Visitors go on to this later.",
    Reason.SEEN_TOGETHER: "Visitors who stop here have seen this too.",
    Reason.EARLIER_STOPS: "Goes with what you saw earlier.",
    Reason.POPULAR: "Popular with visitors.",
    Reason.PROMOTED: "Chosen by the staff.",
    Reason.NEW: "New here.",
    Reason.ONWARD: "No counts yet, but it is further along the route.",
    Reason.CLOSE_BY: "No counts yet, but it is close by.",
    Reason.SAME_CLUSTER: "No counts yet, but it is also in {cluster}.",
    Reason.SAME_FLOOR: "No counts yet, but it is on this floor.",
    Reason.NOT_SEEN: "No counts yet, but you have not seen it.",
    Reason.SAME_MAKER: "Also by {maker}.",
    Reason.SAME_KEYWORD: "More about {keyword}.",
    Reason.SAME_PERIOD: "From the same period.",
    Reason.ALIKE: "Similar to what you have seen.",
    Reason.BOUGHT_TOGETHER: "Often bought together.",
    Reason.BORROWED_TOGETHER: "Often borrowed together.",
    Reason.SUGGESTED: "Suggested for you.",
    Reason.WELL_RATED: "No counts yet, but ratings suggest that you will like it.",
}
