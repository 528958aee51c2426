"""Repositories as child processes on loopback, for evaluations and tests.

Run as a module, this is one such child. It serves until its standard input closes, so that it cannot outlive
a parent that was killed.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from federation.client import Client
from federation.errors import FederationError, UnavailableError
from federation.network import Network, free_address
from federation.store import Store

_READY = "ready\n"
_START_S = 300.0
# The processes are the parallelism, and threads inside each would only fight over the same cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class Process:
    """One repository, named after its store's file. `settings` are those of `repository.Settings`."""

    def __init__(
        self, store: Path, listen: Sequence[str] = (), connect: Sequence[str] = (), **settings: object
    ) -> None:
        self.store, self.name, self.client = store, store.stem, Client(store)
        order = {"store": str(store), "listen": listen, "connect": connect, "name": self.name, **settings}
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "federation.cluster", json.dumps(order)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _ONE_THREAD,
        )

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()  # Every acknowledged write is on disk already.
        self.child.communicate()
        self.client.close()

    def wait_until_ready(self) -> None:
        line = self.child.stdout.readline() if self.child.stdout else ""
        if line != _READY:
            raise UnavailableError(f"the repository {self.name} did not start. {line}".strip())


@contextmanager
def running(stores: Sequence[Path], **settings: Any) -> Iterator[list[Process]]:
    """Serve each store in a process, all linked through the first, and wait until all hear each other."""
    hub, names = free_address(), {store.stem for store in stores}
    with ExitStack() as stack:
        processes: list[Process] = []
        for store in stores:
            Store(store).change_partners(add=names - {store.stem})
            ends: dict[str, Any] = {"connect" if processes else "listen": [hub]}
            processes.append(stack.enter_context(Process(store, **ends, grace_s=_START_S, **settings)))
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

    try:
        network = Network(tuple(order.pop("listen")), tuple(order.pop("connect")))
        with Repository(Store(Path(order.pop("store"))), Settings(network=network, **order)):
            with suppress(BrokenPipeError):
                os.write(sys.stdout.fileno(), _READY.encode())
            sys.stdin.read()
    except FederationError as error:
        print(error)


if __name__ == "__main__":
    _serve(json.loads(sys.argv[1]))
