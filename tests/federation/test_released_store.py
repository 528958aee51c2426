"""`tests/released/ratings/north.db` was written by release 0.1.0, and never changes."""

import shutil
from pathlib import Path

import pytest

from federation.database import save_settings, serving_lock, writing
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


def test_what_version_2_held_back_stays_withdrawn(stored):
    store = stored("s", [(f"u{user}", f"{item:02}", 3) for item in range(12) for user in range(5)])
    with writing(store.path) as db:
        for column in ("summed", "reserve"):
            db.execute(f"ALTER TABLE items DROP COLUMN {column}")
        db.execute("PRAGMA user_version = 2")
        save_settings(db, has_erased=True, blur_secret="fixed")
    upgraded = Store(store.path)
    assert upgraded.shared().ratings.items == ["01", "05", "06"]  # As 0.2.0 shares them.
    assert upgraded.totals().ratings == 60
    upgraded.add([(f"new-{user}", f"{item:02}", 3) for item in range(12) for user in range(5)])
    assert upgraded.totals().shared == 120
