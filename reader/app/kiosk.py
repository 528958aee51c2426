"""Runs a lent device's browser, and ends it if its page has died, so that systemd starts it afresh.

    python -m reader.app.kiosk URL BROWSER [OPTION...]

A kiosk has no button to reload a page that crashed, or that never loaded.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

_LOOK_EVERY_S = 10.0
_SILENT_LOOKS = 12


def supervise(url: str, browser_command: Sequence[str]) -> None:
    """Returns once the browser has ended. While the app is down, the page is not blamed."""
    with subprocess.Popen(browser_command) as browser:
        silent_looks, before = 0, None
        while silent_looks < _SILENT_LOOKS:
            with suppress(subprocess.TimeoutExpired):
                browser.wait(_LOOK_EVERY_S)
                return
            requests = _page_requests(url)
            silent_looks = silent_looks + 1 if requests is not None and requests == before else 0
            before = requests
        print("The page has stopped asking for news, so the browser is restarted.", file=sys.stderr)
        browser.kill()


def _page_requests(url: str) -> int | None:
    ask = build_opener(ProxyHandler({})).open
    with suppress(OSError, HTTPException), ask(f"{url}api/device/page", timeout=_LOOK_EVERY_S) as answer:
        return int(json.load(answer)["requests"])
    return None


if __name__ == "__main__":
    supervise(sys.argv[1], sys.argv[2:])
