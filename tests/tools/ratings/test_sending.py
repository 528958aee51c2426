import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from federation.store import Store
from tagformat.errors import TagtrailError
from tests.support.rigs import wait_until
from tools.ratings.outbox import OUTBOX_FILE, read_outbox
from tools.ratings.sending import open_ratings

RELEASED = Path(__file__).parents[2] / "released/ratings"


@pytest.fixture
def stack(require):
    require(find_spec("zenoh"), "the federation extra")
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def app(stack, tmp_path, warnings):
    return lambda repository: stack.enter_context(
        open_ratings(str(repository), None, tmp_path, warnings.append)
    )


@pytest.fixture
def serve(stack):
    from federation.network import Network
    from federation.repository import Repository, RepositorySettings

    def start(store, address=None):
        settings = RepositorySettings("only", desk=address and Network((address,)))
        return stack.enter_context(Repository(store, settings))

    return start


@pytest.fixture
def address(stack):
    from federation.network import free_address

    return free_address()


def test_a_released_outbox_is_sent_whole(app, serve, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    store = Store(tmp_path / "north.db")
    serve(store)
    app(store.path)
    wait_until(lambda: not (tmp_path / OUTBOX_FILE).exists())
    assert list(store.read(["visitor-a", "visitor-b", "user-2"])) == [
        ("visitor-a", "007", 5),
        ("visitor-a", "014", 3),
        ("visitor-b", "002", 1),
    ]


def test_two_apps_on_one_folder_lose_no_rating_and_no_erasure(app, serve, tmp_path):
    store = Store(tmp_path / "ratings.db", create=True)
    store.add([("earlier", "001", 3)])
    apps = [app(store.path), app(store.path)]
    apps[0].forget("earlier")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: apps[n % 2].rate(f"v{n}", "007", 5), range(12)))
    apps[1].forget("v0")
    assert len(read_outbox(tmp_path)) == 13
    assert not apps[1].is_erased("earlier")

    serve(store)
    assert apps[0].is_erased("v0", wait_s=60)
    assert {user for user, _, _ in store.ratings()} == {f"v{n}" for n in range(1, 12)}


def test_an_app_leaves_what_is_meant_for_another_repository(app, serve, tmp_path, warnings):
    down, up = (Store(tmp_path / name, create=True) for name in ("down.db", "up.db"))
    app(down.path).forget("a")
    serve(up)
    other = app(up.path)
    other.forget("a")
    other.rate("b", "007", 4)
    wait_until(lambda: len(read_outbox(tmp_path)) == 1)
    assert list(up.ratings()) == [("b", "007", 4)]
    assert not other.is_erased("a")
    assert f"--repository {down.path}" in warnings[-1]


def test_a_mistyped_store_is_refused(app, tmp_path):
    with pytest.raises(TagtrailError, match=r"--repository can't be used: there is no store at .*nroth"):
        app(tmp_path / "nroth.db")


def test_a_silent_address_is_reported_and_its_ratings_follow_a_correction(
    app, serve, address, tmp_path, warnings
):
    with open_ratings(address, None, tmp_path, warnings.append) as mistyped:
        mistyped.rate("a", "007", 5)
        assert address in mistyped.problem and mistyped.predict({}, ["007"]) is None
    assert warnings == [f"Ratings wait on this device: {mistyped.problem}"]
    serve(store := Store(tmp_path / "ratings.db", create=True))
    app(store.path)
    wait_until(lambda: list(store.ratings()) == [("a", "007", 5)])


def test_another_scale_is_refused_at_once_or_when_it_shows(app, serve, address, tmp_path):
    store = Store(tmp_path / "ten.db", create=True, scale=(1, 10))
    early = app(address)
    early.rate("a", "007", 5)
    serve(store, address)
    for repository in (store.path, address):
        with pytest.raises(TagtrailError, match="rates from 1 to 10"):
            app(repository)
    wait_until(lambda: "rates from 1 to 10" in early.problem)
    assert early.predict({}, ["007"]) is None
    assert (store.totals().ratings, len(read_outbox(tmp_path))) == (0, 1)


@pytest.mark.parametrize("content", [b"", bytes(90), b"\xff", b'{"version": 1, "letters": [[7]]}'])
def test_a_damaged_outbox_is_set_aside_and_ratings_go_on(app, serve, tmp_path, warnings, content):
    (tmp_path / OUTBOX_FILE).write_bytes(content)
    serve(store := Store(tmp_path / "ratings.db", create=True))
    app(store.path).rate("a", "007", 5)
    wait_until(lambda: list(store.ratings()) == [("a", "007", 5)])
    (kept,) = tmp_path.glob("*damaged*")
    assert kept.read_bytes() == content and str(kept) in warnings[0]


def test_a_newer_outbox_is_left_alone_and_ratings_are_off(app, address, tmp_path, warnings):
    (tmp_path / OUTBOX_FILE).write_bytes(b'{"version": 3}')
    assert app(address) is None and "newer tagtrail" in warnings[0]
    assert (tmp_path / OUTBOX_FILE).read_bytes() == b'{"version": 3}'


def test_ratings_wait_for_a_damaged_store_to_be_restored(app, serve, tmp_path, warnings):
    path = Store(tmp_path / "ratings.db", create=True).path
    backup = path.read_bytes()
    path.write_bytes(bytes(100) + backup[100:])
    app(path).rate("a", "007", 5)
    assert "not a database" in warnings[0]
    path.write_bytes(backup)
    serve(store := Store(path))
    wait_until(lambda: list(store.ratings()) == [("a", "007", 5)])


@pytest.mark.parametrize("fault", ["expired", "must hold a member's"])
def test_ratings_wait_for_a_new_certificate(stack, address, tmp_path, warnings, monkeypatch, fault):
    from federation import certificates
    from federation.network import KEY_FILE, Network
    from federation.repository import Repository, RepositorySettings

    desk, kiosk = certificates.issue(tmp_path / "keys", {"desk": [], "kiosk": []})
    shutil.copytree(kiosk, good := tmp_path / "good")
    if fault == "expired":
        shutil.rmtree(kiosk)
        monkeypatch.setattr(certificates, "_MEMBER_DAYS", -0.5)
        certificates.issue(tmp_path / "keys", {"kiosk": []})
    else:
        (kiosk / KEY_FILE).write_bytes(b"")
    store = Store(tmp_path / "ratings.db", create=True)
    stack.enter_context(Repository(store, RepositorySettings("only", desk=Network((address,), (), desk))))
    stack.enter_context(open_ratings(address, kiosk, tmp_path, warnings.append)).rate("a", "007", 5)
    assert fault in warnings[0]
    shutil.copytree(good, kiosk, dirs_exist_ok=True)
    wait_until(lambda: list(store.ratings()) == [("a", "007", 5)])
