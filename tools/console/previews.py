"""Shows the guide, a report and labels from a port of their own.

To a browser another port is another origin. So those pages, which hold catalogue text and run scripts of
their own, can neither read the console's secret nor call the console.
"""

import mimetypes
import secrets
from collections.abc import Mapping
from pathlib import PurePosixPath

from flask import Flask, Response, abort

from reader.app.server import local_app
from reader.media import MEDIA_TYPES


class Previews:
    def __init__(self) -> None:
        self.url = ""
        """Where they are served."""
        self._sites: dict[str, tuple[str, Mapping[str, bytes]]] = {}

    def show(self, kind: str, files: Mapping[str, bytes]) -> str:
        """Serve these in place of the last of their kind. Gives their URL, which can't be guessed."""
        self._sites[kind] = (code := secrets.token_urlsafe(), files)
        return f"{self.url}{kind}/{code}/"

    def web_app(self, console_url: str) -> Flask:
        app = local_app(__name__, open_to_links=True)
        origin = console_url.rstrip("/")
        # Each page brings a policy of its own. This adds that no service worker outlasts the console.
        policy = f"worker-src 'none'; frame-ancestors {origin} {origin.replace('127.0.0.1', 'localhost')}"

        @app.get("/<kind>/<code>/", defaults={"path": "index.html"})
        @app.get("/<kind>/<code>/<path:path>")
        def site_file(kind: str, code: str, path: str) -> Response:
            wanted, files = self._sites.get(kind, ("", {}))
            if not secrets.compare_digest(code.encode(), wanted.encode()) or path not in files:
                abort(404, "This preview is over. Open it again from the console.")
            media_type = MEDIA_TYPES.get(PurePosixPath(path).suffix) or mimetypes.guess_type(path)[0]
            headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
            return Response(files[path], mimetype=media_type, headers=headers)

        app.url_map.redirect_defaults = False
        return app
