"""Why a tag could not be used. The screens hold the words for each."""

from enum import StrEnum, auto

from reader.links.tag import ReaderError, TagLostError
from tagformat.errors import State, TagtrailError, UnusableTagError


class Alert(StrEnum):
    TOO_QUICK = auto()
    UNSUPPORTED = auto()
    READER_FAILED = auto()
    BLANK = auto()
    FOREIGN = auto()
    OTHER_VENUE = auto()
    NEWER_FORMAT = auto()
    DAMAGED = auto()


_BY_STATE = {
    State.BLANK: Alert.BLANK,
    State.UNFORMATTED: Alert.BLANK,
    State.OTHER_VENUE: Alert.OTHER_VENUE,
    State.NEWER_FORMAT: Alert.NEWER_FORMAT,
    State.DAMAGED: Alert.DAMAGED,
}


def alert_for(error: TagtrailError) -> Alert:
    if isinstance(error, UnusableTagError):
        return _BY_STATE.get(error.state, Alert.FOREIGN)
    if isinstance(error, TagLostError):
        return Alert.TOO_QUICK
    return Alert.READER_FAILED if isinstance(error, ReaderError) else Alert.FOREIGN
