"""One visitor: how their taps and choices change their visit, and when it ends.

Every change happens under the context's lock, and ends by saving the visit and publishing a screen. Reading
the screen takes no such lock, so a list shows while its tag is still being written.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from enum import StrEnum, auto
from threading import Condition

import msgspec

from reader.app.alerts import Alert, alert_for
from reader.app.context import AppContext
from reader.app.screen import Display, PredictionState, screen_of, wants_predictions
from reader.app.server import BadRequestError, Json
from reader.app.staff_tag import is_staff_tag
from reader.app.visit import Preferences, Suggestion, Visit, VisitFile, this_boot
from reader.core.ranking.recommendation import Recommendation
from reader.core.stop import Stop
from reader.history import History
from reader.links.tag import ReaderError, RefusedError, Tag, TagLostError
from reader.storage.visit_files import IDLE_S
from reader.tap import Reader, Tap
from tagformat.errors import TagtrailError, UnusableTagError
from tagformat.head import Head
from tagformat.layout import Shape

_CANDIDATES_FOR_RATINGS = 50
_ERASURE_WAIT_S = 1.5
_LONGEST_WAIT_FOR_READER_S = 3600.0
_NO_COUNTS = Head(Shape(1, 2, False))


class Forgotten(StrEnum):
    """What "Forget me" achieved. The screens have a notice of each name."""

    FORGOTTEN = auto()
    FORGOTTEN_WITH_RATINGS = auto()
    FORGOTTEN_RATINGS_WAIT = auto()
    FORGOTTEN_RATINGS_STAY = auto()
    FORGOTTEN_THIS_VISIT = auto()


class _SavingHistory(History):
    def __init__(self, save: Callable[[], None]) -> None:
        super().__init__()
        self._save = save

    def save(self) -> None:
        self._save()


class Visitor:
    _visit: Visit
    _display: Display
    _history: History

    def __init__(
        self,
        context: AppContext,
        name: str,
        *,
        shared: bool = False,
        idle_s: float = IDLE_S,
        clock: Callable[[], float] = time.time,
    ) -> None:
        """Carries on the visit that was saved under `name`, if it has not ended.

        A `shared` device has a new person at each visit, so nothing outlasts one. Otherwise the name is one
        person's, whose ratings can be erased at any time. It uses the wall clock, because a monotonic one
        may stand still while a device sleeps.
        """
        self._context, self._name, self._shared = context, name, shared
        self._idle_s, self._clock = idle_s, clock
        self._file = VisitFile(context.folder, name, idle_s) if context.folder else None
        self._published = Condition()
        self._used_at: float | None = None
        self._watched_at, self._taps = clock(), 0
        self._reader_missing_since: float | None = None
        self._holding_back = self._saving_failed = False
        self._begin(self._blank_visit())
        self._resume()
        self._publish()

    @property
    def is_abandoned(self) -> bool:
        """Whether there is no visit, and no page has asked for the screen for as long as one would last."""
        return self._used_at is None and abs(self._clock() - self._watched_at) >= self._idle_s

    @property
    def nfc_is_on(self) -> bool:
        return self._visit.preferences.nfc

    def screen(self, seen: int = 0, wait_s: float = 0) -> Json:
        """The latest screen. Waits at most `wait_s` for one with another revision than `seen`."""
        self._watched_at = self._clock()
        self.end_if_idle()
        with self._published:
            self._published.wait_for(lambda: self._screen["revision"] != seen, wait_s)
            return self._screen

    def tap(self, tag: Tag) -> Tap | None:
        """None for the staff tag, which ends the visit, and for a tag that gives an alert."""

        def show_list(item: str, found: list[Recommendation]) -> None:
            self._visit.here = self._number(item)
            self._visit.suggestions = self._suggestions(found)
            self._display = Display(writing=True)
            self._publish()

        with self._changing():
            self._taps += 1
            wanted, before = self._visit.preferences, (self._visit.here, self._visit.suggestions)
            try:
                tap = self._context.reader.tap(
                    tag, self._history, wanted.top,
                    surprise=wanted.surprise, same_cluster=wanted.same_room, on_ready=show_list,
                )  # fmt: skip
            except (UnusableTagError, TagLostError, RefusedError, ReaderError) as error:
                # Damage can come to light after the list is up.
                self._visit.here, self._visit.suggestions = before
                self._display.writing, self._display.alert = False, alert_for(error)
                try:
                    if self._display.alert is Alert.FOREIGN and is_staff_tag(tag):
                        self._end_or_warn(for_staff=self._context.ratings_problem or "")
                except TagtrailError as later_error:
                    self._display.alert = alert_for(later_error)
                return None
            self._display.writing, self._display.tap = False, tap
            return tap

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Around a tap whose emulated tag may fail to be stored, and so would not have counted."""
        with self._changing():
            visit, display, history = deepcopy(self._visit), deepcopy(self._display), self._history.encode()
            self._holding_back = True
            try:
                yield
            except (TagtrailError, OSError):
                self._visit, self._display = visit, display
                self._history.restore(history)
                raise
            finally:
                self._holding_back = False

    def note_use(self) -> None:
        """The visitor touched the screen, which puts off the end of the visit."""
        with self._context.lock:
            self.end_if_idle()
            self._mark_use(self._clock())

    def show_alert(self, alert: Alert | None) -> None:
        with self._changing():
            self._taps += alert is not None
            self._display.alert = alert

    def show_reader_missing(self, missing: bool) -> None:
        """Nobody can tap while the reader is missing, so that time does not count as idle, up to an hour."""
        with self._context.lock:
            self.end_if_idle()
            self._reader_missing_since = (self._reader_missing_since or self._clock()) if missing else None
            # A tap that the reader cut short must not be blamed on its tag.
            self._display.tap = None
            self._publish()

    def change_reader(self, reader: Reader) -> None:
        """Carry on the visit with a new pack's venue."""
        with self._context.lock:
            self._context.reader = reader
            self._renew_list()
            self._publish()
            self._save()

    def list_for(self, number: int) -> list[Suggestion]:
        """The list that a tap of this item would give, as far as the snapshot knows. It changes nothing."""
        with self._context.lock:
            if number >= len(self._context.venue.catalogue):
                raise BadRequestError("This device's catalogue lacks that item.")
            snapshot = self._context.reader.snapshot
            row = snapshot.totals.rows.get(number) if snapshot else None
            stop = Stop(number, row.head if row else _NO_COUNTS)
            return self._recommend([*self._history.stops, stop], self._visit.preferences.top)

    def choose(self, changes: Json) -> None:
        """Change some preferences. The list changes no more than they call for."""
        with self._changing():
            visit, old = self._visit, self._visit.preferences
            try:
                new = msgspec.convert(msgspec.structs.asdict(old) | changes, Preferences)
            except msgspec.ValidationError as error:
                raise BadRequestError(str(error)) from error
            if changes.get("ratings") and not self._context.ratings:
                raise BadRequestError("This venue has no ratings repository.")
            visit.preferences = new
            if (new.same_room, new.surprise) != (old.same_room, old.surprise):
                visit.suggestions = self._rank(new.top)
            elif new.top != old.top:
                listed = {one.number for one in visit.suggestions}
                more = [one for one in self._rank(new.top) if one.number not in listed]
                visit.suggestions = [*visit.suggestions, *more][: new.top]
            self._display.prediction = PredictionState.DUE

    def rate(self, number: int, stars: int) -> None:
        ratings, catalogue = self._context.ratings, self._context.venue.catalogue
        with self._changing():
            if not (ratings and self._visit.preferences.ratings and number in self._history.items):
                raise BadRequestError("Only an item of this visit can be rated, with ratings switched on.")
            if number >= len(catalogue):
                raise BadRequestError("This device's catalogue lacks that item, so it cannot be rated.")
            # The rater's name goes to disk first, so that no rating is stored which a restart would orphan.
            self._save()
            ratings.rate(self._visit.rater, catalogue.items[number].id, stars)
            self._visit.stars[number] = stars
            self._display.prediction = PredictionState.DUE

    def predict(self) -> None:
        """Ask the repository how the visitor will like what is listed. Taps go on meanwhile."""
        ratings, item = self._context.ratings, self._context.venue.catalogue.item
        with self._context.lock:
            suggestions, stars = self._visit.suggestions, dict(self._visit.stars)
            if not (ratings and wants_predictions(self._context, self._visit)):
                return
            has_room = any(one.why.from_catalogue for one in suggestions)
            ranked = self._rank(_CANDIDATES_FOR_RATINGS) if has_room else []
            candidates = [one for one in ranked if one.why.from_catalogue]
        numbers = {item(one.number).id: one.number for one in (*suggestions, *candidates)}
        answer = ratings.predict({item(number).id: given for number, given in stars.items()}, list(numbers))
        with self._context.lock:
            if self._visit.suggestions is suggestions and self._visit.stars == stars:
                display = self._display
                display.prediction = PredictionState.UNAVAILABLE if answer is None else PredictionState.DONE
                display.predicted = {numbers[name]: rating for name, rating in (answer or {}).items()}
                display.candidates = candidates
                self._publish()

    def end_visit(self) -> None:
        with self._context.lock:
            visit = self._blank_visit()
            if not self._shared:
                visit.preferences = msgspec.structs.replace(self._visit.preferences, language="", tour="")
                visit.stars = self._visit.stars
            self._end(visit)
            if not self._shared and (visit.stars or visit.preferences != Preferences()):
                self._used_at = self._clock()
                self._save()

    def end_if_idle(self) -> None:
        if self._reader_missing_since is not None:
            self._wait_for_reader()
        if self._is_idle:
            with self._context.lock:
                if self._is_idle:
                    self._end_or_warn()

    def forget(self) -> Forgotten:
        """End the visit, and erase the preferences and whatever ratings can still be told to be theirs."""
        ratings = self._context.ratings
        with self._context.lock:
            self.end_if_idle()
            rater, has_rated = self._visit.rater, bool(self._visit.stars)
            # One person's name may also hold the ratings of earlier visits.
            if ratings and (has_rated or not self._shared):
                ratings.forget(rater)
            self._end(self._blank_visit())
        if not ratings:
            return Forgotten.FORGOTTEN_RATINGS_STAY if has_rated else Forgotten.FORGOTTEN
        if self._shared and not has_rated:
            return Forgotten.FORGOTTEN_THIS_VISIT
        erased = ratings.is_erased(rater, _ERASURE_WAIT_S)
        return Forgotten.FORGOTTEN_WITH_RATINGS if erased else Forgotten.FORGOTTEN_RATINGS_WAIT

    def _wait_for_reader(self) -> None:
        with self._context.lock:
            since, now = self._reader_missing_since, self._clock()
            if since is None or self._used_at is None:
                return
            if abs(now - since) < _LONGEST_WAIT_FOR_READER_S:
                self._mark_use(now)
            elif self._history.stops:
                self._end_or_warn()

    def _mark_use(self, now: float) -> None:
        self._used_at = now
        if self._file:
            self._file.note_use(now)

    @property
    def _is_idle(self) -> bool:
        # A clock that has jumped back also ends the visit.
        used_at = self._used_at
        return used_at is not None and abs(self._clock() - used_at) >= self._idle_s

    def _blank_visit(self) -> Visit:
        return Visit() if self._shared else Visit(rater=f"visitor-{self._name}")

    def _begin(self, visit: Visit) -> None:
        self._visit, self._display, self._history = visit, Display(), _SavingHistory(self._save)

    def _end(self, next_visit: Visit, for_staff: str | None = None) -> None:
        self._begin(next_visit)
        self._used_at, self._display.for_staff = None, for_staff
        self._publish()
        if self._file:
            self._file.erase()

    def _end_or_warn(self, for_staff: str | None = None) -> None:
        """For an end that the visitor did not ask for: a file that can't be erased must stop no tap."""
        try:
            self._end(self._blank_visit(), for_staff)
        except OSError as error:
            self._context.warn(f"A visit that has ended could not be erased: {error}")

    def _resume(self) -> None:
        if not (self._file and (saved := self._file.load())):
            return
        self._visit, self._used_at = saved
        # A device without a battery for its clock can't tell for how long it was switched off.
        may_be_stale = self._shared and self._visit.boot != this_boot()
        with suppress(TagtrailError):
            if not (self._is_idle or may_be_stale):
                self._history.restore(self._visit.history)
                # The catalogue may have changed while the app was not running.
                if not {one.number for one in self._visit.suggestions} <= {
                    *self._context.venue.catalogue.on_show
                }:
                    self._renew_list()
                return
        self._end_or_warn()

    def _renew_list(self) -> None:
        self._visit.suggestions = self._rank(self._visit.preferences.top)
        self._display = Display()

    def _number(self, item_id: str) -> int:
        """Also for an item that a tag knows and this catalogue does not, whose id is `#` and its number."""
        numbers = self._context.venue.catalogue.numbers
        return numbers[item_id] if item_id in numbers else int(item_id.removeprefix("#"))

    def _suggestions(self, found: list[Recommendation]) -> list[Suggestion]:
        return [Suggestion(self._number(one.item), one.why, one.keyword) for one in found]

    def _rank(self, top: int) -> list[Suggestion]:
        stops = self._history.stops
        if self._visit.here is None:
            return []
        returned_to = [stop for stop in stops[:-1] if stop.item == self._visit.here]
        return self._recommend([*stops, *returned_to], top)

    def _recommend(self, stops: list[Stop], top: int) -> list[Suggestion]:
        wanted = self._visit.preferences
        found = self._context.reader.recommend(
            stops, top, surprise=wanted.surprise, same_cluster=wanted.same_room
        )
        return self._suggestions(found)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._context.lock:
            self.end_if_idle()
            self._used_at = self._clock()
            try:
                yield
            finally:
                self._publish()
                self._save()

    def _save(self) -> None:
        """A disk that is full or read-only costs the visit its file, and stops no tap."""
        if not self._file or self._used_at is None or self._holding_back or self._context.in_sandbox:
            return
        self._visit.history = self._history.encode()
        try:
            self._file.save(self._visit, self._used_at)
        except OSError as error:
            if not self._saving_failed:
                self._context.warn(f"Visits will not outlast a restart: {error}")
            self._saving_failed = True

    def _publish(self) -> None:
        if self._holding_back:
            return
        screen = screen_of(
            self._context, self._visit, self._history, self._display,
            taps=self._taps, reader_is_missing=bool(self._reader_missing_since),
        )  # fmt: skip
        with self._published:
            self._screen: Json = screen
            self._published.notify_all()
