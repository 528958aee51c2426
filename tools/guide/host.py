"""Fetching a published guide's files, as a phone would."""

import ssl
from email.message import Message as Headers
from http.client import HTTPException
from typing import NamedTuple
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit

from tagformat.errors import TagtrailError

_PATIENCE_S = 20


class NoAnswerError(TagtrailError):
    """The host can't be reached, or broke off."""


class HostAnswer(NamedTuple):
    status: int
    url: str
    """Where it came from, after any redirects."""
    headers: Headers
    body: bytes

    @property
    def is_ok(self) -> bool:
        return self.status in (200, 206)

    @property
    def size(self) -> int | None:
        """Of the whole file, if the host says."""
        said = self.headers.get("Content-Range" if self.status == 206 else "Content-Length", "")
        digits = said.rpartition("/")[2]
        return int(digits) if digits.isdecimal() else None


class HostClient:
    def __init__(self) -> None:
        # With only these handlers, a redirect can't lead to a file or to FTP.
        self._opener = request.OpenerDirector()
        for handler in (
            request.ProxyHandler(),
            request.HTTPHandler(),
            request.HTTPSHandler(context=ssl.create_default_context()),
            request.HTTPRedirectHandler(),
            request.HTTPDefaultErrorHandler(),
            request.HTTPErrorProcessor(),
            request.UnknownHandler(),
        ):
            self._opener.add_handler(handler)
        self._opener.addheaders = [("User-Agent", "tagtrail")]

    def fetch(self, url: str, most_bytes: int, *, as_range: bool = False) -> HostAnswer:
        """Reads no more than `most_bytes`. With `as_range` it also asks for no more."""
        headers = {"Range": f"bytes=0-{most_bytes - 1}"} if as_range else {}
        try:
            asked = request.Request(in_ascii(url), headers=headers)
            with self._opener.open(asked, timeout=_PATIENCE_S) as got:
                return HostAnswer(got.status, got.url, got.headers, got.read(most_bytes))
        except HTTPError as refusal:
            with refusal:
                return HostAnswer(refusal.code, refusal.url, refusal.headers, b"")
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, URLError) else error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise NoAnswerError(
                    f"The certificate of {url} is not accepted ({cause.verify_message}), so phones will warn "
                    "against the guide. Ask the host to renew it, and to send its whole chain."
                ) from None
            raise NoAnswerError(
                f"{url} does not answer ({getattr(cause, 'strerror', None) or cause}). "
                "Check the address, and this computer's connection."
            ) from None


def in_ascii(url: str) -> str:
    """As a browser sends it."""
    parts = urlsplit(url)
    path, query = (quote(text, safe="%/?=&:@+,;!$*()") for text in (parts.path, parts.query))
    return parts._replace(netloc=parts.netloc.encode("idna").decode(), path=path, query=query).geturl()
