"""The console's web server: its secret, and what every page of it asks for.

The secret reaches the page after the `#` of its address, which no request or referrer carries. The page
sends it back in a header, because a cookie would also go to every other port of this machine.
"""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from os.path import expanduser
from pathlib import Path
from socket import socket
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

import msgspec
from flask import Flask, Response, abort, request, send_file, send_from_directory

from reader.app.server import BadRequestError, Json, address, listen, local_app, request_body, serving
from reader.core.catalogue import Catalogue
from reader.folder import MEDIA_FOLDER
from reader.media import MEDIA_TYPES, is_media_name
from reader.screens.content import STATIC
from reader.venue import VENUE_FILE, Venue
from tagformat.errors import TagtrailError, message_of
from tools.console import dates, devices, items, learning, publishing, recovering, reports, tags
from tools.console.messages import WordingProvider
from tools.console.recent import known_venues
from tools.console.setting_up import SetupPage
from tools.console.tasks import Area
from tools.console.workspace import Workspace, floors_of
from tools.setup.undo import can_undo
from tools.staff.recovery import is_recovering

_LONGEST_WAIT_S = 1.5
_LARGEST_BODY_BYTES = 1_000_000
_MOST_NAMED = 5
_POLICY = (
    "default-src 'self'; frame-src {previews}; frame-ancestors 'none'; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; require-trusted-types-for 'script'"
)


class RunningConsole(NamedTuple):
    url: str
    """With the secret."""
    launch_url: str
    """It works once. Other users of a computer can read the arguments that a browser was started with."""
    closed: Event


class _Opening(msgspec.Struct):
    folder: str | None


class _TagKind(msgspec.Struct):
    rehearsal: bool


@contextmanager
def running_console(folder: Path | None, reader: str, listener: socket) -> Iterator[RunningConsole]:
    secret, ticket, closed = secrets.token_urlsafe(), secrets.token_urlsafe(), Event()
    with ExitStack() as stack:
        scratch = stack.enter_context(
            TemporaryDirectory(prefix="tagtrail-console-", ignore_cleanup_errors=True)
        )
        workspace = Workspace(folder, reader, Path(scratch))
        stack.callback(workspace.tasks.finish_all)
        app = local_app(__name__, largest_body_bytes=_LARGEST_BODY_BYTES)
        app.json = WordingProvider(app)
        _require_secret(app, workspace, secret, ticket)
        _add_routes(app, workspace, closed)
        url, previews = address(listener.getsockname()[1]), workspace.previews
        previews.url = stack.enter_context(serving(previews.web_app(url), stack.enter_context(listen(0))))
        stack.enter_context(serving(app, listener))
        # Otherwise the server would stop only when the page's request for the next state has timed out.
        stack.callback(workspace.tasks.announce)
        yield RunningConsole(f"{url}#{secret}", f"{url}#{ticket}", closed)


def _require_secret(app: Flask, workspace: Workspace, secret: str, ticket: str) -> None:
    unused_tickets = [ticket]

    def is_given(wanted: str) -> bool:
        return secrets.compare_digest(request.headers.get("X-Secret", "").encode(), wanted.encode())

    @app.before_request
    def check_request() -> None:
        if request.endpoint in ("page", "static", "shared_file", "picture"):
            return
        if request.endpoint == "enter" and unused_tickets and is_given(ticket):
            unused_tickets.clear()
        elif not is_given(secret):
            abort(401, "This needs the address that the console gave when it started.")
        elif request.method != "GET" and request.headers.get("X-Opening", "") not in (
            "",
            str(workspace.opening),
        ):
            abort(409, "Another window has changed the venue or the kind of tag. Nothing was done.")

    @app.post("/api/enter")
    def enter() -> Json:
        return {"secret": secret}


