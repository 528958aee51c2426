"""The screens as the display of a real reader, on a lent device or at a desk."""

from flask import Flask, Response, send_from_directory

from reader.app.alerts import Alert
from reader.app.context import AppContext
from reader.app.routes import STATIC, add_visitor_routes
from reader.app.server import local_app
from reader.app.visitor import Visitor
from reader.links.devices import Device, Notice


class LentDevice:
    """There is one visitor at a time, whichever browser looks on."""

    def __init__(self, context: AppContext, idle_s: float) -> None:
        self.context, self._idle_s = context, idle_s
        self.visitor = Visitor(context, "lent", shared=True, idle_s=idle_s)

    def web_app(self) -> Flask:
        app = local_app(__name__)
        add_visitor_routes(app, self.context, lambda: self.visitor, idle_s=self._idle_s)

        @app.get("/")
        def page() -> Response:
            return send_from_directory(STATIC, "lent-device.html")

        return app

    def watch(self, device: Device) -> None:
        """Tap every tag that arrives, until the device is stopped."""
        for tag in device.arrivals(hint=self.context.venue.chip, notify=self._notice):
            self.visitor.tap(tag)

    def _notice(self, notice: Notice) -> None:
        if notice.kind in ("unplugged", "plugged-in"):
            self.context.warn(notice.message)
            self.visitor.show_reader_missing(notice.kind == "unplugged")
        else:
            self.visitor.show_alert(Alert.TOO_QUICK if notice.kind == "lost" else Alert.UNSUPPORTED)
