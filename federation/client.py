"""For an app or a kiosk: predictions, ratings and deletions at a running repository's desk.

    with Client("north.db") as client:
        answer = client.predict({"007": 5, "031": 2}, ["002", "044"], deadline_s=0.5)

Making a client touches nothing. Every call returns or raises a `FederationError` by its deadline, whatever
state the repository is in, and the next call reconnects. A client may be shared between threads.
"""

import atexit
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from federation.channel import Agent
from federation.errors import FederationError, InvalidError, StoreError, UnavailableError
from federation.limits import DEFAULT_SCHEME, MAX_PREDICTIONS, checked_deadline, checked_id
from federation.messages import Body, Fields
from federation.network import Network, check_address, is_address
from federation.store import Store

DESK_CHANNEL = "desk"
DEADLINE_S = 2.0
_CAUSES = {kind.__name__: kind for kind in (InvalidError, StoreError)}
Who = str | Mapping[str, float]
"""The id of a stored user, or a visitor's ratings by item, which the repository does not keep."""


@dataclass(frozen=True, slots=True)
class Prediction:
    item: str
    rating: float
    basis: str
    """`personal`, or a fallback: `item-average` for someone with no usable rating, and `unknown-item` for an
    item with too few raters. The paper's schemes fall back on `user-average` and `mid-scale`."""


@dataclass(frozen=True)
class Answer:
    predictions: list[Prediction]
    missing: dict[str, str]
    """The repositories that did not take part, each with the reason."""
    stale: bool
    """Some ratings have changed, and the model is being fitted again."""
    unknown_users: list[str]
    """The ids asked about that have no rating in this repository."""

    @property
    def partial(self) -> bool:
        return bool(self.missing)


@dataclass(frozen=True)
class _Link:
    agent: Agent
    desk: str | None


