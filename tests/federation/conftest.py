import os
import socket
import threading
import time
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from federation.store import Store

# A closed Zenoh router holds one of its process's 50 spare threads for ten seconds, and with none left no
# link opens. A repository closes two routers in its life. These tests close hundreds.
os.environ.setdefault("ZENOH_RUNTIME", "(net: (max_blocking_threads: 1000))")

if not find_spec("zenoh"):
    collect_ignore_glob = ["test_live_*.py"]


@pytest.fixture(scope="session")
def planted():
    """Two camps: users like the items of their own parity and dislike the others."""

    def make(users=40, items=12, prefix="user", seed=0, density=0.8):
        rng = np.random.default_rng(seed)
        return [
            (f"{prefix}-{user}", f"{item:03}", float((4 if (user + item) % 2 == 0 else 1) + rng.integers(2)))
            for user in range(users)
            for item in range(items)
            if rng.random() < density
        ]

    return make


@pytest.fixture(scope="session")
def eventually():
    def wait(attempt, patience_s=60):
        """The first truthy result of `attempt`."""
        deadline = time.monotonic() + patience_s
        while not (result := attempt()):
            assert time.monotonic() < deadline, "the awaited state never came"
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def stored(tmp_path):
    def make(name, ratings=(), traits=None, scale=None):
        store = Store(tmp_path / f"{name}.db", create=True, scale=scale)
        store.add(ratings, traits)
        return store

    return make


@pytest.fixture(scope="session")
def federate(eventually):
    """Serve stores in this process, over real Zenoh, and return a client for each once all are in touch."""
    from federation.client import Client
    from federation.network import Network, free_address
    from federation.repository import Repository, RepositorySettings

    def start(stack, stores, through=lambda address: address, **settings):
        hub, clients = free_address(), []
        for store in stores:
            store.change_partners(add=[other.path.stem for other in stores])
            network = Network(connect=(through(hub),)) if clients else Network(listen=(hub,))
            stack.enter_context(Repository(store, RepositorySettings(store.path.stem, network, **settings)))
            clients.append(stack.enter_context(Client(store.path)))
        eventually(lambda: not any(client.roll_call(deadline_s=20) for client in clients))
        return clients

    return start


@pytest.fixture
def wire(stack):
    """A TCP relay on loopback. It records what passes in `streams`, and holds it up for `delay_s`."""
    state = SimpleNamespace(streams=[], delay_s=0)

    def pump(source, target):
        state.streams.append(seen := bytearray())
        with suppress(OSError), source, target:
            while data := source.recv(1 << 20):
                time.sleep(state.delay_s)
                seen += data
                target.sendall(data)

    def accept(server, port):
        with suppress(OSError):
            while True:
                near, far = server.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    def to(address):
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=accept, args=(server, int(address.split(":")[1])), daemon=True).start()
        return f"127.0.0.1:{server.getsockname()[1]}"

    state.to = to
    return state
