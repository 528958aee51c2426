"""Real processes that die, freeze and crawl. A client raises at its deadline, so an answer came within it."""

import os
import signal
import subprocess
import sys

import pytest

from federation.channel import Agent
from federation.client import Client
from federation.errors import UnavailableError
from federation.network import Network, free_address
from federation.repository import Repository, RepositorySettings
from federation.store import Store
from tools.studies.second_paper.cluster import Process

SCHEMES = ("factors", "geographical")
VISITOR = {"000": 5, "001": 1, "002": 5}


def ask(client, scheme="factors", deadline_s=4):
    return client.predict(VISITOR, ["004", "005"], scheme=scheme, deadline_s=deadline_s, fresh=True)


def is_sound(answer):
    return answer.predictions[0].rating > 4 > 2.5 > answer.predictions[1].rating


@pytest.fixture
def north(stack, stored, planted):
    """A repository in this process, with `north.hub` for its partners to dial."""
    store, hub = stored("north", planted()), free_address()
    stack.enter_context(Repository(store, RepositorySettings("north", Network((hub,)), schemes=SCHEMES)))
    client = stack.enter_context(Client(store.path))
    client.hub = hub
    return client


@pytest.fixture
def start(stack, stored, planted):
    def process(name, **links):
        started = stack.enter_context(
            Process(stored(name, planted(prefix=name)).path, schemes=SCHEMES, **links)
        )
        started.begin()
        started.wait_until_ready()
        return started

    return process


def test_a_killed_or_frozen_partner_is_named_and_rejoins(north, start, eventually):
    south = start("south", connect=[north.hub])
    eventually(lambda: not ask(south.client).partial and "north" in Store(south.store).partners())
    eventually(lambda: "south" in Store(south.store.with_stem("north")).partners() and not ask(north).partial)
    for fault in (signal.SIGSTOP, signal.SIGKILL):
        os.kill(south.child.pid, fault)
        for scheme in SCHEMES * 2:  # Long enough for a frozen partner's link to be cut.
            answer = ask(north, scheme)
            assert answer.partial and list(answer.missing) == ["south"] and is_sound(answer)
        if fault == signal.SIGSTOP:
            os.kill(south.child.pid, signal.SIGCONT)
        else:
            south = start("south", connect=[north.hub])
        eventually(lambda: not any(ask(north, scheme).partial for scheme in SCHEMES))


def test_a_member_finds_a_listener_that_starts_later_or_restarts(stack, stored, planted, start, eventually):
    hub, store = free_address(), stored("north", planted())
    store.change_partners(add=["south"])
    stack.enter_context(Repository(store, RepositorySettings("north", Network(connect=(hub,)), grace_s=0)))
    client = stack.enter_context(Client(store.path))
    for _ in range(2):
        assert list(ask(client).missing) == ["south"]
        south = start("south", listen=[hub])
        eventually(lambda: not ask(client).partial)
        south.kill()


def test_a_slow_partner_is_named_until_it_speeds_up(stack, stored, planted, federate, wire, eventually):
    stores = [stored(name, planted(prefix=name)) for name in ("north", "south")]
    client, _ = federate(stack, stores, wire.to, schemes=SCHEMES)
    eventually(lambda: not ask(client).partial)
    wire.delay_s = 1
    for scheme in SCHEMES:
        answer = ask(client, scheme)
        assert list(answer.missing) == ["south"] and is_sound(answer)
    wire.delay_s = 0
    eventually(lambda: not ask(client).partial)


def test_a_partner_that_answers_nonsense_is_left_out(north, stack, eventually):
    channel = stack.enter_context(Agent("odd", Network(connect=(north.hub,)))).tune("ratings")
    channel.play("counts", lambda _: {"revision": "r", "items": ["000"], "raters": "many"})
    channel.play("geographical", lambda _: {"counts": None})
    channel.play("hello", lambda _: {"low": 1, "high": 5, "revision": "r", "model": {}, "fitting": False})
    assert "malformed" in eventually(lambda: ask(north, "geographical").missing)["odd"]
    answer = eventually(lambda: is_sound(found := ask(north, deadline_s=1)) and found)
    assert list(answer.missing) == ["odd"]


def test_a_partner_with_another_scale_is_left_out(north, stack, stored, eventually):
    stack.enter_context(
        Repository(stored("tens", scale=(0, 10)), RepositorySettings("tens", Network(connect=(north.hub,))))
    )
    assert eventually(lambda: ask(north).missing) == {"tens": "it rates from 0 to 10, and we from 1 to 5"}


def test_acknowledged_writes_survive_kill_9_and_the_client_reconnects(start):
    first = start("only")
    for number in range(20):
        first.client.rate("visitor", f"{number:03}", 4, deadline_s=20)
    first.client.forget("only-0", deadline_s=20)
    first.kill()
    with pytest.raises(UnavailableError):
        ask(first.client)
    assert len(list(Store(first.store).read(["visitor", "only-0"]))) == 20
    start("only")
    assert first.client.forget("visitor", deadline_s=20) == 20


def test_a_client_gives_up_on_its_own_frozen_repository(start, stack, eventually):
    only = start("only")
    eventually(lambda: is_sound(ask(only.client)))
    os.kill(only.child.pid, signal.SIGSTOP)
    for client in (only.client, stack.enter_context(Client(only.store))):
        with pytest.raises(UnavailableError, match=r"within 0\.2 s"):
            ask(client, deadline_s=0.2)
    os.kill(only.child.pid, signal.SIGCONT)
    assert is_sound(ask(client, deadline_s=20))


def test_a_program_that_never_closes_its_client_still_exits(north, tmp_path):
    script = (
        "import sys; from federation.client import Client; print(Client(sys.argv[1]).forget('user-0') > 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "north.db"], capture_output=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"True\n", b"")


def test_a_partner_under_our_own_name_is_reported(north, stack, stored, eventually):
    stack.enter_context(
        Repository(stored("twin"), RepositorySettings("north", Network(connect=(north.hub,))))
    )
    assert eventually(lambda: ask(north).missing) == {"another north": "two members use this name"}


def test_an_address_that_never_answered_is_reported(stack, stored):
    address, store = free_address(), stored("alone")
    stack.enter_context(Repository(store, RepositorySettings("alone", Network(connect=(address,)))))
    assert list(stack.enter_context(Client(store.path)).roll_call(deadline_s=20)) == [address]
