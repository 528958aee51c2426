"""Reads the stores of earlier releases. Each function runs inside the upgrade's one transaction."""

import sqlite3

import numpy as np

from federation import blurring, database, profiles, withdrawals
from federation.database import setting
from federation.ratings import Ratings


def take_out_version_1(db: sqlite3.Connection) -> tuple[Ratings, dict[str, dict[str, str]]]:
    """Version 1 had a row for each rating and trait. Returns them, and drops their tables."""
    ratings = Ratings.of(db.execute("SELECT user, item, rating FROM ratings"))
    traits: dict[str, dict[str, str]] = {}
    for user, trait, value in db.execute("SELECT user, trait, value FROM traits"):
        traits.setdefault(user, {})[trait] = value
    for table in ("ratings", "traits", "items"):
        db.execute(f"DROP TABLE {table}")
    return ratings, traits


def from_version_2(db: sqlite3.Connection) -> None:
    """Partners must see no change, so the items that version 2 was holding back become withdrawn ones.

    After any erasure it held back half of the items that were just at the floor, chosen by its secret.
    """
    for statement in database.NEW_IN_VERSION_3:
        db.execute(statement)
    names = dict(db.execute("SELECT number, item FROM items"))
    numbers, ratings = np.array(list(names), int), profiles.joined(profiles.read_all(db))[0]
    summed = np.bincount(ratings["item"][profiles.is_summed(ratings)], minlength=max(names, default=0) + 1)
    db.executemany("UPDATE items SET summed = ? WHERE number = ?", np.c_[summed[numbers], numbers].tolist())
    withdrawals.renew(db, numbers)
    if setting(db, "has_erased") and (floor := setting(db, "floor")) > 1:
        least = floor + (blurring.draw(setting(db, "blur_secret"), "held back", list(names.values())) > 0)
        held_back = numbers[(summed[numbers] > 0) & (summed[numbers] < least)]
        db.executemany("UPDATE items SET reserve = 0 WHERE number = ?", held_back[:, None].tolist())
    db.execute("DELETE FROM settings WHERE name = 'has_erased'")