def _add_routes(app: Flask, workspace: Workspace, closed: Event) -> None:
    tasks, setup = workspace.tasks, SetupPage(workspace)
    setup.add_routes(app)
    for module in (items, tags, dates, recovering, devices, learning, publishing, reports):
        module.add_routes(app, workspace)
    # An <img> can send no header. So pictures have a code of their own in the path, which opens nothing else.
    pictures_code = secrets.token_urlsafe()

    @app.errorhandler(TagtrailError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> tuple[Json, int]:
        return {"error": message_of(error)}, 400

    @app.get("/")
    def page() -> Response:
        response = app.send_static_file("index.html")
        policy = _POLICY.format(previews=workspace.previews.url)
        response.headers.update({"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"})
        return response

    @app.get("/shared/<path:name>")
    def shared_file(name: str) -> Response:
        return send_from_directory(STATIC, name)

    @app.get("/pictures/<code>/<name>")
    def picture(code: str, name: str) -> Response:
        if not secrets.compare_digest(code.encode(), pictures_code.encode()) or not is_media_name(name):
            abort(404)
        path = setup.unsaved_picture(name) or workspace.folder / MEDIA_FOLDER / name
        if not path.is_file():
            abort(404)
        response = send_file(path, MEDIA_TYPES[path.suffix])
        response.headers["Cache-Control"] = "private, max-age=3600"
        return response

    @app.get("/api/state")
    def state() -> Json:
        """Answers as soon as the state has changed since the revision `after`."""
        tasks.wait_for_change(request.args.get("after", -1, int), _LONGEST_WAIT_S)
        found: Json = {
            "revision": tasks.revision,
            "opening": workspace.opening,
            "rehearsal": workspace.rehearsal,
            "pictures": f"/pictures/{pictures_code}/",
            "new_folder": workspace.new_folder and str(workspace.new_folder),
            "tasks": tasks.as_json(),
            "setup": setup.as_json(),
        }
        try:
            return found | {"venue": workspace.open_folder and _venue_facts(workspace)}
        except (TagtrailError, OSError) as error:
            return found | {"venue": None, "trouble": message_of(error)}

    @app.get("/api/venues")
    def venues() -> Json:
        return {"venues": [{"name": folder.name, "folder": str(folder)} for folder in known_venues()]}

    @app.post("/api/open")
    def open_venue() -> Json:
        typed = request_body(_Opening).folder
        folder = None if typed is None else _typed_folder(typed)
        if folder:
            Venue.load(folder)  # A wrong folder must not cost the changes that are waiting.
        tasks.dismiss(*Area, then=setup.start_again)
        workspace.open(folder)
        return {}

    @app.post("/api/rehearsal")
    def choose_tags() -> Json:
        workspace.rehearse(request_body(_TagKind).rehearsal)
        return {}

    @app.post("/api/close")
    def close() -> Json:
        closed.set()
        return {}

    in_area = f"/api/tasks/<any({','.join(Area)}):area>"

    @app.post(f"{in_area}/stop")
    def stop(area: str) -> Json:
        tasks.latest(Area(area)).stop.set()
        tasks.announce()
        return {}

    @app.post(f"{in_area}/agree")
    def agree(area: str) -> Json:
        tasks.latest(Area(area)).agreed.set()
        return {}

    @app.post(f"{in_area}/dismiss")
    def dismiss(area: str) -> Json:
        tasks.dismiss(Area(area))
        return {}

    @app.get(f"{in_area}/file")
    def made_file(area: str) -> Response:
        if not (path := tasks.latest(Area(area)).file):
            raise BadRequestError("There is nothing to save yet.")
        return send_file(path, "application/octet-stream", as_attachment=True)


def _typed_folder(typed: str) -> Path:
    """Windows puts quotation marks round a path that is copied."""
    if "\0" in typed or not (text := typed.strip().strip('"')):
        raise BadRequestError("Enter where the venue's folder is.")
    path = Path(expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    return path.parent if path.name == VENUE_FILE else path


def _venue_facts(workspace: Workspace) -> Json:
    venue, folder = workspace.venue, workspace.folder
    return _catalogue_facts(venue.catalogue) | {
        "name": venue.settings.title or folder.name,
        "folder": str(folder),
        "edition": workspace.edition,
        "recovering": is_recovering(folder),
        "can_undo": can_undo(folder),
        "settings": venue.settings._asdict() | {"welcome": [one._asdict() for one in venue.settings.welcome]},
        "plans": dict(venue.plans),
        "rekeying": len(venue.generations) > 1,
    }


@lru_cache(maxsize=1)
def _catalogue_facts(catalogue: Catalogue) -> Json:
    """The page asks many times a second while a job runs."""
    closed = [item.name for number in catalogue.active if (item := catalogue.items[number]).closed]
    return {
        "items": len(catalogue.active),
        "closed": {"count": len(closed), "names": closed[:_MOST_NAMED]},
        "floors": floors_of(catalogue),
    }
