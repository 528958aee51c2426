"""Where things lie on a stick. The signature's version covers these names too.

tagtrail/venue.pack                          the pack
tagtrail/venue.signature                     the master's signature of it
tagtrail/KMT-482.20270104T185000Z.snapshot   the snapshot of device KMT-482, and the date of its pack
tagtrail/KMT-482.signature                   the signature of that device's pack, if the stick's was older
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

_DATE = "%Y%m%dT%H%M%SZ"


class Stick:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / "tagtrail"
        self.pack, self.signature = self.folder / "venue.pack", self.folder / "venue.signature"

    def snapshot_of(self, device: str, pack_made: datetime) -> Path:
        return self.folder / f"{device}.{pack_made:{_DATE}}.snapshot"

    def signature_of(self, device: str) -> Path:
        return self.folder / f"{device}.signature"

    def snapshots(self) -> list[Path]:
        """Hidden files are unfinished drafts, or what macOS keeps beside each file."""
        return sorted(self.folder.glob("[!.]*.snapshot"))

    def signatures(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.signature"))


def sender_of(snapshot: Path) -> tuple[str, datetime] | None:
    """The device's name and its pack's date, unless somebody else named the file."""
    name, _, date = snapshot.stem.rpartition(".")
    with suppress(ValueError):
        return name, datetime.strptime(date, _DATE).replace(tzinfo=UTC)
    return None
