import socket
from http.client import HTTPConnection
from itertools import product
from urllib.parse import urlsplit

import pytest

from reader.app.server import listen, local_app, serving
from tests.support.cli import invoke


@pytest.fixture(scope="module")
def url():
    app = local_app(__name__)
    app.route("/", methods=["GET", "POST"])(lambda: {})
    with listen(0) as listener, serving(app, listener) as address:
        yield address


def ask(url, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=20)
    connection.request(method, "/", headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(url, headers):
    for method in ("GET", "POST"):
        assert ask(url, method).status == 200
        assert ask(url, method, **headers).status in (400, 403)


@pytest.mark.parametrize(
    ("open_to_links", "let_in"),
    [
        (False, {("/", "document")}),
        (True, {("/", "document"), ("/", "iframe"), ("/page", "document"), ("/page", "iframe")}),
    ],
)
def test_only_links_may_come_from_elsewhere(open_to_links, let_in):
    app = local_app(__name__, open_to_links=open_to_links)
    app.get("/", endpoint="start")(dict)
    app.get("/page")(dict)
    for path, use in product(("/", "/page"), ("document", "iframe", "script", "empty")):
        answer = app.test_client().get(path, headers={"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": use})
        assert answer.status_code == (200 if (path, use) in let_in else 403)


def test_the_page_may_load_nothing_from_elsewhere(url):
    policy = ask(url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {
        "'none'", "'self'", "'script'",
    }  # fmt: skip


def test_many_open_connections_lock_nobody_out(url, stack):
    place = urlsplit(url)
    for _ in range(200):
        stack.enter_context(socket.create_connection((place.hostname, place.port)))
    assert ask(url).status == 200


def test_it_listens_on_loopback_and_names_a_busy_port():
    with listen(0) as busy:
        host, port = busy.getsockname()
        assert (busy.family, host) == (socket.AF_INET, "127.0.0.1")
        result = invoke("demo", "--port", port, "--no-browser")
    assert result.exit_code == 1
    assert f"Port {port} is in use" in result.output
