"""Repositories as child processes on loopback, for evaluations and tests.

Run as a module, this is one such child. It takes its first ratings from its standard input, so that all
children fill their stores at once. It serves until that input closes, and so cannot outlive a killed parent.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from federation.client import Client
from federation.errors import FederationError, UnavailableError
from federation.messages import Array
from federation.network import Network, free_address
from federation.store import Store

_READY = "ready"
_START_S = 300.0
# The processes are the parallelism, and threads inside each would only fight over the same cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
# Each round frees and takes the same buffers. Otherwise glibc hands them back to the kernel every time.
_KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(2**25), "MALLOC_MMAP_THRESHOLD_": str(2**24)}


@dataclass(frozen=True)
class Load:
    """Ratings for a child to add. `rows` and `columns` index `users` and `items`."""

    users: list[str]
    items: list[str]
    rows: Array
    columns: Array
    values: Array
    traits: dict[str, dict[str, str]]


class Process:
    """One repository, named after its store's file. `settings` are those of `repository.Settings`."""

    def __init__(
        self, store: Path, listen: Sequence[str] = (), connect: Sequence[str] = (), **settings: object
    ) -> None:
        self.store, self.name, self.client = store, store.stem, Client(store)
        order = {"store": str(store), "listen": listen, "connect": connect, "name": self.name, **settings}
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "tools.studies.second_paper.cluster", json.dumps(order)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | _KEEP_MEMORY,
        )

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()  # Every acknowledged write is on disk already.
        self.child.communicate()
        self.client.close()

    def begin(self, load: Load | None = None) -> None:
        """The child waits for this call before it serves."""
        if self.child.stdin:
            with suppress(BrokenPipeError):  # `wait_until_ready` reports a child that has died.
                pickle.dump(load and vars(load), self.child.stdin)
                self.child.stdin.flush()

    def wait_until_ready(self) -> None:
        line = self.child.stdout.readline().decode(errors="replace") if self.child.stdout else ""
        if line.strip() != _READY:
            raise UnavailableError(f"the repository {self.name} did not start. {line}".strip())


@contextmanager
def running(stores: Mapping[Path, Load], **settings: Any) -> Iterator[list[Process]]:
    """Serve each store in a process, all linked through the first, and wait until all hear each other."""
    hub, names = free_address(), {store.stem for store in stores}
    with ExitStack() as stack:
        processes: list[Process] = []
        for store in stores:
            Store(store).change_partners(add=names - {store.stem})
            ends: dict[str, Any] = {"connect" if processes else "listen": [hub]}
            processes.append(stack.enter_context(Process(store, **ends, grace_s=_START_S, **settings)))
        for process in processes:
            process.begin(stores[process.store])
        for process in processes:
            process.wait_until_ready()
        deadline = time.monotonic() + _START_S
        for process in processes:
            while missing := process.client.roll_call(deadline_s=30):
                if time.monotonic() > deadline or any(other.child.poll() is not None for other in processes):
                    raise UnavailableError(f"{process.name} cannot reach {', '.join(missing)}")
                time.sleep(0.05)
        yield processes


def _serve(order: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    from federation.repository import Repository, Settings  # The parent has no need of scipy.

    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # The parent has gone.
        try:
            store = Store(Path(order.pop("store")))
            if given := pickle.load(sys.stdin.buffer):
                _add(store, Load(**given))
            network = Network(tuple(order.pop("listen")), tuple(order.pop("connect")))
            with Repository(store, Settings(network=network, **order)):
                print(_READY, flush=True)
                sys.stdin.buffer.read()
        except FederationError as error:
            print(error, flush=True)


def _add(store: Store, load: Load) -> None:
    users = map(load.users.__getitem__, load.rows.tolist())
    items = map(load.items.__getitem__, load.columns.tolist())
    store.add(zip(users, items, load.values.tolist(), strict=True), load.traits)


if __name__ == "__main__":
    _serve(json.loads(sys.argv[1]))
