"""What a visitor's page is told to show."""

import time
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import count

import msgspec

from reader.app.alerts import Alert
from reader.app.context import AppContext
from reader.app.ratings import let_ratings_choose
from reader.app.server import Json
from reader.app.visit import Suggestion, Visit
from reader.history import History, Status
from reader.tap import Tap

# A page keeps the answer with the highest revision, so they go on rising when the app is restarted.
revisions = count(time.time_ns() // 1000)


class PredictionState(StrEnum):
    DUE = auto()
    DONE = auto()
    UNAVAILABLE = auto()


@dataclass
class Display:
    """What the screen shows beyond the visit. None of it is saved."""

    writing: bool = False
    tap: Tap | None = None
    alert: Alert | None = None
    for_staff: str | None = None
    """Set by the staff tag: what is wrong with this device, or an empty string."""
    prediction: PredictionState = PredictionState.DUE
    predicted: dict[int, float] = field(default_factory=dict)
    candidates: list[Suggestion] = field(default_factory=list)
    """Items that may take a place in the list if their predicted rating is good."""


def wants_predictions(context: AppContext, visit: Visit) -> bool:
    return bool(context.ratings and visit.preferences.ratings and visit.suggestions)


def screen_of(
    context: AppContext,
    visit: Visit,
    history: History,
    display: Display,
    *,
    taps: int,
    reader_is_missing: bool,
) -> Json:
    """The fields are those that the screens take as their state."""
    predicts = wants_predictions(context, visit)
    predicted = display.predicted if predicts else {}
    settings = msgspec.structs.asdict(visit.preferences)
    settings["same_room"] |= context.venue.settings.same_cluster
    settings["ratings"] &= context.ratings is not None
    return {
        "revision": next(revisions),
        "visit_id": visit.id,
        "taps": taps,
        "here": visit.here,
        **_outcome(visit.here, history, display),
        "next": [
            {**one._asdict(), "predicted": predicted.get(one.number)}
            for one in let_ratings_choose(visit.suggestions, display.candidates, predicted)
        ],
        "visit": [{"number": number, "status": history.status(number)} for number in history.items],
        "alert": display.alert,
        "trouble": "reader" if reader_is_missing else None if visit.preferences.nfc else "nfc",
        "settings": settings,
        "stars": dict(visit.stars),
        "prediction": display.prediction if predicts else None,
        "for_staff": display.for_staff,
    }


def _outcome(here: int | None, history: History, display: Display) -> Json:
    """Whether the tag at which the visitor stands has counted them."""
    if here is None or display.writing:
        return {"status": None if here is None else "writing"}
    tap, status = display.tap, history.status(here)
    retry = bool(tap and tap.pulled_away and here in history.uncounted)
    note = None
    if tap and status is Status.COUNTED and not tap.counted:
        note = "note.already_counted"
    elif tap and status is Status.NOT_COUNTED and not retry:
        note = "note.refused"
    return {"status": status, "retry": retry, "note": note}
