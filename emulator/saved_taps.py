"""Brings the taps of `tap` and `replay` into the folder's snapshot of its emulated tags.

Each such command is a process of its own, so the count of visits since the last save is kept with the
emulated tags. As on a real reader, the snapshot changes only after several visits.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from emulator.store import Tags
from reader.snapshot import VISITS_BETWEEN_SAVES
from reader.storage.readings import Reading
from reader.storage.snapshot import SavedSnapshot
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image


def note_taps(tags: Tags, returns: Mapping[int, int], new_visits: int) -> None:
    """`returns` has every item that was tapped, with its taps that added no visit. Saved with the tags."""
    assert tags.database
    tags.database.executemany(
        "INSERT INTO unsaved_taps VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET returns = returns + excluded.returns",
        returns.items(),
    )
    tags.database.execute("UPDATE unsaved_visits SET visits = visits + ?", (new_visits,))


def save_snapshot_if_due(tags: Tags, folder: Path) -> None:
    """Saves the tags first, so that the snapshot is never ahead of them."""
    database = tags.database
    assert database
    if database.execute("SELECT visits FROM unsaved_visits").fetchone()[0] < VISITS_BETWEEN_SAVES:
        return
    tags.save()
    readings = []
    for item, returns in database.execute("SELECT * FROM unsaved_taps").fetchall():
        firmware = tags.peek(item)
        with suppress(UnusableTagError):
            label, head, _ = decode_image(firmware.chip, firmware.user_area())
            readings.append(Reading(firmware.uid, firmware.chip, label, head, returns=returns))
    SavedSnapshot(folder, tags.venue, emulated=True).add(readings)
    database.execute("DELETE FROM unsaved_taps")
    database.execute("UPDATE unsaved_visits SET visits = 0")
