"""Keeps the app to its own page on this machine, and the page to the app."""

from flask import Flask, Response, abort, request

_LARGEST_BODY_BYTES = 16 * 1024
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def guard(app: Flask) -> None:
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=_LARGEST_BODY_BYTES)

    @app.before_request
    def refuse_other_origins() -> None:
        own = f"http://{request.host}"
        follows_a_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
        from_elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if request.headers.get("Origin", own) != own or (from_elsewhere and not follows_a_link):
            abort(403, "This app answers its own page only.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
