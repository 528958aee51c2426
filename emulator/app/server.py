"""Serves the app on loopback."""

import errno
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from waitress.server import create_server

from emulator.app.floor import Floor
from emulator.app.kiosk import Kiosk
from emulator.app.routes import create_app
from tagformat.errors import TagtrailError

_HOST = "127.0.0.1"
_THREADS = 12


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise TagtrailError(
            f"Port {port} {cause}. Choose another with --port, or let --port 0 find a free one."
        ) from error


@contextmanager
def serving(world: Floor | Kiosk, listener: socket.socket) -> Iterator[str]:
    """Answer from other threads for the length of the block, at the URL that this gives."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(create_app(world), sockets=[listener], threads=_THREADS)
    Thread(target=server.run, daemon=True).start()
    try:
        yield f"http://{_HOST}:{listener.getsockname()[1]}/"
    finally:
        # A tap that is under way may finish, and reach the store.
        server.task_dispatcher.shutdown()
