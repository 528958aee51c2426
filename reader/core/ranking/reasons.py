"""Why an item is recommended, in words for a visitor."""

from enum import IntEnum

from reader.core.catalogue import Item

NO_COUNTS_YET = "No counts yet"


class Reason(IntEnum):
    NO_COUNTS = 0
    EARLIER_STOPS = 1
    BOTH = 2
    LATER = 3
    NEXT = 4
    NEW = 5


_WORDS = {
    Reason.EARLIER_STOPS: "Goes with what you saw earlier.",
    Reason.BOTH: "Visitors who stop here have seen this too.",
    Reason.LATER: "Visitors go on to this later.",
    Reason.NEXT: "Visitors go straight there from here.",
    Reason.NEW: "New here, with no counts yet.",
}


def explain(reason: int, here: Item, there: Item, clusters: int) -> str:
    if reason != Reason.NO_COUNTS:
        return _WORDS[Reason(reason)]
    if here.lat is not None and there.lat is not None:
        return f"{NO_COUNTS_YET}, but it is close by."
    if clusters > 1 and here.cluster and here.cluster == there.cluster:
        return f"{NO_COUNTS_YET}, but it is also in {here.cluster}."
    return f"{NO_COUNTS_YET}, but it follows in the catalogue."
