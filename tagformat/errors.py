"""The errors that callers are expected to handle."""

from enum import StrEnum


class TagtrailError(Exception):
    """Something that a user can put right. The message says what was found and what to do."""


class State(StrEnum):
    """What a tag turns out to hold."""

    OURS = "ours"
    OTHER_VENUE = "other-venue"
    NEWER_FORMAT = "newer-format"
    BLANK = "blank"
    UNFORMATTED = "unformatted"
    FOREIGN = "foreign"
    DAMAGED = "damaged"


_MESSAGES = {
    State.OTHER_VENUE: ("This tag belongs to another venue", "Use that venue's folder or pack."),
    State.NEWER_FORMAT: ("This tag has a newer format", "Upgrade tagtrail to read it."),
    State.BLANK: ("This tag is blank", "Give it an item with `tagtrail flash`."),
    State.UNFORMATTED: ("This tag is unformatted", "Give it an item with `tagtrail flash`."),
    State.FOREIGN: ("This tag holds foreign data", "It is not a tagtrail tag, and was left as it is."),
    State.DAMAGED: ("This tag is damaged", "Staff can mend it with `tagtrail restore` or `tagtrail flash`."),
}


class UnusableTagError(TagtrailError):
    """The one error that decoding raises: the bytes are not counters that this reader may use."""

    def __init__(self, state: State, detail: str = "") -> None:
        super().__init__(state, detail)
        self.state = state
        self.detail = detail

    @property
    def finding(self) -> str:
        """What was found, as a sentence with no advice."""
        found = _MESSAGES[self.state][0]
        return f"{found}: {self.detail}." if self.detail else f"{found}."

    def __str__(self) -> str:
        return f"{self.finding} {_MESSAGES[self.state][1]}"


def damaged(detail: str) -> UnusableTagError:
    return UnusableTagError(State.DAMAGED, detail)
