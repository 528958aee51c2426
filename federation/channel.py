"""Channels on Zenoh, in the place of the paper's LoudVoice.

An agent plays a role by answering on `tagtrail/CHANNEL/ROLE/AGENT`. Whoever does that belongs to the
implicit organisation: a request to the role has `*` for the agent, and ends when all have answered. Zenoh
shows a reply only to the one who asked, so both sides also publish a copy on `tagtrail/CHANNEL/overheard`,
which goes nowhere unless someone subscribes. Channel and agent names are hex, so that none is a wildcard.

Zenoh calls back on its network threads. Those callbacks only queue work, so that nothing here stalls a link.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from federation import messages
from federation.errors import FederationError, InvalidError, StoreError
from federation.limits import MAX_DEADLINE_S, checked_id
from federation.messages import Body, Fields
from federation.network import Network, zenoh

NAME_CLASH = "two members use this name"
_T = TypeVar("_T")
_BACKLOG = 64
_log = logging.getLogger(__name__)


@dataclass
class Replies(Generic[_T]):
    """What each agent answered, or why its answer is of no use. Silent agents are in neither."""

    answers: dict[str, _T] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    namesake: bool = False
    """Another agent answered under the asker's own name, and was ignored."""


@dataclass(frozen=True)
class Overheard:
    role: str
    kind: str
    """`request` or `reply`."""
    message: Fields


class Agent:
    """A named presence on a network, which can tune into any number of channels."""

    def __init__(self, name: str, network: Network, *, relay: bool = True) -> None:
        self.name = checked_id(name, "a member's name")
        self.instance = secrets.token_hex(8)  # Tells two agents of one name from one agent heard twice.
        self.session = network.open(relay=relay)
        self._senders = ThreadPoolExecutor(16, "federation-send")
        self._pools = [self._senders]

    def __enter__(self) -> "Agent":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(zenoh.ZError):  # Raised when a frozen partner does not acknowledge the close.
            self.session.close()  # type: ignore[no-untyped-call]
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)

    def tune(self, channel: str) -> "Channel":
        return Channel(self, channel)

    def sign(self, **content: object) -> bytes:
        return messages.encode({"from": self.name, "instance": self.instance, **content})

    def answer(self, key: str, respond: Callable[[zenoh.Query, Fields], None], workers: int) -> None:
        """Call `respond` for each well-formed request. Whatever goes wrong becomes an error reply."""
        pool, room = ThreadPoolExecutor(workers, "federation-answer"), threading.Semaphore(_BACKLOG)
        self._pools.append(pool)

        def work(query: zenoh.Query) -> None:
            with query, suppress(zenoh.ZError):
                try:
                    payload = query.payload or zenoh.ZBytes(b"")
                    messages.check_size(len(payload))
                    respond(query, messages.decode(payload.to_bytes()))
                except zenoh.ZError:
                    pass  # The session closed under us.
                except FederationError as error:
                    cause = StoreError if isinstance(error, StoreError) else type(error)
                    query.reply_err(self.sign(error=str(error), cause=cause.__name__))
                except Exception:
                    _log.exception("could not answer a request")
                    query.reply_err(self.sign(error="internal error; see that repository's log"))
                finally:
                    room.release()

        def accept(query: zenoh.Query) -> None:
            if room.acquire(blocking=False):
                with suppress(RuntimeError):  # The pool has shut down.
                    pool.submit(work, query)
            else:
                query.drop()  # type: ignore[no-untyped-call]  # Too busy: the asker sees us as missing.

        self.session.declare_queryable(key, zenoh.handlers.Callback(accept, indirect=False))

    def request(self, key: str, payload: bytes, timeout_s: float) -> Iterator[bytes]:
        """Replies as they arrive. The timeout holds even while a congested link blocks the sending."""
        deadline = time.monotonic() + timeout_s
        inbox: SimpleQueue[bytes | None] = SimpleQueue()

        def receive(reply: zenoh.Reply) -> None:
            inbox.put(reply.result.payload.to_bytes())

        def send() -> None:
            if time.monotonic() >= deadline:
                return
            try:
                self.session.get(
                    key,
                    zenoh.handlers.Callback(receive, lambda: inbox.put(None), indirect=False),
                    payload=payload,
                    target=zenoh.QueryTarget.ALL,
                    consolidation=zenoh.ConsolidationMode.NONE,
                    timeout=timeout_s,
                    express=True,
                )
            except zenoh.ZError:
                inbox.put(None)

        with suppress(Empty, RuntimeError):  # Out of time, or closed.
            self._senders.submit(send)
            while (reply := inbox.get(timeout=max(0, deadline - time.monotonic()))) is not None:
                yield reply


