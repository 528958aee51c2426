"""A venue, and the folder that keeps it."""

import json
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from reader import keys
from reader.catalogue import Catalogue, Item
from reader.files import write_atomically
from reader.settings import Settings
from tagformat.chips import Chip, chip_named
from tagformat.errors import TagtrailError
from tagformat.framing import frame
from tagformat.image import Counters, empty_counters
from tagformat.layout import Label, Shape, align, choose_shape

VERSION = 1
VENUE_FILE = "venue.json"
KEY_FILE = "key"
_KEY_PREFIX = "tagtrail-key-1"


class VenueError(TagtrailError):
    """The folder is not a venue that can be used for this."""


@dataclass(frozen=True)
class Venue:
    id: int
    chip: Chip
    catalogue: Catalogue
    settings: Settings
    generations: tuple[int, ...] = (0,)
    """The password generations that tags may have, newest first. More than one during a rekey."""
    key: bytes | None = field(default=None, repr=False)
    """The master folder's key. A joined device has none."""
    lent_keys: tuple[bytes, ...] = field(default=(), repr=False)
    """A joined device's tap keys, one for each generation."""

    @classmethod
    def create(cls, items: list[Item], chip: Chip, settings: Settings | None = None) -> Self:
        key = secrets.token_bytes(keys.KEY_BYTES)
        return cls(keys.venue_id(key), chip, Catalogue(items), settings or Settings(), key=key)

    @property
    def tap_keys(self) -> tuple[bytes, ...]:
        key = self.key
        return tuple(keys.tap_key(key, number) for number in self.generations) if key else self.lent_keys

    def with_generation(self, generation: int) -> Self:
        return replace(self, generations=tuple(sorted({generation, *self.generations}, reverse=True)))

    def tag_secrets(self, uid: str) -> list[bytes]:
        return [keys.tag_secret(tap_key, uid) for tap_key in self.tap_keys]

    def link(self, number: int) -> str | None:
        item = self.catalogue.item(number)
        return item.url or self.settings.url.replace("{item}", quote(item.id, safe="")) or None

    def blank_tag(self, number: int, chip: Chip | None = None) -> tuple[bytes, Counters]:
        """The NDEF frame and the empty counters that flashing gives an item. May raise NoRoomError."""
        chip, catalogue = chip or self.chip, self.catalogue
        framed = frame(chip, url=self.link(number), text=catalogue.item(number).id)
        ledger = self.settings.half_life is None
        label = Label(self.id, number, catalogue.cluster_number(number), Shape(1, 2, ledger))
        label_end = align(len(framed), chip.page_bytes) + len(label.encode())
        slot_each = self.settings.algorithm != "trail"
        shape = choose_shape(chip, label_end, len(catalogue), ledger=ledger, slot_each=slot_each)
        return framed, empty_counters(label._replace(shape=shape))

    def describe(self) -> dict[str, Any]:
        """All but the secrets, as plain values for JSON or CBOR."""
        catalogue = self.catalogue
        return {
            "version": VERSION,
            "id": self.id,
            "chip": self.chip.name,
            "settings": self.settings._asdict(),
            "generations": list(self.generations),
            "clusters": catalogue.clusters,
            "retired": sorted(catalogue.retired),
            "new": sorted(catalogue.new),
            "items": [list(item) for item in catalogue.items],
        }

    @classmethod
    def from_description(
        cls, values: Any, key: bytes | None = None, lent_keys: tuple[bytes, ...] = ()
    ) -> Self:
        try:
            if values["version"] > VERSION:
                raise VenueError("This venue was saved by a newer tagtrail. Upgrade to open it.")
            items = map(Item._make, values["items"])
            catalogue = Catalogue(items, values["retired"], values["new"], values["clusters"])
            chip, settings = chip_named(values["chip"]), Settings(**values["settings"])
            venue = cls(values["id"], chip, catalogue, settings, tuple(values["generations"]), key, lent_keys)
        except (KeyError, TypeError, AttributeError) as error:
            raise VenueError(f"The venue's description is damaged ({error!r}).") from error
        if key and keys.venue_id(key) != venue.id:
            raise VenueError("The key belongs to another venue. Put back this venue's copy of the key.")
        return venue

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        path, key_path = Path(folder, VENUE_FILE), Path(folder, KEY_FILE)
        if not path.is_file():
            raise VenueError(f"{folder} is not a venue. Make one with `tagtrail init` or `tagtrail join`.")
        try:
            values = json.loads(path.read_bytes())
            lent_keys = tuple(map(bytes.fromhex, values.get("lent_keys", ())))
        except (ValueError, TypeError, AttributeError) as error:
            raise VenueError(f"{path} is damaged: {error}") from error
        return cls.from_description(values, None if lent_keys else read_key(key_path), lent_keys)

    def save(self, folder: Path) -> None:
        """The key goes first, and the description last, so a folder is never a venue without its key."""
        if self.key and not (folder / VENUE_FILE).exists():
            write_atomically(folder / KEY_FILE, f"{_KEY_PREFIX} {self.key.hex()}\n".encode())
        values = self.describe() | {"lent_keys": [key.hex() for key in self.lent_keys]}
        write_atomically(folder / VENUE_FILE, json.dumps(values, ensure_ascii=False).encode())


def read_key(path: Path) -> bytes:
    try:
        prefix, digits = path.read_text(encoding="utf-8-sig").split()
        key = bytes.fromhex(digits)
    except FileNotFoundError:
        raise VenueError(f"The venue's key, {path}, is missing. Put your copy of it there.") from None
    except ValueError:
        prefix, key = "", b""
    if prefix != _KEY_PREFIX or len(key) != keys.KEY_BYTES:
        raise VenueError(f"{path} is not a tagtrail key. Put your copy of the venue's key there.")
    return key
