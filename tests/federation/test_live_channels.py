import cbor2
import pytest

from federation import messages
from federation.channel import Agent
from federation.errors import InvalidError
from federation.limits import MAX_MESSAGE_BYTES
from federation.mediator import mediate
from federation.network import Network, free_address


@pytest.fixture
def join(stack):
    """Agents in a chain, each linked only to the one before. Each greets on its channel, if it has one."""
    addresses = []

    def start(name, channel=None):
        addresses.append(free_address())
        agent = stack.enter_context(Agent(name, Network((addresses[-1],), tuple(addresses[-2:-1]))))
        if channel:
            agent.tune(channel).play("greeter", lambda request: {"text": f"{request.id('text')} from {name}"})
        return agent

    return start


def greet(channel, **how):
    return channel.ask("greeter", {"text": "hello"}, lambda body: body.id("text"), 20, **how)


def test_a_request_reaches_a_role_or_one_agent_on_its_channel(join, eventually):
    names = ["a/b", "*", "Zürich $*?#"]
    join("elsewhere", "other")
    for name in names:
        join(name, "**")
    channel = join("asker").tune("**")
    eventually(lambda: len(greet(channel).answers) >= 3)
    assert greet(channel).answers == {name: f"hello from {name}" for name in names}
    assert greet(channel, to="*").answers == {"*": "hello from *"}
    assert channel.ask("nobody", {}, repr, 20).answers == {}


def test_a_member_overhears_requests_and_replies_between_others(join, eventually):
    heard = set()
    join("answerer", "c")
    channel = join("asker").tune("c")
    join("listener").tune("c").overhear(
        lambda said: heard.add(
            (said.role, said.kind, said.message.id("from"), said.message.fields("body").id("text"))
        )
    )
    eventually(lambda: greet(channel, to="answerer") and len(heard) == 2)
    assert heard == {
        ("greeter", "request", "asker", "hello"),
        ("greeter", "reply", "answerer", "hello from answerer"),
    }


def test_mediators_carry_requests_between_channels_even_in_a_loop(join, eventually):
    north, south = join("north", "A"), join("south", "B")
    eventually(lambda: greet(north.tune("B")).answers)
    assert list(greet(north.tune("A")).answers) == ["north"]
    mediate(north.tune("A"), north.tune("between"))
    mediate(south.tune("B"), south.tune("between"))
    eventually(lambda: len(greet(north.tune("A")).answers) == len(greet(south.tune("B")).answers) == 2)
    mediate(north.tune("A"), north.tune("B"))
    assert list(greet(north.tune("A")).answers) == ["north", "south"]
    assert list(greet(north.tune("A"), to="south").answers) == ["south"]
    assert "'text' must be text" in north.tune("A").ask("greeter", {}, repr, 20).errors["south"]


def test_two_agents_of_one_name_are_reported(join, eventually):
    join("twin", "c"), join("twin", "c")
    channel = join("asker").tune("c")
    assert eventually(lambda: greet(channel).errors) == {"twin": "two members use this name"}


@pytest.mark.parametrize(
    ("payload", "error"),
    [
        (lambda: b"", "not CBOR"),
        (lambda: b"\xa5 cut short", "not CBOR"),
        (lambda: cbor2.dumps({"v": 9, "body": {}}), "version 9"),
        (lambda: cbor2.dumps({"v": 1, "body": 3}), "'body' must be"),
        (lambda: cbor2.dumps({"v": 1, "body": {"text": 3}}), "must be text"),
        (lambda: bytes(MAX_MESSAGE_BYTES + 1), "oversized"),
    ],
)
def test_a_bad_message_gets_an_error_and_stops_nothing(join, eventually, payload, error):
    join("answerer", "c")
    channel = join("asker").tune("c")
    eventually(lambda: greet(channel).answers)
    (reply,) = channel.agent.request(channel.key("greeter"), payload(), 60)
    assert error in messages.decode(reply).get("error", str)
    assert list(greet(channel).answers) == ["answerer"]


def test_a_crashing_handler_reveals_nothing_and_stops_nothing(join):
    channel = join("answerer", "c").tune("c")
    channel.play("divider", lambda request: {"half": 1 / request.number("by")})
    assert "internal error" in channel.ask("divider", {"by": 0}, repr, 20).errors["answerer"]
    assert channel.ask("divider", {"by": 2}, lambda body: body.number("half"), 20).answers == {
        "answerer": 0.5
    }


def test_a_mediator_needs_two_channels(join):
    channel = join("one").tune("c")
    with pytest.raises(InvalidError, match="two different channels"):
        mediate(channel, channel)
