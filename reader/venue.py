"""A venue, and the folder that keeps it."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import msgspec

from reader import keys
from reader.core.catalogue import Catalogue, Item
from reader.core.settings import Settings
from reader.storage.files import write_atomically
from reader.storage.recorded_tags import RecordedTags, load_recorded_tags
from reader.storage.versions import require_known_version
from tagformat.chips import Chip, chip_named
from tagformat.errors import TagtrailError
from tagformat.framing import frame
from tagformat.image import Counters, empty_counters
from tagformat.layout import Label, Shape, align, choose_shape

VERSION = 2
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
    plans: Mapping[str, str] = field(default_factory=dict)
    """For each floor that has a plan, the name of that picture in the `media` folder."""
    recorded_tags: RecordedTags = field(default_factory=dict, repr=False)
    """Staff rounds keep these in a file of their own, which `load` reads and `save` leaves alone."""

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

    def own_page(self, number: int) -> str | None:
        """The item's page on the venue's own website."""
        item = self.catalogue.item(number)
        return item.url or self.settings.url.replace("{item}", quote(item.id, safe="")) or None

    def link(self, number: int) -> str | None:
        """What the item's tag and label link to. The guide goes by number, which outlasts a change of id."""
        return f"{self.settings.guide}#{number}" if self.settings.guide else self.own_page(number)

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
            "items": catalogue.items,
            "plans": dict(self.plans),
        }

    @classmethod
    def from_description(
        cls, values: Any, key: bytes | None = None, lent_keys: tuple[bytes, ...] = ()
    ) -> Self:
        try:
            require_known_version(values["version"], VERSION, "This venue")
            items = msgspec.convert(values["items"], list[Item])
            catalogue = Catalogue(items, values["retired"], values["new"], values["clusters"])
            chip, settings = chip_named(values["chip"]), Settings(**values["settings"])
            generations, plans = tuple(values["generations"]), values.get("plans", {})
            venue = cls(values["id"], chip, catalogue, settings, generations, key, lent_keys, plans)
        except (KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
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
        venue = cls.from_description(values, None if lent_keys else read_key(key_path), lent_keys)
        return replace(venue, recorded_tags=load_recorded_tags(path.parent))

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
