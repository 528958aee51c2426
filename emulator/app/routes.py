"""The page and its JSON API."""

import mimetypes
import re
from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from emulator.app.floor import Floor
from emulator.app.guards import guard
from emulator.app.guide import Json
from emulator.app.kiosk import Kiosk
from emulator.app.phone import Phone
from emulator.app.ratings import STARS
from reader.core.catalogue import UnknownItemError
from tagformat.errors import TagtrailError

T = TypeVar("T")
_BROWSER_SECRET = re.compile(r"[0-9a-f-]{32,64}")
_LONG_POLL_S = 1.0
_CROWD_AT_ONCE = range(1, 101)
_PULL_AFTER = range(1000)


def create_app(world: Floor | Kiosk) -> Flask:
    # Some Windows registries call scripts text/plain, and browsers then refuse to run them.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    guard(app)
    _add_errors(app)
    _add_phone(app, world)
    if isinstance(world, Floor):
        _add_floor(app, world)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/venue")
    def venue() -> Json:
        return world.describe()

    return app


def _add_errors(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(ValueError)
    @app.errorhandler(UnknownItemError)
    def senseless(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    @app.errorhandler(TagtrailError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, 503


def _add_phone(app: Flask, world: Floor | Kiosk) -> None:
    @app.get("/api/screen")
    def screen() -> Json | tuple[str, int]:
        after = request.args.get("after", 0, int)
        latest = _phone(world).screen(after, _LONG_POLL_S if isinstance(world, Kiosk) else 0)
        return latest if latest["revision"] != after else ("", 204)

    @app.post("/api/settings")
    def settings() -> Json:
        phone = _phone(world)
        phone.choose(_body())
        return phone.screen()

    @app.post("/api/rate")
    def rate() -> Json:
        phone = _phone(world)
        phone.rate(_field("item", str), _number("stars", STARS))
        return phone.screen()

    @app.post("/api/<any('new-visit', forget, predict, dismiss):action>")
    def act(action: str) -> Json:
        phone = _phone(world)
        actions: dict[str, Callable[[], None]] = {
            "new-visit": phone.new_visit,
            "forget": phone.forget,
            "predict": phone.predict,
            "dismiss": lambda: phone.show_alert(None),
        }
        actions[action]()
        return phone.screen()


def _add_floor(app: Flask, floor: Floor) -> None:
    @app.post("/api/tap")
    def tap() -> Json:
        phone, body = _phone(floor), _body()
        if "stray" in body:
            floor.tap_stray(phone, _field("stray", str))
        else:
            pull_after = None if body.get("pull_after") is None else _number("pull_after", _PULL_AFTER)
            floor.tap(phone, _field("item", str), pull_after)
        return phone.screen()

    @app.get("/api/floor")
    def picture() -> Json | tuple[str, int]:
        return floor.picture(request.args.get("after", 0, int)) or ("", 204)

    @app.post("/api/crowd")
    def crowd() -> Json:
        walks = floor.send_crowd(_number("count", _CROWD_AT_ONCE))
        return {"walks": walks, "picture": floor.picture()}

    @app.post("/api/<any(wipe, 'leave-sandbox'):action>")
    def reset(action: str) -> Json:
        (floor.wipe if action == "wipe" else floor.leave_sandbox)()
        return {"picture": floor.picture(), "screen": _phone(floor).screen()}


def _phone(world: Floor | Kiosk) -> Phone:
    # A header and not a cookie, since a cookie would also go to every other port of this machine.
    secret = request.headers.get("X-Visitor", "")
    if not _BROWSER_SECRET.fullmatch(secret):
        abort(400, "The header X-Visitor must hold a random UUID.")
    return world.phone(secret)


def _body() -> Json:
    body: Any = request.get_json()
    if not isinstance(body, dict):
        abort(400, "The body must be a JSON object.")
    return body


def _field(name: str, kind: type[T]) -> T:
    value = _body().get(name)
    if type(value) is not kind:
        abort(400, f"{name} must be of type {kind.__name__}.")
    return value


def _number(name: str, allowed: range) -> int:
    value = _field(name, int)
    if value not in allowed:
        abort(400, f"{name} must be from {allowed[0]} to {allowed[-1]}.")
    return value
