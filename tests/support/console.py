"""The staff console in this process, and its page in Chromium."""

import json
import re
from contextlib import ExitStack
from pkgutil import iter_modules
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from reader.app.server import listen
from tests.support.browser import PATIENCE_MS
from tests.support.rigs import wait_until
from tools import commands
from tools.console.server import running_console

_COMMANDS = "|".join(module.name for module in iter_modules(commands.__path__))
COMMAND = re.compile(rf"`|(^|[\s(])--[a-z]|Ctrl-C|(?<!\ba )tagtrail ({_COMMANDS})\b")
_NOTE_SOUNDS = """
window.sounds = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (...when) { sounds.push(this.type); start.apply(this, when); };
"""
# In every frame, so in a report too.
_REFUSE_COMMANDS = r"""
new MutationObserver(() => {
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    if (!parentElement.closest("script, style") && PATTERN.test(data)) throw new Error(`A command: ${data}`);
  }
}).observe(document, { childList: true, subtree: true });
""".replace("PATTERN", f"/{COMMAND.pattern}/")


class Console:
    def __init__(self, running):
        self.running = running
        self.origin, _, self.secret = running.url.partition("/#")

    def fetch(self, path, body=None, method=None, **headers):
        """The status and the body. A dict is sent as JSON. Headers are named with underscores."""
        if isinstance(body, dict):
            body, headers["Content_Type"] = json.dumps(body).encode(), "application/json"
        named = {
            name.replace("_", "-"): value for name, value in ({"X_Secret": self.secret} | headers).items()
        }
        url = path if path.startswith("http") else self.origin + path
        try:
            with build_opener(ProxyHandler({})).open(Request(url, body, named, method=method)) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()

    def call(self, path, body=None):
        status, answer = self.fetch(f"/api/{path}", body)
        assert status == 200, answer
        return json.loads(answer)

    def ended(self, area):
        return wait_until(lambda: not (task := self.call("state")["tasks"][area])["running"] and task)


@pytest.fixture
def start_console(tmp_path, monkeypatch):
    """The user's home is `tmp_path / "home"`."""
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    with ExitStack() as stack:

        def start(folder=None, reader="emulator"):
            return Console(
                stack.enter_context(running_console(folder, reader, stack.enter_context(listen(0))))
            )

        yield start


@pytest.fixture
def open_console(chromium, start_console):
    """Gives the page.

    The test fails on a script error, a request to another host, or a text that names a command or an option.
    """
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    faults = []
    with ExitStack() as stack:

        def open_page(folder=None, reader="emulator", screen="", width=1280, height=760, **options):
            console = start_console(folder, reader)
            context = chromium.new_context(viewport={"width": width, "height": height}, **options)
            stack.callback(context.close)
            context.set_default_timeout(PATIENCE_MS)
            context.add_init_script(_NOTE_SOUNDS + _REFUSE_COMMANDS)
            context.on("request", lambda sent: "//127.0.0.1:" in sent.url[:25] or faults.append(sent.url))
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.console = console
            page.goto(console.running.launch_url)
            page.wait_for_selector("body[data-ready]")
            if screen:
                go(page, screen)
            return page

        yield open_page
    assert faults == []


def go(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()


def press(page, *buttons):
    """Inside the dialog, while one is open."""
    for words in buttons:
        page.locator("body:not(:has(dialog[open])), dialog[open]").get_by_role(
            "button", name=words, exact=True
        ).click()


def see(page, words):
    """From the start of a word, so that "unfinished" is not taken for "Finished"."""
    if isinstance(words, str):
        words = re.compile(rf"(?<![a-z]){re.escape(words)}", re.IGNORECASE)
    page.get_by_text(words).locator("visible=true").first.wait_for()


def choose_files(page, button, files):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(files)


def drop(page, *paths):
    """As the system drops files and folders."""
    zone = page.locator(".drop")
    zone.scroll_into_view_if_needed()
    box, browser = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
        )


def present(page, rig, tag, outcome):
    from playwright.sync_api import expect

    rig.place(tag)
    expect(page.locator(".outcome")).to_have_text(outcome)


def give(page, path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    drop(page, path)


def saved_by(page, button, folder):
    with page.expect_download() as download:
        press(page, button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path
