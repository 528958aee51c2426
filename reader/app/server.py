"""A web server for this machine only, which answers its own pages and no others.

app = local_app(__name__)
with listen(0) as listener, serving(app, listener) as url:
    ...
"""

import errno
import logging
import mimetypes
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any, TypeVar
from wsgiref.types import WSGIApplication

import msgspec
from flask import Flask, Response, abort, request
from waitress.server import create_server
from waitress.wasyncore import close_all
from werkzeug.exceptions import HTTPException

from reader.core.catalogue import UnknownItemError
from tagformat.errors import TagtrailError
from tagformat.messages import Step

Json = dict[str, Any]
_Body = TypeVar("_Body")

_HOST = "127.0.0.1"
_THREADS = 12
# Waitress stops accepting at its limit, and select() on Windows takes at most 512 sockets.
_MOST_CONNECTIONS = 500
# Unused connections are closed soon, so that a full server makes room again. Browsers reconnect unasked.
_UNUSED_CONNECTION_S = 5
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


class BadRequestError(TagtrailError):
    """The page asked for something that makes no sense."""


def local_app(import_name: str, *, largest_body_bytes: int = 16 * 1024, open_to_links: bool = False) -> Flask:
    """A Flask app that refuses other hosts and origins, and answers expected errors as `{"error": text}`.

    It serves the folder `static` beside the module `import_name`. A response may set its own headers.
    A link from elsewhere may lead to `/`. With `open_to_links`, a link or a frame may lead to any page.
    """
    # Some Windows registries call scripts text/plain, and browsers then refuse to run them.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(import_name)
    app.config.update(TRUSTED_HOSTS=[_HOST, "localhost"], MAX_CONTENT_LENGTH=largest_body_bytes)

    @app.before_request
    def refuse_other_origins() -> None:
        own = f"http://{request.host}"
        use = request.headers.get("Sec-Fetch-Dest")
        is_open = use in ("document", "iframe") if open_to_links else (request.path, use) == ("/", "document")
        follows_a_link = is_open and request.method == "GET"
        from_elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if request.headers.get("Origin", own) != own or (from_elsewhere and not follows_a_link):
            abort(403, "This app answers its own page only.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(TagtrailError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, 400 if isinstance(error, BadRequestError | UnknownItemError) else 503

    return app


def request_body(shape: type[_Body]) -> _Body:
    """The request's JSON, checked against a type that msgspec knows."""
    try:
        return msgspec.convert(request.get_json(), shape)
    except msgspec.ValidationError as error:
        raise BadRequestError(str(error)) from error


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise TagtrailError(f"Port {port} {cause}.", Step.CHOOSE_PORT) from error


def address(port: int) -> str:
    return f"http://{_HOST}:{port}/"


@contextmanager
def serving(app: WSGIApplication, listener: socket.socket) -> Iterator[str]:
    """Answer from other threads for the length of the block, at the URL that this gives."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    connections: dict[int, Any] = {}
    server: Any = create_server(
        app,
        map=connections,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_MOST_CONNECTIONS,
        channel_timeout=_UNUSED_CONNECTION_S,
        cleanup_interval=1,
    )
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield address(listener.getsockname()[1])
    finally:
        # Lets a request that is under way finish.
        server.task_dispatcher.shutdown()
        # The server's own thread must close its sockets, and may do so before it is woken. It then ends.
        with suppress(OSError):
            server.trigger.pull_trigger(lambda: close_all(connections))
        thread.join()
