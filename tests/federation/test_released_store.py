"""`tests/released/ratings/north.db` was written by release 0.1.0, and never changes."""

import shutil
from pathlib import Path

import pytest

from federation.database import serving_lock
from federation.errors import StoreError
from federation.store import Store

RELEASED = Path(__file__).parents[1] / "released/ratings/north.db"


def test_a_released_store_opens_whole(tmp_path):
    store = Store(Path(shutil.copy(RELEASED, tmp_path)))
    expected = [
        (f"user-{user}", f"{item:03}", 1 + (user + item) % 5) for user in range(1, 16) for item in range(4)
    ]
    assert sorted(store.ratings()) == sorted([*expected, ("user-1", "rare", 4.5)])
    assert (store.scale, store.partners(), store.trait("occupation")) == (
        (1, 5),
        {"south"},
        {"user-1": "cooper"},
    )
    assert store.totals().shared == 60
    assert store.forget("user-1") == 5
    assert b"cooper" not in store.path.read_bytes()
    assert store.add([("new", "000", 2)]).new == 1
    assert store.totals().ratings == 57


def test_it_is_not_upgraded_under_a_running_server(tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path))
    with serving_lock(path), pytest.raises(StoreError, match="Stop its repository"):
        Store(path)
    assert path.read_bytes() == RELEASED.read_bytes()