class Channel:
    """One agent's view of one channel."""

    def __init__(self, agent: Agent, name: str) -> None:
        self.agent = agent
        self.name = checked_id(name, "a channel's name")
        self.prefix = f"tagtrail/{name.encode().hex()}"

    def play(self, role: str, handler: Callable[[Fields], Body], workers: int = 1) -> None:
        """Join the organisation of `role`. With one worker, requests are handled in order of arrival."""
        key = self.key(role, self.agent.name)

        def respond(query: zenoh.Query, request: Fields) -> None:
            reply = self.agent.sign(body=handler(request.fields("body")))
            query.reply(key, reply, express=True)
            self._publish_for_listeners(role, "reply", reply)

        self.agent.answer(key, respond, workers)

    def send(self, role: str, body: Body, timeout_s: float, to: str | None = None) -> Iterator[Fields]:
        """Whole reply messages, from all who play `role` or only from the agent `to`."""
        timeout_s = min(max(timeout_s, 0.001), MAX_DEADLINE_S)
        request = self.agent.sign(body=body, timeout_s=timeout_s, via=[])
        self._publish_for_listeners(role, "request", request)
        for data in self.agent.request(self.key(role, to), request, timeout_s):
            try:
                reply = messages.decode(data)
                reply.id("from"), reply.id("instance")
            except InvalidError:
                continue  # Zenoh's own "Timeout", or bytes that name no sender.
            yield reply

    def ask(
        self,
        role: str,
        body: Body,
        read: Callable[[Fields], _T],
        timeout_s: float,
        *,
        to: str | None = None,
        among: Collection[str] | None = None,
    ) -> Replies[_T]:
        """Collect the bodies that `read` accepts. `among` names the only agents worth waiting for."""
        replies: Replies[_T] = Replies()
        instances: dict[str, str] = {}
        for reply in self.send(role, body, timeout_s, to):
            name, instance = reply.id("from"), reply.id("instance")
            if name == self.agent.name and instance != self.agent.instance:
                replies.namesake = True
                continue
            if among is not None and name not in among:
                continue
            if name not in instances:
                instances[name] = instance
                try:
                    if reply.has("error"):
                        raise InvalidError(reply.get("error", str)[:500])
                    replies.answers[name] = read(reply.fields("body"))
                except InvalidError as error:
                    replies.errors[name] = str(error)
            elif instances[name] != instance:
                replies.answers.pop(name, None)
                replies.errors[name] = NAME_CLASH
            if among is not None and len(instances) == len(among):
                break
        replies.answers = dict(sorted(replies.answers.items()))  # Sums must not depend on who was first.
        return replies

    def overhear(self, listener: Callable[[Overheard], None]) -> None:
        """Call `listener`, on a thread of its own, with the requests and replies of every agent."""

        def receive(sample: zenoh.Sample) -> None:
            role, kind = str(sample.key_expr).split("/")[-2:]
            with suppress(InvalidError):
                listener(Overheard(role, kind, messages.decode(sample.payload.to_bytes())))

        self.agent.session.declare_subscriber(f"{self.prefix}/overheard/*/*", receive)

    def key(self, role: str, agent: str | None = None) -> str:
        if not (role.isascii() and role.isalpha()):
            raise InvalidError(f"a role's name must be letters only, not '{role}'")
        return f"{self.prefix}/{role}/{'*' if agent is None else checked_id(agent, 'a name').encode().hex()}"

    def _publish_for_listeners(self, role: str, kind: str, message: bytes) -> None:
        # Publications are dropped on a congested link, so that a slow listener holds nobody up.
        with suppress(zenoh.ZError):
            key = f"{self.prefix}/overheard/{role}/{kind}"
            self.agent.session.put(key, message, priority=zenoh.Priority.BACKGROUND)
