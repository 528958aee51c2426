import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.rigs import acr122u, acr1552u, pn532, udp  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def _outside_folder(variable, what):
    folder = os.environ.get(variable)
    if not folder:
        pytest.skip(f"set {variable} to the folder of {what}, which is not part of this checkout")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def data_dir():
    return _outside_folder("TAGTRAIL_DATA", "real visit logs and ratings")


@pytest.fixture(scope="session")
def dumps_dir():
    return _outside_folder("TAGTRAIL_DUMPS", "real tag dumps")


@pytest.fixture(scope="session")
def cases_dir():
    return _outside_folder("TAGTRAIL_CASES", "awkward sample files")


@pytest.fixture(scope="session")
def require():
    """require(found, what): skip for a user who lacks a system package, and fail in CI."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def chromium(require):
    """One for all tests: Playwright allows one to a thread."""
    from playwright.sync_api import sync_playwright

    from tests.support.browser import CHROMIUM_FLAGS

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()
