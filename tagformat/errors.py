"""The errors that callers are expected to handle."""

from enum import StrEnum

from tagformat.messages import Message, Remedy, Step


class TagtrailError(Exception):
    """Something that a user can put right. It is raised with what was found, and then any remedies."""

    @property
    def message(self) -> Message:
        return Message(*self.args or [""])

    def __str__(self) -> str:
        return str(self.message)


def message_of(error: Exception) -> Message:
    """What to tell a user of any error, the system's included."""
    if isinstance(error, TagtrailError):
        return error.message
    if isinstance(error, OSError) and error.strerror:
        return Message(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.")
    return Message(str(error))


class State(StrEnum):
    """What a tag turns out to hold."""

    OURS = "ours"
    OTHER_VENUE = "other-venue"
    NEWER_FORMAT = "newer-format"
    BLANK = "blank"
    UNFORMATTED = "unformatted"
    FOREIGN = "foreign"
    DAMAGED = "damaged"


_GIVE_AN_ITEM = Message("", Remedy(Step.FLASH, "give it an item"))
_MESSAGES = {
    State.OTHER_VENUE: ("This tag belongs to another venue", Message("Use that venue's folder or pack.")),
    State.NEWER_FORMAT: ("This tag has a newer format", Message("Upgrade tagtrail to read it.")),
    State.BLANK: ("This tag is blank", _GIVE_AN_ITEM),
    State.UNFORMATTED: ("This tag is unformatted", _GIVE_AN_ITEM),
    State.FOREIGN: (
        "This tag holds foreign data",
        Message("It is not a tagtrail tag, and was left as it is."),
    ),
    State.DAMAGED: ("This tag is damaged", Message("", Remedy(Step.MEND, "mend it"))),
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

    @property
    def message(self) -> Message:
        advice = _MESSAGES[self.state][1]
        return Message(f"{self.finding} {advice.found}".rstrip(), *advice.remedies)


def damaged(detail: str) -> UnusableTagError:
    return UnusableTagError(State.DAMAGED, detail)
