"""The paper's mediator: carries requests from each of two channels to the other, and the replies back."""

from contextlib import suppress

from federation import messages
from federation.channel import Channel
from federation.errors import InvalidError
from federation.limits import MAX_DEADLINE_S
from federation.messages import Fields
from federation.network import zenoh

_MAX_HOPS = 8
_WORKERS = 32  # Each request in flight holds one until its replies are in.


def mediate(one: Channel, other: Channel) -> None:
    """Mediators may form loops or double each other: no request returns to a channel that it has crossed."""
    if one.name == other.name:
        raise InvalidError(f"a mediator needs two different channels, and both are '{one.name}'")
    _carry(one, other)
    _carry(other, one)


def _carry(source: Channel, target: Channel) -> None:
    def respond(query: zenoh.Query, request: Fields) -> None:
        crossed = request.ids("via", _MAX_HOPS)
        if target.name in crossed or len(crossed) == _MAX_HOPS:
            return
        addressee = "/".join(str(query.key_expr).split("/")[-2:])
        onward = messages.encode({**request.content, "via": [*crossed, source.name]})
        timeout_s = request.number("timeout_s", 0, MAX_DEADLINE_S)
        for reply in target.agent.request(f"{target.prefix}/{addressee}", onward, timeout_s):
            with suppress(InvalidError):
                if messages.decode(reply).has("error"):
                    query.reply_err(reply)
                else:
                    query.reply(query.key_expr, reply, express=True)

    source.agent.answer(f"{source.prefix}/*/*", respond, _WORKERS)
