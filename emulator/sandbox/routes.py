"""The sandbox's page and its JSON API, around those of the visitor's screens."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

import msgspec
from flask import Flask, Response, request

from emulator.sandbox.emulated_venue import EmulatedVenue
from emulator.sandbox.map_data import describe_map
from reader.app.routes import add_visitor_routes, send_bytes
from reader.app.server import BadRequestError, Json, local_app, request_body
from reader.app.visitor import Visitor
from reader.core.ranking.totals import Totals

GuideBuilder = Callable[[Totals], Mapping[str, bytes]]
"""From the tags' totals to the files of the guide, by their paths."""

_BROWSER_SECRET = re.compile(r"[0-9a-f-]{32,64}")
# The guide has a policy of its own. This one stops its service worker, which would outlast the app.
_GUIDE_POLICY = "worker-src 'none'; frame-ancestors 'self'"


class _Touch(msgspec.Struct, forbid_unknown_fields=True):
    """Names an item, or a kind of unusable tag."""

    item: str = ""
    unusable: str = ""
    pull_after: Annotated[int, msgspec.Meta(ge=0, lt=1000)] | None = None


class _CrowdSize(msgspec.Struct):
    count: Annotated[int, msgspec.Meta(ge=1, le=100)]


def sandbox_app(venue: EmulatedVenue, build_guide: GuideBuilder, content_folder: Path | None = None) -> Flask:
    app, context = local_app(__name__), venue.context

    def visitor() -> Visitor:
        # A header and not a cookie, since a cookie would also go to every other port of this machine.
        secret = request.headers.get("X-Visitor", "")
        if not _BROWSER_SECRET.fullmatch(secret):
            raise BadRequestError("The header X-Visitor must hold a random UUID.")
        return venue.visitor(secret)

    add_visitor_routes(app, context, visitor, content_folder=content_folder)
    _add_ordinary_phone(app, venue, build_guide)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/venue")
    def describe_venue() -> Json:
        return describe_map(context) | {
            "id": context.venue.id,
            "name": context.title,
            "is_demo": context.folder is None,
            "guide": context.venue.settings.guide,
        }

    @app.post("/api/tap")
    def tap() -> Json:
        one, touch = visitor(), request_body(_Touch)
        inside = None
        if one.nfc_is_on and touch.item:
            inside = venue.tap(one, touch.item, touch.pull_after)
        elif one.nfc_is_on:
            inside = venue.tap_unusable(one, touch.unusable)
        return {"screen": one.screen(), "inside": inside}

    @app.get("/api/inside")
    def inside() -> Json:
        return venue.look_inside(request.args.get("item", ""))

    @app.get("/api/overview")
    def overview() -> Json | tuple[str, int]:
        return venue.overview(request.args.get("seen", 0, int)) or ("", 204)

    @app.post("/api/crowd")
    def crowd() -> Json:
        return {"walks": venue.send_crowd(request_body(_CrowdSize).count), "overview": venue.overview()}

    @app.post("/api/<any(wipe, 'leave-sandbox'):action>")
    def reset(action: str) -> Json:
        (venue.wipe if action == "wipe" else venue.leave_sandbox)()
        return {"overview": venue.overview(), "screen": visitor().screen()}

    return app


def _add_ordinary_phone(app: Flask, venue: EmulatedVenue, build_guide: GuideBuilder) -> None:
    published: Mapping[str, bytes] = {}
    published_after = 0

    @app.post("/api/read")
    def read() -> Json:
        touch = request_body(_Touch)
        return {"inside": venue.read_with_ordinary_phone(item=touch.item, unusable=touch.unusable)}

    @app.post("/api/publish")
    def publish() -> Json:
        nonlocal published, published_after
        published_after, published = venue.ended_at, build_guide(venue.totals())
        return {}

    @app.get("/guide/", defaults={"name": "index.html"})
    @app.get("/guide/<path:name>")
    def guide_file(name: str) -> Response:
        # A guide goes with the tags that it was built from.
        response = send_bytes(name, published.get(name) if published_after == venue.ended_at else None)
        response.headers["Content-Security-Policy"] = _GUIDE_POLICY
        return response
