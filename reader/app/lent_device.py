"""The screens as the display of a real reader, on a lent device or at a desk."""

from collections.abc import Callable, Iterable
from threading import Condition, Event
from typing import Literal
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from flask import Flask, Response, request, send_from_directory

from reader.app.alerts import Alert
from reader.app.context import AppContext
from reader.app.routes import LONG_POLL_S, STATIC, add_program_files, add_visitor_routes
from reader.app.screen import revisions
from reader.app.server import Json, local_app
from reader.app.visitor import Visitor
from reader.links.devices import Device, Notice
from reader.tap import Reader


class StaffNote(msgspec.Struct, frozen=True):
    """It covers the visitor's screens until it is withdrawn or dismissed, or a tag is tapped."""

    kind: Literal["working", "good", "bad"]
    title: str
    lines: tuple[str, ...]
    device_name: str = ""


class LentDevice:
    """A web app with one visitor at a time, whichever browser looks on. It has no venue until `open`."""

    def __init__(self, idle_s: float) -> None:
        self._idle_s, self._page_requests = idle_s, 0
        self.context: AppContext | None = None
        self._visitor: Visitor | None = None
        self._venue_changed, self._news = Event(), Condition()
        self._state: Json = {"revision": next(revisions), "packs": 0, "note": None}
        """`packs` counts the venues that this run has shown. The page loads afresh for each."""
        self._app = self._web_app()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    def open(self, context: AppContext) -> None:
        self.context, self._visitor = context, Visitor(context, "lent", shared=True, idle_s=self._idle_s)
        self._show_venue()

    def change_reader(self, open_reader: Callable[[], Reader]) -> None:
        """Go on with a new pack's venue. The visit under way goes on too."""
        assert self.context and self._visitor
        with self.context.lock:
            old = self.context.reader.snapshot
            if old:
                old.wait_until_saved()
            self._visitor.change_reader(open_reader())
            if old:
                old.close()
        self._show_venue()

    def tell_staff(self, note: StaffNote | None) -> None:
        self._publish(note=msgspec.to_builtins(note))

    def end_visit_if_idle(self) -> None:
        if self._visitor:
            self._visitor.end_if_idle()

    def watch(self, device: Device) -> None:
        """Tap every tag that arrives, for good."""
        while True:
            self._venue_changed.wait()
            self._venue_changed.clear()
            assert self.context and self._visitor
            # A closed reader is reopened by `arrivals`, which then reports one that lacks the venue's chip.
            if self.context.venue.chip.tag_type not in device.tag_types:
                device.close()
            for tag in device.arrivals(
                hint=self.context.venue.chip, notify=self._notice, stop=self._venue_changed
            ):
                self._dismiss()
                self._visitor.tap(tag)

    def _show_venue(self) -> None:
        self._app = self._web_app()
        self._publish(packs=self._state["packs"] + 1)
        self._venue_changed.set()

    def _dismiss(self) -> None:
        with self._news:
            if (note := self._state["note"]) and note["kind"] != "working":
                self.tell_staff(None)

    def _publish(self, **changes: object) -> None:
        with self._news:
            self._state = self._state | changes | {"revision": next(revisions)}
            self._news.notify_all()

    def _web_app(self) -> Flask:
        app, visitor = local_app(__name__), self._visitor
        if self.context and visitor:
            add_visitor_routes(app, self.context, lambda: visitor, idle_s=self._idle_s)
        else:
            add_program_files(app)

        @app.get("/")
        def page() -> Response:
            return send_from_directory(STATIC, "lent-device.html")

        @app.get("/api/device")
        def state() -> Json:
            seen = request.args.get("seen", 0, int)
            with self._news:
                self._page_requests += 1
                self._news.wait_for(lambda: self._state["revision"] != seen, LONG_POLL_S)
                return self._state

        @app.get("/api/device/page")
        def page_activity() -> Json:
            return {"requests": self._page_requests}

        @app.post("/api/device/dismiss")
        def dismiss() -> Json:
            self._dismiss()
            return {}

        return app

    def _notice(self, notice: Notice) -> None:
        assert self.context and self._visitor
        if notice.kind in ("unplugged", "plugged-in"):
            self.context.warn(notice.message)
            self._visitor.show_reader_missing(notice.kind == "unplugged")
        else:
            self._visitor.show_alert(Alert.TOO_QUICK if notice.kind == "lost" else Alert.UNSUPPORTED)
