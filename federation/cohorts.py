"""When new and changed ratings may enter the sums that partners see.

A floor on each sum is not enough over time: today's sum minus yesterday's would be the one rating added in
between. So a rating waits, and two conditions let it in.

- Its item is *ready*: `floor` ratings of it wait. They enter together, as a cohort, so that the change in
  that item's sums is not one person's.
- `floor` people have each rated an item that was then ready. All ready items are *released* together, so
  that the list of items whose sums change is not one person's either.

An erasure can't wait for others. `blurring` and `withdrawals` hide it instead.
"""

import secrets
import sqlite3
from collections.abc import Sequence

import numpy as np

from federation import profiles, withdrawals
from federation.database import save_settings, setting
from federation.profiles import Profile
from federation.ratings import Array


def admit(db: sqlite3.Connection, changed: Sequence[Profile], rated: Sequence[Array]) -> None:
    """Save profiles in which the items `rated` have just changed, and make a release if one is due."""
    floor, release, people = (setting(db, name) for name in ("floor", "next_release", "people_waiting"))
    ready = _ready_items(db, floor)
    for profile, items in zip(changed, rated, strict=True):
        if profile.counted_in != release and ready[items].any():
            profile.counted_in, people = release, people + 1
    save_settings(db, people_waiting=people)
    if people >= floor:
        by_user = {one.user: one for one in (*profiles.read_all(db, waiting_only=True), *changed)}
        entered = [one for one in by_user.values() if _enter_sums(one, ready)]
        changed = list({one.user: one for one in (*changed, *entered)}.values())
        _count_as_summed(db, floor)
        withdrawals.renew(db, np.flatnonzero(ready))
        start_next_release(db)
    profiles.save(db, changed)


def regroup(db: sqlite3.Connection) -> None:
    """Start again under a new floor: sum all ratings of the items that have enough raters.

    Withdrawn items stay withdrawn, or changing the floor and back would show which had gone by chance.
    """
    db.execute("UPDATE items SET waiting = raters, summed = 0")
    floor, everyone = setting(db, "floor"), profiles.read_all(db)
    ready = _ready_items(db, floor)
    for profile in everyone:
        profile.ratings["summed"] = np.nan
        _enter_sums(profile, ready)
    _count_as_summed(db, floor)
    never_shared = db.execute("SELECT number FROM items WHERE summed > 0 AND reserve IS NULL")
    withdrawals.renew(db, np.array([number for (number,) in never_shared]))
    profiles.save(db, everyone)
    start_next_release(db)


def leave(db: sqlite3.Connection, profile: Profile) -> None:
    """An erased user no longer counts towards the next release."""
    if profile.counted_in == setting(db, "next_release"):
        save_settings(db, people_waiting=setting(db, "people_waiting") - 1)


def start_next_release(db: sqlite3.Connection) -> None:
    save_settings(
        db, people_waiting=0, next_release=secrets.token_hex(8), shared_revision=secrets.token_hex(8)
    )


def _count_as_summed(db: sqlite3.Connection, floor: int) -> None:
    db.execute("UPDATE items SET summed = raters, waiting = 0 WHERE waiting >= ?", (floor,))


def _ready_items(db: sqlite3.Connection, floor: int) -> Array:
    """For each item number, whether `floor` ratings of that item wait."""
    ready = np.zeros(db.execute("SELECT coalesce(max(number), 0) + 1 FROM items").fetchone()[0], bool)
    found = db.execute("SELECT number FROM items WHERE waiting >= ?", (floor,))
    ready[[number for (number,) in found]] = True
    return ready


def _enter_sums(profile: Profile, ready: Array) -> bool:
    """Put the profile's waiting ratings of ready items into the sums. Returns whether it had any."""
    entering = profile.waiting & ready[profile.ratings["item"]]
    profile.ratings["summed"][entering] = profile.ratings["value"][entering]
    return bool(entering.any())
