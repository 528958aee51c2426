"""The default scheme: keeps one factor model, fitted on every member's sums, current in each repository.

A background thread asks once a second who is there. When the model no longer matches the members' revisions,
the first member by name coordinates a new fit and the others copy the result. A prediction therefore needs
no partner, and neither a visitor's ratings nor the items that they ask about leave the venue.
"""

import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from federation.channel import Channel
from federation.errors import FederationError, InvalidError
from federation.factor_messages import read_counts, read_model, read_round_sums
from federation.factors import Counts, Fit, Model
from federation.limits import MAX_ITEMS
from federation.messages import Body, Fields
from federation.ratings_cache import RatingsCache
from federation.roster import Member, Roster, absent, log_changes
from federation.store import Store

_IDLE_S, _BUSY_S = 1.0, 0.2
_ROLL_CALL_S = 2.0
_TURN_S = 3.0  # How long the first member by name may take to start a fit, before another does.
_RETRY_S = 3.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitted:
    model: Model
    revisions: dict[str, str] = field(default_factory=dict)
    """Whose sums are in the model. Empty before the first fit, when it holds this venue's averages."""

    def covers(self, members: Mapping[str, Member]) -> bool:
        return _covers(self.revisions, members)


class ModelUpdater:
    def __init__(self, channel: Channel, store: Store, patience_s: float) -> None:
        self._channel, self._store, self._patience_s = channel, store, patience_s
        self._shared = RatingsCache(store, "shared_revision", store.shared)
        self._fitting = self._closing = False
        self._wake, self._refitted = threading.Event(), threading.Condition()
        self._thread: threading.Thread | None = None
        self.fitted = Fitted(Fit([Counts.of(self._shared.current()[1])], store.scale).averages)
        channel.play("counts", self._counts)
        channel.play("evidence", self._round_sums)
        channel.play("model", self._model)

    def state(self) -> Body:
        return {"model": self.fitted.revisions, "fitting": self._fitting}

    def start(self, roster: Roster, grace_s: float) -> None:
        """The first fit waits up to `grace_s` for known partners, who may be starting too."""
        self._thread = threading.Thread(target=self._keep_current, args=(roster, grace_s), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._closing = True
        self._wake.set()
        with self._refitted:
            self._refitted.notify_all()

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def wait_for(self, members: Mapping[str, Member], timeout_s: float) -> None:
        with self._refitted:
            if not self.fitted.covers(members):
                self._wake.set()
                self._refitted.wait_for(lambda: self._closing or self.fitted.covers(members), timeout_s)

    def _counts(self, _: Fields) -> Body:
        revision, shared = self._shared.current()
        return {"revision": revision, **vars(Counts.of(shared))}

    def _round_sums(self, request: Fields) -> Body:
        return vars(read_model(request).round_sums(self._shared.current()[1]))

    def _model(self, _: Fields) -> Body:
        fitted = self.fitted
        return {"revisions": fitted.revisions, **vars(fitted.model)}

    def _keep_current(self, roster: Roster, grace_s: float) -> None:
        grace_ends = time.monotonic() + grace_s
        my_turn, not_before = time.monotonic() + _TURN_S, 0.0
        logged: dict[str, str] = {}
        while not self._closing:
            self._wake.clear()
            members, missing = roster.call(_ROLL_CALL_S)
            now = time.monotonic()
            if now >= grace_ends and not self._closing:
                log_changes(logged, missing)
                logged = missing
            current = self.fitted.covers(members)
            # Start no fit while another member runs one, or while known partners may still be starting.
            hold_back = any(member.fitting for member in members.values()) or (missing and now < grace_ends)
            if current or hold_back:
                my_turn = now + _TURN_S
            if not current and now >= not_before:
                may_fit = not hold_back and (now >= my_turn or min(members) == self._channel.agent.name)
                if not self._refresh(members, may_fit):
                    not_before = time.monotonic() + _RETRY_S
            self._wake.wait(_IDLE_S if current else _BUSY_S)

    def _refresh(self, members: Mapping[str, Member], may_fit: bool) -> bool:
        """Copy a current model, or else fit one. Returns False after a failure, so that retries pause."""
        holders = [name for name, member in members.items() if _covers(member.model, members)]
        try:
            fitted = next(filter(None, map(self._copy, holders)), None)
            if fitted is None and may_fit:
                self._fitting = True
                fitted = self._fit(set(members))
            if fitted is None:
                return not (may_fit or holders)
            with self._refitted:
                self.fitted = fitted
                self._refitted.notify_all()
            _log.info("model of %d items from %s", len(fitted.model.items), ", ".join(fitted.revisions))
            return members.keys() <= fitted.revisions.keys()
        except (FederationError, ArithmeticError, ValueError) as error:
            _log.warning("could not fit a model: %s", error)
            return False
        finally:
            self._fitting = False

    def _copy(self, holder: str) -> Fitted | None:
        def read(body: Fields) -> Fitted:
            return Fitted(read_model(body), body.texts("revisions"))

        replies = self._channel.ask("model", {}, read, self._patience_s, to=holder, among=[holder])
        return replies.answers.get(holder)

    def _fit(self, members: set[str]) -> Fitted | None:
        """Starts again without anyone who drops out, since their counts would no longer match the sums."""

        def read(body: Fields) -> tuple[str, Counts]:
            return body.id("revision"), read_counts(body)

        while members and not self._closing:
            opening = self._channel.ask("counts", {}, read, self._patience_s, among=members)
            dropped = absent(members, opening)
            if not dropped:
                fit = Fit([counts for _, counts in opening.answers.values()], self._store.scale)
                if len(fit.model.items) > MAX_ITEMS:
                    raise InvalidError(f"the members share more than the limit of {MAX_ITEMS:,} items")
                dropped = self._run_rounds(fit, members)
                if not dropped:
                    return Fitted(fit.model, {name: opened[0] for name, opened in opening.answers.items()})
            level = logging.DEBUG if self._closing else logging.WARNING
            for name, reason in dropped.items():
                _log.log(level, "fitting without %s: %s", name, reason)
            members = members - dropped.keys()
        return None

    def _run_rounds(self, fit: Fit, members: set[str]) -> dict[str, str]:
        """Returns who dropped out, if anyone did."""
        read = partial(read_round_sums, items=len(fit.model.items))
        while not fit.done:
            replies = self._channel.ask("evidence", vars(fit.model), read, self._patience_s, among=members)
            if dropped := absent(members, replies):
                return dropped
            fit.step(list(replies.answers.values()))
        return {}


def _covers(revisions: Mapping[str, str], members: Mapping[str, Member]) -> bool:
    """Whether a model that was fitted on these revisions has the latest sums of all of `members`."""
    return all(revisions.get(name) == member.revision for name, member in members.items())
