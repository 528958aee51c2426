import sqlite3
import struct
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from federation import limits, profiles
from federation.errors import InvalidError, StoreError
from federation.ratings import Ratings
from federation.store import Added, Store


def raters(count, item="a", start=0):
    return [(f"u{user}", item, 3.0) for user in range(start, start + count)]


def shared(store):
    return list(store.shared().ratings)


def test_ids_stay_text(stored):
    rows = [
        ("007", "007", 1.0),
        ("7", "7", 2.0),
        ("'; DROP TABLE ratings; --", "東京\0/*", 3.0),
        ("7", "1e3", 4.0),
    ]
    assert sorted(Store(stored("s?#%", rows).path).ratings()) == sorted(rows)


def test_the_last_of_repeated_ratings_wins_and_all_are_accounted_for(stored):
    store = stored("s", [("u", "a", 1), ("u", "b", 2)])
    added = store.add([("u", "a", 1), ("u", "b", 3), ("u", "c", 4), ("u", "c", 5)])
    assert added == Added(new=1, changed=1, unchanged=1, repeated=1)
    assert list(store.ratings()) == [("u", "a", 1), ("u", "b", 3), ("u", "c", 5)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("u", "a", 6), "outside the scale of 1 to 5"),
        (("u", "a", float("nan")), "outside the scale"),
        (("u", "a", "4"), "must be a number"),
        ((7, "a", 4), "must be text"),
        (("u", "", 4), "1 to 200 characters"),
        (("u", "a" * 201, 4), "1 to 200 characters"),
        (("\ud800", "a", 4), "not valid Unicode"),
    ],
)
def test_one_bad_row_stores_nothing(stored, row, message):
    store = stored("s")
    with pytest.raises(InvalidError, match=message):
        store.add([("fine", "a", 3), row])
    assert store.totals().ratings == 0


@pytest.mark.parametrize("limit", ["MAX_RATINGS", "MAX_ITEMS"])
def test_past_a_limit_nothing_changes(stored, monkeypatch, limit):
    store = stored("s", [("u", "a", 1)])
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InvalidError, match="the limit is 2"):
        store.add([("u", "a", 5), ("u", "b", 1), ("u", "c", 1)])
    assert list(store.ratings()) == [("u", "a", 1)]


def test_a_forgotten_user_is_in_no_file(stored, planted, tmp_path):
    store = stored("s", planted())
    with closing(sqlite3.connect(store.path)) as other_process:
        other_process.execute("SELECT count(*) FROM items").fetchall()  # Keeps the log file in being.
        store.add(
            [("erase-me", f"{item:03}", 2) for item in range(9)], {"erase-me": {"occupation": "cooper"}}
        )
        assert store.forget("erase-me") == 9
        left = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"erase-me" not in left and b"cooper" not in left
    assert store.totals().ratings == len(planted())


def test_no_trace_stays_after_rows_have_moved_between_pages(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(profiles, "USER_TABLES", profiles.USER_TABLES[:2])
    store, rng = stored("s"), np.random.default_rng(0)
    mark = {f"person-{number:03}": 1 + number / 997 for number in range(120)}
    for _ in range(6):  # Rows grow, and some past a page.
        users = rng.permutation(list(mark))[:60].tolist()
        store.add(
            (user, str(item), mark[user]) for user in users for item in rng.choice(900, rng.integers(1, 90))
        )
    for user in list(mark)[1::6]:
        store.forget(user)
        left = b"".join(file.read_bytes() for file in tmp_path.iterdir())
        assert user.encode() not in left and struct.pack("<d", mark[user]) not in left


def test_a_damaged_rating_is_reported(stored):
    path = stored("s", [("u", "a", 3.14)]).path
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 3.14), struct.pack("<d", 2.14)))
    with pytest.raises(StoreError, match="is damaged"):
        Store(path).read()


def test_a_table_is_checked_like_rows(stored):
    with pytest.raises(InvalidError, match=r"outside the scale .*user 'v', item 'b'"):
        stored("s").add(Ratings.of([("u", "a", 3), ("v", "b", 6)]))


def test_other_files_are_refused_and_left_alone(tmp_path, stored):
    (tmp_path / "ratings.csv").write_text("user,item,rating\n" * 50)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE mine (x)")
    with closing(sqlite3.connect(stored("newer").path)) as db:
        db.execute("PRAGMA user_version = 4")
    for name, message in (
        ("ratings.csv", "not a database"),
        ("other.db", "not a ratings"),
        ("newer.db", "version 4"),
    ):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=message):
            Store(tmp_path / name, create=True)
        assert (tmp_path / name).read_bytes() == before


def test_a_store_keeps_its_scale_and_has_one_server(stored):
    store = stored("s", [("u", "a", 0)], scale=(0, 10))
    with pytest.raises(InvalidError, match="has the scale 0 to 10"):
        Store(store.path, create=True, scale=(1, 5))
    with store.serving_lock(), pytest.raises(StoreError, match="already being served"), store.serving_lock():
        pass


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))", 3),
        ("store.cohorts.start_next_release = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)", -9),
        ("store.cohorts.start_next_release = lambda *_, **__: signal.default_int_handler(2, None)", 4),
    ],
    ids=["full disk", "kill -9", "Ctrl-C"],
)
def test_a_fault_during_a_load_loses_nothing(stored, fault, status):
    path = stored("s", raters(7)).path
    script = f"""
import os, pathlib, resource, signal, sys
from federation import store
{fault}
try:
    store.Store(pathlib.Path(sys.argv[1])).add((f"u{{n}}", "a", 5) for n in range(5000))
except store.StoreError:
    sys.exit(3)
except KeyboardInterrupt:
    sys.exit(4)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == status
    assert shared(Store(path)) == raters(7)
    assert Store(path).add(raters(1, "b")).new == 1
