"""Who is there. Zenoh shows a dead partner only as one reply fewer, so replies are checked against a list."""

import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from federation.channel import NAME_CLASH, Channel, Replies
from federation.errors import InvalidError, StoreError
from federation.messages import Body, Fields
from federation.store import Store

ROLE = "hello"
SILENT = "no answer in time"
_T = TypeVar("_T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Member:
    revision: str
    """Changes whenever the ratings behind this member's sums do."""
    model: dict[str, str]
    """The revision of each member that its model was fitted on."""
    fitting: bool


class Roster:
    """Everyone who has ever answered is remembered in the store, and is missed until dropped from it."""

    def __init__(
        self, channel: Channel, store: Store, state: Callable[[], Body], dialled: Sequence[str]
    ) -> None:
        self._channel, self._store, self._state, self._dialled = channel, store, state, dialled
        self._known = store.partners() | {channel.agent.name}
        channel.play(ROLE, self._hello)

    def call(self, timeout_s: float) -> tuple[dict[str, Member], dict[str, str]]:
        """Who is present, and why each of the others is not."""
        replies = self._channel.ask(ROLE, {}, self._read, timeout_s)
        if newcomers := {*replies.answers, *replies.errors} - self._known:
            self._known = self._known | newcomers
            with suppress(StoreError):  # A full disk must not stop predictions.
                self._store.change_partners(add=newcomers)
        missing = absent(self._known, replies)
        if replies.namesake:
            missing[f"another {self._channel.agent.name}"] = NAME_CLASH
        elif len(self._known) == 1:  # A wrong address, channel or certificate looks just like this.
            missing |= dict.fromkeys(self._dialled, "no member has ever answered there")
        return replies.answers, missing

    def _hello(self, _: Fields) -> Body:
        low, high = self._store.scale
        return {"low": low, "high": high, "revision": self._store.setting("shared_revision"), **self._state()}

    def _read(self, body: Fields) -> Member:
        scale = body.number("low"), body.number("high")
        if scale != self._store.scale:
            raise InvalidError(
                "it rates from {:g} to {:g}, and we from {:g} to {:g}".format(*scale, *self._store.scale)
            )
        return Member(body.id("revision"), body.texts("model"), body.get("fitting", bool))


def absent(expected: Collection[str], replies: Replies[_T]) -> dict[str, str]:
    return {
        name: replies.errors.get(name, SILENT) for name in sorted(expected) if name not in replies.answers
    }


def log_changes(before: dict[str, str], missing: dict[str, str]) -> None:
    for name, reason in sorted(missing.items() - before.items()):
        _log.info("%s is missing: %s", name, reason)
    for name in sorted(before.keys() - missing.keys()):
        _log.info("%s is no longer missing", name)
