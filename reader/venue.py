"""A venue, and the folder that keeps it."""

import gc
import secrets
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import quote

import msgspec

from reader import keys
from reader.core.catalogue import Catalogue, Item
from reader.core.settings import Settings
from reader.media import MediaName, media_names
from reader.storage.files import write_atomically
from reader.storage.recorded_tags import RecordedTags, load_recorded_tags
from reader.storage.versions import require_known_version
from tagformat.chips import Chip, Family, chip_named
from tagformat.errors import TagtrailError
from tagformat.framing import frame
from tagformat.image import Counters, empty_counters
from tagformat.layout import Label, Shape, align, choose_shape
from tagformat.messages import Remedy, Step

VERSION = 3
VENUE_FILE = "venue.json"
KEY_FILE = "key"
_KEY_PREFIX = "tagtrail-key-1"


class VenueError(TagtrailError):
    """The folder is not a venue that can be used for this."""


_Number = Annotated[int, msgspec.Meta(ge=0)]


class _Versioned(msgspec.Struct):
    version: int


class _Description(_Versioned):
    """What `Venue.describe` gives. The fields with defaults came with versions 2 and 3."""

    id: _Number
    chip: str
    settings: dict[str, Any]
    generations: Annotated[tuple[_Number, ...], msgspec.Meta(min_length=1)]
    clusters: list[str]
    retired: list[_Number]
    new: list[_Number]
    items: list[Item]
    former_ids: list[tuple[_Number, tuple[str, ...]]] = []
    unnumbered: list[Item | str] = []
    """Version 2 kept only the ids."""
    plans: dict[str, MediaName] = {}
    table: dict[str, Any] = {}
    had_no_passwords: bool = False
    never_open: list[_Number] = []
    public_names: list[tuple[_Number, dict[str, str]]] = []
    reserved: _Number = 0
    """Only the venue's own file has this."""


