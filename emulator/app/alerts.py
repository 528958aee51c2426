"""What a phone says about a tag that it cannot use. The words are for a visitor, not for staff."""

from typing import NamedTuple

from reader.links.tag import ReaderError, TagLostError
from tagformat.errors import State, TagtrailError, UnusableTagError


class Alert(NamedTuple):
    kind: str
    title: str
    text: str


TOO_QUICK = Alert("lost", "Hold a little longer", "The tag left before it could be read. Touch it again.")
UNSUPPORTED = Alert("foreign", "Tag not supported", "This is not the kind of tag that is used here.")
_READER_FAILED = Alert("damaged", "The reader stopped", "Check its cable, and touch the tag again.")
_EMPTY = Alert("blank", "Empty tag", "Nothing is stored on this tag yet.")
_BY_STATE = {
    State.BLANK: _EMPTY,
    State.UNFORMATTED: _EMPTY,
    State.FOREIGN: Alert(
        "foreign", "Not one of our tags", "It is for something else, and was left as it is."
    ),
    State.OTHER_VENUE: Alert(
        "foreign", "A tag from another venue", "This guide cannot use it, and left it as it is."
    ),
    State.NEWER_FORMAT: Alert(
        "foreign", "This tag needs a newer app", "Please tell the staff. Your visit is safe."
    ),
    State.DAMAGED: Alert(
        "damaged", "This tag is damaged", "Please tell the staff. Your visit goes on at the next tag."
    ),
}


def alert_for(error: TagtrailError) -> Alert:
    if isinstance(error, UnusableTagError):
        return _BY_STATE[error.state]
    if isinstance(error, TagLostError):
        return TOO_QUICK
    return _READER_FAILED if isinstance(error, ReaderError) else _BY_STATE[State.FOREIGN]
