"""The command, its secret and its other guards."""

import json
import re
import subprocess
from io import BytesIO
from urllib.parse import quote

import pytest

from reader.app.server import listen
from reader.folder import is_round_under_way
from tests.support.cli import TAGTRAIL, run
from tests.support.console import Console, go, press, see
from tests.support.rigs import PATIENCE_S, wait_until
from tools.console import uploads
from tools.console.server import running_console


def test_the_command_serves_until_the_page_closes_it(start_console, chromium, folder, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [*TAGTRAIL, "staff", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process, chromium.new_page() as page:
        try:
            page.goto(re.search(r"http://127\.0\.0\.1:\d+/#\S{40,}", process.stdout.readline())[0])
            see(page, "Real tags.")
            press(page, "Close the console", "Close")
            see(page, "The console is closed")
            assert process.wait(PATIENCE_S) == 0
        finally:
            process.terminate()
    assert list(scratch.iterdir()) == []


def test_a_damaged_venue_or_an_unknown_reader_stops_the_command(start_console, folder):
    assert "nonsense" in run("staff", folder, "--reader", "nonsense", "--no-browser", fails=True)
    (folder / "key").unlink()
    assert "key" in run("staff", folder, "--no-browser", fails=True)


def test_nothing_of_the_venue_is_given_without_this_starts_secret(start_console, folder):
    console, other = start_console(folder), start_console(folder)
    for path, body in (("/api/key", None), ("/api/state", None), ("/api/pack", {}), ("/api/enter", {})):
        for secret in ("", other.secret, "é"):
            assert console.fetch(path, body, X_Secret=secret)[0] == 401
    assert console.secret.encode() not in console.fetch("/", X_Secret="")[1]
    assert console.fetch("/api/key")[0] == 200


def test_the_address_that_starts_the_browser_works_once(start_console, folder):
    console = start_console(folder)
    ticket = console.running.launch_url.partition("#")[2]
    assert console.fetch("/api/key", X_Secret=ticket)[0] == 401
    assert json.loads(console.fetch("/api/enter", {}, X_Secret=ticket)[1]) == {"secret": console.secret}
    assert console.fetch("/api/enter", {}, X_Secret=ticket)[0] == 401


@pytest.mark.parametrize(
    "header", [{"Origin": "http://127.0.0.1:1"}, {"Sec_Fetch_Site": "same-site"}, {"Host": "example.org"}]
)
def test_other_origins_are_refused_even_with_the_secret(start_console, folder, header):
    assert start_console(folder).fetch("/api/key", **header)[0] in (400, 403)


def test_a_window_that_shows_the_other_kind_of_tag_starts_nothing(start_console, folder):
    console = start_console(folder)
    shown = str(console.call("state")["opening"])
    console.call("rehearsal", {"rehearsal": False})
    assert console.fetch("/api/tags/start", {"job": "rekey"}, X_Opening=shown)[0] == 409
    assert console.call("state")["tasks"] == {}


def test_the_secret_stays_out_of_addresses_cookies_and_previews(open_console, folder):
    page, sent = open_console(folder), []
    console = page.console
    page.context.on("request", sent.append)
    go(page, "Publish")
    page.frame_locator("iframe").locator("body[data-ready]").wait_for()
    guide = page.frames[1]
    assert not guide.url.startswith(console.origin + "/")
    assert (
        console.secret not in guide.evaluate("JSON.stringify([localStorage, document.referrer])") + page.url
    )
    assert guide.evaluate("() => { try { return parent.document.title; } catch { return null; } }") is None
    for request in sent:
        is_own = request.url.startswith(f"{console.origin}/api/")
        assert console.secret not in request.url + ("" if is_own else str(request.headers))
    assert page.context.cookies() == []
    assert console.fetch(re.sub(r"guide/[^/]+", "guide/guess", guide.url), X_Secret="")[0] == 404


def test_an_address_without_the_secret_says_what_to_do(open_console, folder):
    page = open_console(folder)
    page.evaluate("localStorage.clear()")
    page.reload()
    see(page, "This address is not the whole one")


@pytest.mark.parametrize(
    "name", ["../x", "a/../../x", "/x", "..\\x", "C:x", "a//b", "", "nul.jpg", "x. ", "a\0", "x" * 300]
)
def test_an_upload_stays_in_its_folder(tmp_path, name):
    with pytest.raises(uploads.BadRequestError):
        uploads.Upload(tmp_path / "upload").add(name, BytesIO(b"x"), 1)
    assert list(tmp_path.iterdir()) == []


def test_uploads_past_a_limit_are_refused(start_console, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_MEGABYTES", 2)
    monkeypatch.setattr(uploads, "MOST_FILES", 2)
    console = start_console()

    def send(name, size):
        return console.fetch(f"/api/setup/files?path={quote(name)}", b"x" * size, "PUT")

    assert b"over 2 MB" in send("large.jpg", 2_000_001)[1]
    assert [send(name, 2_000_000)[0] for name in ("ä.jpg", "b.jpg", "b.jpg", "c.jpg")] == [200, 200, 200, 400]


def test_closing_ends_a_round_in_good_order(start_console, folder, pn532):
    with listen(0) as listener, running_console(folder, pn532.path, listener) as running:
        (console := Console(running)).call("tags/start", {"job": "write"})
        wait_until(lambda: console.call("state")["tasks"]["tags"].get("next"))
        assert is_round_under_way(folder)
    assert not is_round_under_way(folder)
