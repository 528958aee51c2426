"""Where work is done: among a venue's real tags, or in its rehearsal.

A rehearsal has the venue's catalogue and passwords, emulated tags, and a folder of its own for all that is
learnt from them. A command chooses the place once, and the code below it is the same for both.
"""

from pathlib import Path
from typing import NamedTuple

# Each place has its own of these.
HISTORY_FILE = "history.sqlite"
SNAPSHOT_FILE = "device.sqlite"
EVIDENCE_FILE = "evidence.npz"

REHEARSAL_FOLDER = "rehearsal"
BACKUPS_FOLDER = "backups"
EMULATOR = "emulator"
"""The name of the reader that stands for the rehearsal."""


class Place(NamedTuple):
    venue_folder: Path
    is_rehearsal: bool = False

    @classmethod
    def of_reader(cls, venue_folder: Path, reader: str) -> "Place":
        return cls(venue_folder, reader == EMULATOR)

    @property
    def folder(self) -> Path:
        return self.venue_folder / REHEARSAL_FOLDER if self.is_rehearsal else self.venue_folder

    @property
    def backups(self) -> Path:
        return self.venue_folder / BACKUPS_FOLDER / ("emulated" if self.is_rehearsal else "real")


def both_places(venue_folder: Path) -> tuple[Place, Place]:
    return Place(venue_folder), Place(venue_folder, is_rehearsal=True)
