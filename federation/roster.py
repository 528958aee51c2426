"""Who is there. Zenoh shows a dead partner only as one reply fewer, so replies are checked against a list."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from federation.channel import Channel, Replies
from federation.errors import InvalidError, StoreError
from federation.messages import Body, Fields
from federation.store import Store

ROLE = "hello"
SILENT = "no answer in time"
_T = TypeVar("_T")


@dataclass(frozen=True)
class Member:
    revision: str
    """Changes whenever the ratings behind this member's sums do."""
    model: dict[str, str]
    """The revision of each member that its model was fitted on."""
    fitting: bool


class Roster:
    """Everyone who has ever answered is remembered in the store, and is missed until dropped from it."""

    def __init__(self, channel: Channel, store: Store, state: Callable[[], Body]) -> None:
        self._channel, self._store, self._state = channel, store, state
        self._known = store.partners() | {channel.agent.name}
        channel.play(ROLE, self._hello)

    def call(self, timeout_s: float) -> tuple[dict[str, Member], dict[str, str]]:
        """Who is present, and why each of the others is not."""
        replies = self._channel.ask(ROLE, {}, self._read, timeout_s)
        if newcomers := {*replies.answers, *replies.errors} - self._known:
            self._known = self._known | newcomers
            with suppress(StoreError):  # A full disk must not stop predictions.
                self._store.change_partners(add=newcomers)
        return replies.answers, absent(self._known, replies)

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
