"""The visitor's screens, their content, and the JSON API behind them."""

import hashlib
import mimetypes
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Annotated

import msgspec
from flask import Flask, Response, abort, request, send_file, send_from_directory

from reader.app.context import AppContext
from reader.app.server import Json, request_body
from reader.app.visitor import Visitor
from reader.media import MEDIA_TYPES
from reader.screens import content

STATIC = Path(__file__).with_name("static")
LONG_POLL_S = 1.0


class _Rating(msgspec.Struct):
    number: Annotated[int, msgspec.Meta(ge=0)]
    stars: Annotated[int, msgspec.Meta(ge=1, le=5)]


def send_bytes(name: str, data: bytes | None) -> Response:
    """As a file of that name, of which a browser may ask for a part. None is "not found"."""
    if data is None:
        abort(404)
    kind = MEDIA_TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0]
    return send_file(BytesIO(data), kind or "application/octet-stream")


def add_program_files(app: Flask) -> None:
    @app.get("/<any(app, screens):part>/<path:name>")
    def program_file(part: str, name: str) -> Response:
        return send_from_directory(STATIC if part == "app" else content.STATIC, name)


def add_visitor_routes(
    app: Flask,
    context: AppContext,
    visitor: Callable[[], Visitor],
    *,
    idle_s: float | None = None,
    content_folder: Path | None = None,
) -> None:
    """`visitor` gives the one who sent the request. `idle_s` is for a shared device, whose screen states it.

    `content_folder` holds the pictures of a venue that has no folder of its own.
    """
    files = content.ScreenContent(context.venue, content_folder or context.folder)
    offered = {
        "top": True,
        "same_room": context.has_rooms and not context.venue.settings.same_cluster,
        "surprise": True,
        "ratings": context.ratings is not None,
    }
    setup = {
        # A page that outlasts a restart loads afresh if anything here has changed.
        "edition": hashlib.sha256(msgspec.json.encode(context.venue.describe())).hexdigest(),
        "settings": [name for name, is_offered in offered.items() if is_offered],
        "idle_s": idle_s,
    }

    add_program_files(app)

    @app.get("/content/<path:name>")
    def content_file(name: str) -> Response:
        return send_bytes(name, files.read(name))

    @app.get("/api/setup")
    def describe() -> Json:
        return setup

    @app.get("/api/screen")
    def screen() -> Json | tuple[str, int]:
        # A shared device has one page, so its request can be held open until there is news.
        seen = request.args.get("seen", 0, int)
        latest = visitor().screen(seen, LONG_POLL_S if idle_s else 0)
        return latest if latest["revision"] != seen else ("", 204)

    @app.get("/api/list/<int:number>")
    def list_for(number: int) -> Json:
        return {"next": [one._asdict() for one in visitor().list_for(number)]}

    @app.post("/api/forget")
    def forget() -> Json:
        one = visitor()
        return {"outcome": one.forget(), "screen": one.screen()}

    @app.post("/api/<any(choose, rate, 'new-visit', predict, dismiss, used):action>")
    def act(action: str) -> Json:
        one = visitor()
        actions: dict[str, Callable[[], None]] = {
            "choose": lambda: one.choose(request_body(Json)),
            "rate": lambda: one.rate(*msgspec.structs.astuple(request_body(_Rating))),
            "new-visit": one.end_visit,
            "predict": one.predict,
            "dismiss": lambda: one.show_alert(None),
            "used": one.note_use,
        }
        actions[action]()
        return {"screen": one.screen()}
