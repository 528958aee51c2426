"""Brings the taps of `tap` and `replay` into the folder's snapshot of its emulated tags.

Each such command is a process of its own, so the count of visits since the last save is kept with the
emulated tags. As on a real reader, the snapshot changes only after several visits.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from emulator.store import Tags
from reader.snapshot import VISITS_BETWEEN_SAVES, warn_unsaved
from reader.storage.readings import Reading
from reader.storage.snapshot import SavedSnapshot
from tagformat.errors import TagtrailError, UnusableTagError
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


def unsaved_returns(tags: Tags) -> dict[int, int]:
    """By item, the taps that added no visit and that the snapshot does not know of yet."""
    query = "SELECT item, returns FROM unsaved_taps WHERE returns"
    return dict(tags.database.execute(query)) if tags.database else {}


def save_snapshot_if_due(tags: Tags, folder: Path) -> None:
    """Saves the tags first, so that the snapshot is never ahead of them.

    From then on the taps count, so a snapshot that can't be saved is no error. The next call tries again.
    """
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
    try:
        SavedSnapshot(folder, tags.venue, emulated=True).add(readings)
    except (TagtrailError, OSError) as error:
        return warn_unsaved(error)
    database.execute("DELETE FROM unsaved_taps")
    database.execute("UPDATE unsaved_visits SET visits = 0")
