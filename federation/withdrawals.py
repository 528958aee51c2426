"""Which items an erasure takes out of the sums that partners see.

An item that is left with fewer raters than the floor must go, and a partner sees it go. If only those went,
they would list what the erased person rated. So each erasure also withdraws some other items, by chance.

- They are items with few raters, like those that had to go. One with a rater to spare may go too, or those
  that go at the next erasure would be the ones that this person brought down to the floor.
- They outnumber those that had to go, whether this person rated much or little.
- Every withdrawn item returns in the same way: with its next cohort of new ratings. If those withdrawn by
  chance came back sooner, the ones that stayed away would be the person's.

The chance is settled in advance. Each item has a secret `reserve`, drawn from an exponential distribution.
An erasure takes a little from it, and at 0 the item is withdrawn. What is left has the same distribution as
a new draw, so it records nothing about the erased. And if a backup is restored and its erasures are made
again, the same items go again, where new draws would show which ones had no choice.
"""

import secrets
import sqlite3

import numpy as np

from federation import profiles
from federation.database import setting
from federation.profiles import Profile
from federation.ratings import Array

_OTHERS_FOR_EACH = 2
"""How many items at the floor go by chance for each that has to, roughly."""
_RISK_WITH_A_SPARE_RATER = 0.25
"""Compared with that of an item at the floor. More would hide little more, and withdraw more ratings."""


def withdraw(db: sqlite3.Connection, erased: Profile) -> None:
    """Call this while `erased` is still counted in the store."""
    floor = setting(db, "floor")
    query = "SELECT number, summed, reserve FROM items WHERE reserve > 0 AND summed BETWEEN ? AND ?"
    found = db.execute(query, (floor, floor + 1)).fetchall()
    if floor == 1 or not found:
        return
    numbers, raters, reserves = map(np.array, zip(*found, strict=True))
    theirs = np.isin(numbers, erased.ratings["item"][profiles.is_summed(erased.ratings)])
    risks = np.where(raters == floor, 1, _RISK_WITH_A_SPARE_RATER)
    # At least an average person's share, or nothing would go by chance when this one rated none of them.
    share = max(risks[theirs].sum() / risks.sum(), floor / profiles.count(db))
    reserves = np.maximum(reserves - _OTHERS_FOR_EACH * share * risks, 0)
    reserves[theirs & (raters == floor)] = 0
    _save(db, numbers, reserves)


def renew(db: sqlite3.Connection, numbers: Array) -> None:
    """Give these items a new reserve, which also ends their withdrawal."""
    _save(db, numbers, np.random.default_rng(list(secrets.token_bytes(16))).exponential(size=len(numbers)))


def withdrawn(db: sqlite3.Connection) -> set[str]:
    if setting(db, "floor") == 1:
        return set()
    return {item for (item,) in db.execute("SELECT item FROM items WHERE reserve = 0")}


def _save(db: sqlite3.Connection, numbers: Array, reserves: Array) -> None:
    rows = zip(reserves.tolist(), numbers.tolist(), strict=True)
    db.executemany("UPDATE items SET reserve = ? WHERE number = ?", rows)
