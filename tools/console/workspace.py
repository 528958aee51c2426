"""What one running console has open: a venue, a kind of tag, its tasks and its temporary files."""

import tempfile
from pathlib import Path

from reader.app.server import BadRequestError, Json
from reader.core.catalogue import Catalogue, Item
from reader.screens.natural_order import floor_key
from reader.storage.place import EMULATOR, Place
from reader.storage.visit_files import drop_ended_visits
from reader.venue import VENUE_FILE, Venue
from tools.console.previews import Previews
from tools.console.recent import remember_venue
from tools.console.tasks import Area, Tasks
from tools.console.uploads import Upload

_MOST_FLOORS = 200


class Workspace:
    def __init__(self, folder: Path | None, reader: str, scratch: Path) -> None:
        """A `folder` that holds no venue yet is where the new one goes. `scratch` lasts as long as this."""
        self.rehearsal = reader == EMULATOR
        self._real_reader = "auto" if self.rehearsal else reader
        self._scratch = scratch
        self.tasks, self.previews = Tasks(), Previews()
        self._uploads: list[Upload] = []
        self.recovery_files = self.new_upload()
        self.open_folder: Path | None = None
        self.new_folder: Path | None = None
        self.opening = 0
        """Rises with each change of venue, or of the kind of tag."""
        self._loaded: tuple[str, Venue] | None = None
        if folder and (folder / VENUE_FILE).exists():
            self.open(folder)
        elif folder:
            self.new_folder = folder.resolve()

    @property
    def reader(self) -> str:
        return EMULATOR if self.rehearsal else self._real_reader

    @property
    def folder(self) -> Path:
        if not self.open_folder:
            raise BadRequestError("Open a venue first.")
        return self.open_folder

    @property
    def place(self) -> Place:
        return Place(self.folder, self.rehearsal)

    @property
    def venue(self) -> Venue:
        """For showing. It is read again when its file has changed, also by a command."""
        edition, loaded = self.edition, self._loaded
        if not loaded or loaded[0] != edition:
            loaded = self._loaded = edition, Venue.load(self.folder)
        return loaded[1]

    @property
    def edition(self) -> str:
        """Differs whenever the venue's file does."""
        status = (self.folder / VENUE_FILE).stat()
        return f"{status.st_ino} {status.st_mtime_ns} {status.st_size} {self.folder}"

    def open(self, folder: Path | None) -> None:
        if folder:
            Venue.load(folder)
            drop_ended_visits(folder)
            remember_venue(folder := folder.resolve())
        for upload in self._uploads:
            upload.discard()
        self.open_folder, self.new_folder = folder, None
        self.opening += 1
        self.tasks.announce()

    def rehearse(self, rehearsal: bool) -> None:
        self.tasks.dismiss(Area.TAGS, Area.REPORT)
        self.rehearsal = rehearsal
        self.opening += 1
        self.tasks.announce()

    def new_upload(self) -> Upload:
        """It is emptied at each change of venue."""
        self._uploads.append(upload := Upload(self.scratch_folder()))
        return upload

    def scratch_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def scratch_file(self, what: str) -> Path:
        """A new path, with the name under which the browser will save it."""
        return self.scratch_folder() / f"{self.folder.name}-{what}"


def floors_of(catalogue: Catalogue) -> list[str]:
    floors = {catalogue.items[number].floor for number in catalogue.active}
    return sorted(floors, key=floor_key)[:_MOST_FLOORS]


def item_card(item: Item) -> Json:
    """Enough to recognise an item."""
    picture = next((content.picture for content in item.content if content.picture), "")
    return {"id": item.id, "name": item.name, "room": item.cluster, "picture": picture}
