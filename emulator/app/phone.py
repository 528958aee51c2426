"""One visitor's phone: their visit, their settings, and the screen that follows from both.

Every change happens under the guide's lock and ends by publishing a screen. Reading the screen takes no such
lock, so a list shows while its tag is still being written.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count
from threading import Condition
from typing import NamedTuple

from emulator.app.alerts import Alert, alert_for
from emulator.app.guide import Guide, Json
from reader.core.ranking.reasons import NO_COUNTS_YET
from reader.core.ranking.recommendation import Recommendation
from reader.history import IDLE_S, History
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError
from reader.tap import Tap
from tagformat.errors import TagtrailError, UnusableTagError

MOST_LISTED = 8
_CANDIDATES = 50
_WELL_RATED = "No counts yet, but ratings suggest that you will like it."
_GOOD_STARS = 3.5

# A page keeps the screen with the highest revision, so they must go on rising when the app is restarted.
revisions = count(time.time_ns() // 1000)


class Preferences(NamedTuple):
    top: int = 3
    same_room: bool = False
    surprise: bool = False
    ratings: bool = False
    nfc: bool = True


@dataclass
class _Visit:
    history: History = field(default_factory=History)
    here: int | None = None
    found: list[Recommendation] = field(default_factory=list)
    tap: Tap | None = None
    """None while the tag is being written."""
    taps: int = 0
    alert: Alert | None = None
    predicted: dict[str, float] = field(default_factory=dict)
    prediction: str = "due"
    """due, done or unavailable."""
    inside: Json | None = None


class Phone:
    _visit: _Visit
    _preferences: Preferences

    def __init__(
        self,
        guide: Guide,
        owner: str | None = None,
        *,
        idle_s: float = IDLE_S,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """`owner` is the name under which ratings are stored. Without one, the phone passes among strangers.

        The clock is the wall's, because a monotonic one may stand still while a device sleeps.
        """
        self._guide, self._owner, self._idle_s, self._clock = guide, owner, idle_s, clock
        self._published = Condition()
        self._trouble = ""
        self._used_at = clock()
        self._clear()
        self._publish()

    @property
    def is_idle(self) -> bool:
        return abs(self._clock() - self._used_at) >= self._idle_s

    def screen(self, after: int = 0, wait_s: float = 0) -> Json:
        """The latest screen. Waits at most `wait_s` for one whose revision is above `after`."""
        if self.is_idle:
            with self._changing():
                pass
        with self._published:
            self._published.wait_for(lambda: self._screen["revision"] > after, wait_s)
            return self._screen

    def tap(self, tag: Tag) -> Tap | None:
        """None if the tag could not be read. The screen then says why."""
        with self._changing() as visit:
            wanted = self._preferences

            def show(item: str, found: list[Recommendation]) -> None:
                visit.here, visit.tap, visit.alert = self._guide.number(item), None, None
                self._list(found)
                self._publish()

            visit.taps += 1
            reader = self._guide.reader(same_room=wanted.same_room)
            try:
                visit.tap = reader.tap(
                    tag, visit.history, wanted.top, surprise=wanted.surprise, on_ready=show
                )
            except (UnusableTagError, TagLostError, RefusedError, ReaderError) as error:
                visit.alert = alert_for(error)
                return None
            return visit.tap

    @property
    def nfc_is_on(self) -> bool:
        return self._preferences.nfc

    @contextmanager
    def undone_on_error(self) -> Iterator[None]:
        """Around a tap whose emulated tag may fail to be saved, and so would not have counted."""
        with self._changing() as visit:
            before = replace(visit, history=deepcopy(visit.history))
            try:
                yield
            except TagtrailError:
                self._visit = before
                raise

    def show_inside(self, inside: Json) -> None:
        with self._changing() as visit:
            visit.inside = inside

    def show_alert(self, alert: Alert | None) -> None:
        with self._changing() as visit:
            visit.alert = alert

    def show_trouble(self, message: str) -> None:
        """What is wrong with the real reader, or nothing."""
        with self._guide.lock:
            self._trouble = message
            self._publish()

    def choose(self, changes: Json) -> None:
        """Change some settings. Raises ValueError for any that make no sense."""
        with self._changing() as visit:
            if not changes.keys() <= set(Preferences._fields):
                raise ValueError(f"the settings are {', '.join(Preferences._fields)}")
            wanted = self._preferences._replace(**changes)
            if [*map(type, wanted)] != [*map(type, Preferences())] or not 1 <= wanted.top <= MOST_LISTED:
                raise ValueError(f"top is a number from 1 to {MOST_LISTED}, and the rest are true or false")
            if wanted.ratings and not self._guide.ratings:
                raise ValueError("this venue has no ratings repository")
            self._preferences = wanted
            if visit.here is not None:
                self._list(self._rank(wanted.top))

    def new_visit(self) -> None:
        with self._changing():
            self._end_visit()

    def forget(self) -> None:
        with self._changing():
            # An owner may have rated before the app was last restarted.
            if self._guide.ratings and (self._stars or self._owner):
                self._guide.ratings.forget(self._rater)
            self._clear()

    def rate(self, item: str, stars: int) -> None:
        with self._changing() as visit:
            seen = [self._guide.venue.catalogue.item(number).id for number in visit.history.items]
            if not (self._guide.ratings and self._preferences.ratings and item in seen):
                raise ValueError("only an item of this visit can be rated, with ratings switched on")
            self._guide.ratings.rate(self._rater, item, stars)
            self._stars[item] = stars
            visit.prediction = "due"

    def predict(self) -> None:
        """Add predicted ratings to the list, and let them choose wherever the tags had no counts."""
        service = self._guide.ratings
        with self._guide.lock:
            visit, found, stars = self._visit, self._visit.found, dict(self._stars)
            if not (service and self._preferences.ratings and found):
                return
            uncounted = list(filter(_has_no_counts, found))
            others = filter(_has_no_counts, self._rank(_CANDIDATES)) if uncounted else ()
            candidates = list({one.item: one for one in (*uncounted, *others)}.values())
        predicted = service.predict(stars, list({one.item: None for one in (*found, *candidates)}))
        with self._guide.lock:
            if self._visit is not visit or visit.found is not found or self._stars != stars:
                return
            visit.prediction = "unavailable" if predicted is None else "done"
            visit.predicted = predicted or {}
            best = iter(_best_rated(candidates, visit.predicted))
            visit.found = [next(best) if one in uncounted else one for one in found]
            self._publish()

    def _rank(self, top: int) -> list[Recommendation]:
        stops, wanted = self._visit.history.stops, self._preferences
        returned_to = [stop for stop in stops[:-1] if stop.item == self._visit.here]
        reader = self._guide.reader(same_room=wanted.same_room)
        return reader.recommend([*stops, *returned_to], top, surprise=wanted.surprise)

    def _list(self, found: list[Recommendation]) -> None:
        self._visit.found, self._visit.predicted, self._visit.prediction = found, {}, "due"

    def _end_visit(self) -> None:
        if self._owner:
            self._visit = _Visit()
        else:
            self._clear()

    def _clear(self) -> None:
        self._visit = _Visit()
        self._preferences = Preferences()
        self._stars: dict[str, int] = {}
        self._rater = self._owner or f"visitor-{secrets.token_hex(16)}"

    @contextmanager
    def _changing(self) -> Iterator[_Visit]:
        with self._guide.lock:
            if self.is_idle:
                self._end_visit()
            self._used_at = self._clock()
            try:
                yield self._visit
            finally:
                self._publish()

    def _publish(self) -> None:
        visit, card = self._visit, self._guide.card
        screen = {
            "revision": next(revisions),
            "taps": visit.taps,
            "here": None if visit.here is None else card(visit.here),
            "tap": visit.tap and visit.tap._replace(recommendations=[])._asdict(),
            "recommendations": [
                card(self._guide.number(one.item))
                | {"reason": one.reason, "predicted": visit.predicted.get(one.item)}
                for one in visit.found
            ],
            "visit": [
                card(number) | {"counted": number not in visit.history.uncounted}
                for number in visit.history.items
            ],
            "alert": visit.alert and visit.alert._asdict(),
            "trouble": self._trouble,
            "settings": self._preferences._asdict(),
            "stars": dict(self._stars),
            "prediction": visit.prediction if self._preferences.ratings and visit.found else None,
            "idle_s": self._idle_s,
            "inside": visit.inside,
        }
        with self._published:
            self._screen: Json = screen
            self._published.notify_all()


def _has_no_counts(found: Recommendation) -> bool:
    return found.reason.startswith((_WELL_RATED, NO_COUNTS_YET))


def _best_rated(candidates: list[Recommendation], predicted: dict[str, float]) -> list[Recommendation]:
    """Those that should please come first, best first. The rest keep their order."""
    pleasing = [one for one in candidates if predicted.get(one.item, 0) >= _GOOD_STARS]
    pleasing.sort(key=lambda one: -predicted[one.item])
    rest = [one for one in candidates if one not in pleasing]
    return [one._replace(reason=_WELL_RATED) for one in pleasing] + rest