class Client:
    def __init__(self, repository: str | PathLike[str], certificates: Path | None = None) -> None:
        """`repository` is the path of a store served on this machine, or a desk's `HOST:PORT`."""
        self._target, self._certificates = repository, certificates
        self._address = None
        if isinstance(repository, str) and is_address(repository):
            check_address(repository, certificates)
            self._address = repository
        self._lock = threading.Lock()
        self._link: Future[_Link] | None = None

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def predict(
        self,
        who: Who,
        items: Sequence[str],
        *,
        deadline_s: float = DEADLINE_S,
        scheme: str = DEFAULT_SCHEME,
        fresh: bool = False,
    ) -> Answer:
        """One prediction for each item, in order. `fresh` spends the deadline on waiting for a refit."""
        if isinstance(items, str):
            raise InvalidError("items must be a list of ids, not one id")
        asked = {**_identify(who), "items": list(items), "rows": np.zeros(len(items), np.int32)}
        return self._predict(asked, deadline_s, scheme, fresh)

    def top(
        self,
        who: Who,
        count: int = 10,
        *,
        deadline_s: float = DEADLINE_S,
        scheme: str = DEFAULT_SCHEME,
        fresh: bool = False,
    ) -> Answer:
        """The best items that `who` has not rated, among those with enough raters."""
        return self._predict({**_identify(who), "top": count}, deadline_s, scheme, fresh)

    def predict_pairs(
        self,
        pairs: Sequence[tuple[str, str]],
        *,
        deadline_s: float = DEADLINE_S,
        scheme: str = DEFAULT_SCHEME,
        fresh: bool = False,
    ) -> Answer:
        """One prediction for each stored user and item, in order."""
        users: dict[str, int] = {}
        rows = np.array([users.setdefault(user, len(users)) for user, _ in pairs], np.int32)
        asked = {"users": list(users), "items": [item for _, item in pairs], "rows": rows}
        return self._predict(asked, deadline_s, scheme, fresh)

    def rate(self, user: str, item: str, rating: float, *, deadline_s: float = DEADLINE_S) -> None:
        """Returns once the rating is on disk. It replaces any earlier one by that user of that item."""
        self._call("write", {"user": user, "item": item, "rating": rating}, deadline_s)

    def forget(self, user: str, *, deadline_s: float = 30.0) -> int:
        """Erase all of a user's ratings, and return how many there were. This rewrites the store's file."""
        return int(self._call("write", {"user": user, "forget": True}, deadline_s).number("ratings"))

    def roll_call(self, *, deadline_s: float = DEADLINE_S) -> dict[str, str]:
        """The known partners that do not answer now, each with the reason."""
        return self._call("roll", {}, deadline_s).texts("missing")

    def scale(self, *, deadline_s: float = DEADLINE_S) -> tuple[float, float]:
        """The lowest and the highest rating that the repository takes."""
        reply = self._call("scale", {}, deadline_s)
        return reply.number("low"), reply.number("high")

    def close(self) -> None:
        if link := self._link:
            link.exception()  # Wait for a connection that is still being made, so that it is closed too.
            self._drop(link, wait=True)

    def _predict(self, asked: Body, deadline_s: float, scheme: str, fresh: bool) -> Answer:
        reply = self._call("predict", {**asked, "scheme": scheme, "fresh": fresh}, deadline_s)
        items = reply.ids("items", MAX_PREDICTIONS, distinct=False)
        ratings = reply.array("ratings", len(items)).tolist()
        return Answer(
            list(map(Prediction, items, ratings, reply.get("basis", list))),
            reply.texts("missing"),
            reply.get("stale", bool),
            [user for user in reply.get("unknown_users", list) if user],
        )

    def _call(self, role: str, body: Body, deadline_s: float) -> Fields:
        deadline = time.monotonic() + checked_deadline(deadline_s)
        # A link that predates a restart of the repository fails at once, and is worth one more try.
        for _ in range(2):
            pending = self._connect()
            try:
                link = pending.result(max(0, deadline - time.monotonic()))
            except TimeoutError:
                break
            except FederationError:
                self._drop(pending)
                raise
            left_s = max(0, deadline - time.monotonic())
            channel = link.agent.tune(DESK_CHANNEL)
            for reply in channel.send(role, {**body, "deadline_s": left_s}, left_s, link.desk):
                if reply.has("error"):
                    failure = _CAUSES.get(str(reply.content.get("cause")), FederationError)
                    raise failure(reply.get("error", str))
                return reply.fields("body")
            # After a mere timeout the link stays, for other threads' sake. Zenoh ends a dead one itself.
            if time.monotonic() >= deadline - 0.01:
                break
            self._drop(pending)
        raise UnavailableError(f"the repository at {self._target} did not answer within {deadline_s:g} s")

    def _connect(self) -> "Future[_Link]":
        """Connects on another thread, because Zenoh waits out its own timeout on a frozen listener."""

        def run(link: Future[_Link]) -> None:
            try:
                link.set_result(self._open())
            except Exception as error:
                link.set_exception(error)

        with self._lock:
            if self._link is None or (self._link.done() and self._link.exception()):
                self._link = Future()
                threading.Thread(target=run, args=(self._link,)).start()
                atexit.unregister(self.close)
                atexit.register(self.close)
            return self._link

    def _open(self) -> _Link:
        address, desk = self._address, None
        down = f"no repository is running at {self._target}. Start it with `tagtrail federation serve`."
        if address is None:
            try:
                store = Store(Path(self._target))
            except StoreError as error:
                raise UnavailableError(str(error)) from error
            # The desk is addressed by name, in case another repository has since taken its port.
            address, desk = store.setting("desk"), store.setting("desk_agent")
            if address is None:
                raise UnavailableError(down)
        try:
            network = Network(connect=(address,), certificates=self._certificates)
        except InvalidError as error:  # The call itself is not at fault, and can be repeated.
            raise UnavailableError(str(error)) from error
        try:
            return _Link(Agent("client", network, relay=False), desk)
        except UnavailableError as error:
            if not self._certificates:
                raise UnavailableError(down) from error
            from federation.certificates import date_problem  # Slow to import, and seldom needed.

            unsure = f"{down} If it is running, check the certificates."
            raise UnavailableError(date_problem(self._certificates) or unsure) from error

    def _drop(self, link: "Future[_Link]", *, wait: bool = False) -> None:
        with self._lock:
            if self._link is not link:
                return
            self._link = None
            atexit.unregister(self.close)
        if link.exception() is None:
            if wait:
                link.result().agent.close()
            else:
                threading.Thread(target=link.result().agent.close).start()


def _identify(who: Who) -> Body:
    if isinstance(who, Mapping):
        return {"ratings": dict(who)}
    return {"users": [checked_id(who, "a user's id")]}