class _File(_Description):
    lent_keys: list[str] = []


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
    table: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """How the latest spreadsheet was read, as plain values, so that the next is read in the same way."""
    reserved: int = 0
    """Numbers below this have left the folder, on labels, in a guide or in a pack, and are not given back."""
    had_no_passwords: bool = False
    """The venue began when its chip could not be given a password, so tags without one may be ours."""
    public_names: Mapping[int, dict[str, str]] = field(default_factory=dict, repr=False)
    """By number, an item's `names` in the latest guide or pack that had it on show."""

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
        item, template = self.catalogue.item(number), self.settings.url
        return item.url or (template.replace("{item}", quote(item.id, safe="")) if template else None)

    def link(self, number: int) -> str | None:
        """What the item's tag and label link to. The guide goes by number, which outlasts a change of id."""
        return f"{self.settings.guide}#{number}" if self.settings.guide else self.own_page(number)

    def media(self) -> set[str]:
        """The files in the `media` folder that it uses. Retired items have none."""
        items = (self.catalogue.items[number] for number in self.catalogue.active)
        return media_names(items, [self.settings.logo, *self.plans.values()])

    def blank_tag(self, number: int, chip: Chip | None = None) -> tuple[bytes, Counters]:
        """The NDEF frame and the empty counters that flashing gives an item. May raise NoRoomError."""
        chip, catalogue = chip or self.chip, self.catalogue
        framed = frame(chip, url=self.link(number), text=catalogue.item(number).id)
        ledger = self.settings.half_life is None
        label = Label(self.id, number, catalogue.cluster_number(number), Shape(1, 2, ledger))
        label_end = align(len(framed), chip.page_bytes) + len(label.encode())
        shape = choose_shape(chip, label_end, len(catalogue), ledger=ledger, slot_each=self.settings.exact)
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
            "former_ids": sorted(catalogue.former_ids.items()),
            "unnumbered": list(catalogue.unnumbered.values()),
            "never_open": sorted(catalogue.never_open),
            "public_names": sorted(self.public_names.items()),
            "plans": dict(self.plans),
            "table": dict(self.table),
            "had_no_passwords": self.had_no_passwords,
        }

    @classmethod
    def from_description(
        cls, values: Any, key: bytes | None = None, lent_keys: tuple[bytes, ...] = ()
    ) -> Self:
        try:
            require_known_version(msgspec.convert(values, _Versioned).version, VERSION, "This venue")
            venue = cls._from_checked(msgspec.convert(values, _Description), key, lent_keys)
        except (msgspec.DecodeError, ValueError) as error:
            raise VenueError(f"The venue's description is damaged: {error}.") from error
        # A description does not say what was printed or packed after it was made.
        return replace(venue, reserved=len(venue.catalogue))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        path = Path(folder, VENUE_FILE)
        if not path.is_file():
            raise VenueError(
                f"{folder} is not a venue: it has no {VENUE_FILE}.", Remedy(Step.MAKE_VENUE, "make one")
            )
        data = path.read_bytes().removeprefix(BOM_UTF8)
        try:
            require_known_version(msgspec.json.decode(data, type=_Versioned).version, VERSION, "This venue")
            with collector_paused():
                file = msgspec.json.decode(data, type=_File)
            lent_keys = tuple(map(bytes.fromhex, file.lent_keys))
            venue = cls._from_checked(
                file, None if lent_keys else read_key(path.parent / KEY_FILE), lent_keys
            )
        except (msgspec.DecodeError, ValueError) as error:
            raise VenueError(f"{path} is damaged: {error}") from error
        return replace(venue, recorded_tags=load_recorded_tags(path.parent), reserved=file.reserved)

    @classmethod
    def _from_checked(cls, found: _Description, key: bytes | None, lent_keys: tuple[bytes, ...]) -> Self:
        """Raises ValueError if the fields do not fit together."""
        if key and keys.venue_id(key) != found.id:
            raise VenueError("The key belongs to another venue. Use this venue's copy of the key.")
        former_ids = dict(found.former_ids)
        if max([*found.retired, *found.new, *found.never_open, *former_ids], default=-1) >= len(found.items):
            raise ValueError("it gives the number of an item that it does not list")
        never_open, public_names = found.never_open, dict(found.public_names)
        if found.version < 3:
            # Guides, packs and labels then had every item that was listed, closed or not.
            never_open = list(range(found.reserved, len(found.items)))
            public_names = {number: item.names for number, item in enumerate(found.items[: found.reserved])}
            if not {"closed", "on-view", "stock"} & set(found.table.get("columns", ())):
                found.items = [
                    item._replace(edited=("closed",)) if item.closed else item for item in found.items
                ]
        unnumbered = (Item(item, "") if isinstance(item, str) else item for item in found.unnumbered)
        catalogue = Catalogue(
            found.items, found.retired, found.new, found.clusters, former_ids, unnumbered, never_open
        )
        settings = msgspec.convert(list((Settings()._asdict() | found.settings).values()), Settings)
        chip = chip_named(found.chip)
        return cls(
            found.id,
            chip,
            catalogue,
            settings,
            found.generations,
            key,
            lent_keys,
            found.plans,
            table=found.table,
            had_no_passwords=found.had_no_passwords or (found.version == 1 and chip.family is Family.SLIX2),
            public_names=public_names,
        )

    def save(self, folder: Path) -> None:
        """The key goes first, and the description last, so a folder is never a venue without its key."""
        if self.key and not (folder / VENUE_FILE).exists():
            write_atomically(folder / KEY_FILE, encode_key(self.key))
        own = {"lent_keys": [key.hex() for key in self.lent_keys], "reserved": self.reserved}
        write_atomically(folder / VENUE_FILE, msgspec.json.encode(self.describe() | own))


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large catalogue is many small tuples, which the garbage collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def encode_key(key: bytes) -> bytes:
    return f"{_KEY_PREFIX} {key.hex()}\n".encode()


def read_key(path: Path) -> bytes:
    try:
        prefix, digits = path.read_text(encoding="utf-8-sig").split()
        key = bytes.fromhex(digits)
    except FileNotFoundError:
        raise VenueError(f"The venue's key, {path}, is missing. Put your copy of it there.") from None
    except ValueError:
        prefix, key = "", b""
    if prefix != _KEY_PREFIX or len(key) != keys.KEY_BYTES:
        raise VenueError(f"{path.name} is not a tagtrail key. Use your copy of the venue's key.")
    return key
