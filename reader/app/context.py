"""What all of an app's visitors share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock

from reader.app.ratings import RatingsService
from reader.tap import Reader
from reader.venue import Venue


@dataclass
class AppContext:
    reader: Reader
    folder: Path | None = None
    """The venue's folder, in which visits are saved. None saves nothing."""
    ratings: RatingsService | None = None
    warn: Callable[[str], None] = lambda message: None
    """Tells staff of something that visitors cannot put right."""
    in_sandbox: bool = False
    """While taps go to tags that will be thrown away, visits are not saved either."""
    lock: RLock = field(default_factory=RLock)
    """Held for anything that touches the reader, a tag or a visit."""

    @property
    def venue(self) -> Venue:
        return self.reader.venue

    @property
    def title(self) -> str:
        """For staff. Visitors never see the folder's name."""
        return self.venue.settings.title or (self.folder.resolve().name if self.folder else "")

    @property
    def ratings_problem(self) -> str | None:
        problem = self.ratings and self.ratings.problem
        return f"Ratings wait on this device: {problem}" if problem else None

    @property
    def has_rooms(self) -> bool:
        catalogue = self.venue.catalogue
        return len({catalogue.items[number].cluster for number in catalogue.active}) > 1
