"""Repositories as child processes on loopback, for evaluations and tests.

A child takes its first ratings from a pipe, so that all children fill their stores at once. It serves until
that pipe closes, and so cannot outlive a killed parent.
"""

import gc
import multiprocessing
import signal
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from federation.client import Client
from federation.errors import FederationError, UnavailableError
from federation.network import Network, free_address
from federation.ratings import Ratings
from federation.repository import Repository, RepositorySettings
from federation.store import Store, Traits
from tools.studies.parallel import ONE_THREAD, environment

_START_S = 300.0
# Each round frees and takes the same buffers. Otherwise glibc hands them back to the kernel every time.
_KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(2**25), "MALLOC_MMAP_THRESHOLD_": str(2**24)}
# Importing costs a child more than a small fit does. A fork server imports once for all of them.
_CONTEXT: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


class Process:
    """One repository, named after its store's file. `settings` are those of `RepositorySettings`."""

    def __init__(
        self, store: Path, listen: Sequence[str] = (), connect: Sequence[str] = (), **settings: Any
    ) -> None:
        self.store, self.name, self.client = store, store.stem, Client(store)
        served = RepositorySettings(self.name, Network(tuple(listen), tuple(connect)), **settings)
        self._pipe, childs_end = _CONTEXT.Pipe()
        self.child = _CONTEXT.Process(target=_serve, args=(store, served, childs_end), daemon=True)
        _CONTEXT.set_forkserver_preload([__name__, "scipy.sparse"])
        with childs_end, environment(ONE_THREAD | _KEEP_MEMORY):
            self.child.start()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._pipe.close()
        self.client.close()

    def begin(self, ratings: Ratings | None = None, traits: Traits | None = None) -> None:
        """The child waits for this call, adds the ratings, and serves."""
        with suppress(ConnectionError):  # `wait_until_ready` reports a child that has died.
            self._pipe.send((ratings or (), traits))

    def wait_until_ready(self) -> None:
        try:
            problem = self._pipe.recv()
        except (EOFError, ConnectionError):
            problem = "its process ended"
        if problem:
            raise UnavailableError(f"the repository {self.name} did not start: {problem}")

    def kill(self) -> None:
        """Every acknowledged write is on disk already."""
        self.child.kill()
        self.child.join()


@contextmanager
def running(stores: Mapping[Path, Ratings], traits: Traits, **settings: Any) -> Iterator[list[Process]]:
    """Serve each store in a process, all linked through the first, and wait until all hear each other."""
    hub, names = free_address(), {store.stem for store in stores}
    with ExitStack() as stack:
        processes: list[Process] = []
        for store in stores:
            Store(store).change_partners(add=names - {store.stem})
            ends: dict[str, Any] = {"connect" if processes else "listen": [hub]}
            processes.append(stack.enter_context(Process(store, **ends, grace_s=_START_S, **settings)))
        for process in processes:
            process.begin(stores[process.store], traits)
        for process in processes:
            process.wait_until_ready()
        deadline = time.monotonic() + _START_S
        for process in processes:
            while missing := process.client.roll_call(deadline_s=30):
                if time.monotonic() > deadline or not all(other.child.is_alive() for other in processes):
                    raise UnavailableError(f"{process.name} cannot reach {', '.join(missing)}")
                time.sleep(0.05)
        yield processes


def _serve(path: Path, settings: RepositorySettings, pipe: Connection) -> None:
    gc.freeze()  # A collection would touch, and so copy, every object that came from the fork server.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    with suppress(ConnectionError, EOFError):  # The parent has gone.
        try:
            store = Store(path)
            store.add(*pipe.recv())
            with Repository(store, settings):
                pipe.send(None)
                pipe.recv()
        except FederationError as error:
            pipe.send(str(error))
