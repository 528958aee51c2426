"""A backup: an export of facts, with the venue's description. It has no secret.

A device's snapshot is a backup too. It holds what the device has seen, with no dates.
"""

import hmac
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from reader.storage import envelope
from reader.storage.files import write_atomically
from reader.storage.place import Place
from reader.storage.snapshot import DeviceTotals
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.errors import TagtrailError
from tools.history.dates import as_datetime
from tools.history.facts import Dated, Fact, OldReading, Reading, RoundBegun, RoundEnded, Sighting, Topic
from tools.history.history import VenueHistory
from tools.history.released_backups import decode_old_backup
from tools.history.sightings import sightings_of
from tools.history.store import FactStore, content_id, decode_fact, now, store_in_memory

VERSION = 3
KIND = "backup"
_NAME_DATE = "%Y-%m-%dT%H%M%SZ"


class Backup(NamedTuple):
    venue: Venue
    """Without its keys."""
    made: int
    is_rehearsal: bool
    facts: list[Dated]
    undated: list[Fact]
    """What devices had seen. It gets its date when it is taken in."""
    contents: Collection[bytes]
    """What the facts name by id."""
    digest: bytes = b""
    proof: bytes = b""
    """That of the facts, and a mark on it that only the venue's key can make."""


class _File(msgspec.Struct):
    venue: dict[str, Any]
    made: int
    emulated: bool
    facts: bytes
    """Compressed MessagePack: a date, a run and an encoded fact for each."""
    contents: list[bytes]
    proof: bytes
    seen: DeviceTotals | None = None


def encode_backup(
    place: Place, history: VenueHistory, *, whole: bool = True, seen: DeviceTotals | None = None
) -> bytes:
    """Every fact is in it. Unless it is `whole`, it lacks the counters that only past months' paths need."""
    store, venue = history.store, history.venue
    facts = zlib.compress(msgspec.msgpack.encode(list(store.encoded())), 1)
    ids = set[bytes]()
    for life in history.lives.values():
        for point in life.points if whole else life.points[-1:]:
            ids.update(source.counts for source in (point.latest, life.reading, *point.lost) if source)
    contents = [*filter(None, map(store.content, sorted(ids))), *(log.data for log in history.logs)]
    proof = _proof(venue, content_id(facts))
    made = max(store.last_date, now() if seen or not store.last_date else 0)
    return envelope.wrap(
        KIND, VERSION, _File(venue.describe(), made, place.is_rehearsal, facts, contents, proof, seen)
    )


def _proof(venue: Venue, digest: bytes) -> bytes:
    return hmac.digest(venue.key, b"tagtrail backup" + digest, "sha256") if venue.key else b""


def keep_backup(place: Place, history: VenueHistory, occasion: str) -> Path:
    """A dated copy in the venue's folder, from which a lost history is made again."""
    stamp = f"{as_datetime(now()):{_NAME_DATE}}"
    place.backups.mkdir(parents=True, exist_ok=True)
    path = place.backups / f"{stamp}-{len(list(place.backups.glob(f'{stamp}-*'))) + 1}-{occasion}.backup"
    write_atomically(path, encode_backup(place, history, whole=False))
    return path


def load_backup(path: Path) -> Backup:
    """Raises StaffFileError for any file that is not a whole backup."""
    return envelope.read(path, KIND, VERSION, _decode)


def _decode(version: int, values: Any) -> Backup:
    if version < VERSION:
        backup = Backup(*decode_old_backup(version, values))
    else:
        file = msgspec.convert(values, _File)
        venue, contents = Venue.from_description(file.venue), file.contents
        rows = msgspec.msgpack.decode(zlib.decompress(file.facts), type=list[tuple[int, int, bytes]])

        def keep(data: bytes) -> bytes:
            contents.append(data)
            return content_id(data)

        seen = list[Fact](sightings_of(file.seen, venue.id, keep)) if file.seen else []
        facts = [(at, run, decode_fact(data)) for at, run, data in rows]
        backup = Backup(
            venue, file.made, file.emulated, facts, seen, contents, content_id(file.facts), file.proof
        )
    for name in {fact.chip for fact in _all_facts(backup) if isinstance(fact, Reading | Sighting)}:
        chip_named(name)
    return backup


def _all_facts(backup: Backup) -> Iterator[Fact]:
    yield from (fact for _, _, fact in backup.facts)
    yield from backup.undated


def visited_items(backup: Backup) -> set[int]:
    return {
        fact.item
        for fact in _all_facts(backup)
        if isinstance(fact, Reading | Sighting)
        and (fact.visits or (isinstance(fact, OldReading) and fact.lost))
    }


def for_venue(backup: Backup, venue: Venue, name: object = "The backup") -> Backup:
    """What of a backup belongs in this venue's history. `name` opens the message of a refusal.

    A number that never had a visit may have been given back since, so its facts are left out. Any device can
    make a backup, so only one that the key has marked says which tags are the venue's, or brings logs.
    """
    if backup.venue.id != venue.id:
        raise TagtrailError(f"{name} is of another venue. Its item numbers mean nothing here.")
    ours, visited, given_back = venue.catalogue, visited_items(backup), set()
    for number, item in enumerate(backup.venue.catalogue.items[: len(ours)]):
        # A recovered folder calls an item "#30" until it learns its id.
        if ours.is_same_item(number, item.id) or item.id == f"#{number}":
            continue
        if number in visited:
            raise TagtrailError(
                f"{name} has {item.id!r} where this folder has {ours.items[number].id!r}. "
                "It was made from another copy of the folder, which has since gone its own way."
            )
        given_back.add(number)
    is_ours = not backup.digest or (
        venue.key and hmac.compare_digest(backup.proof, _proof(venue, backup.digest))
    )

    def belongs(fact: Fact) -> bool:
        number = getattr(fact, "item", 0)
        is_of_tags = fact.topic is Topic.COUNTS or isinstance(fact, RoundBegun | RoundEnded)
        return bool(is_ours or is_of_tags) and (
            fact.topic is Topic.VENUE or (number < len(ours) and number not in given_back)
        )

    facts = [dated for dated in backup.facts if belongs(dated[2])]
    return backup._replace(facts=facts, undated=list(filter(belongs, backup.undated)))


def require_no_newer_items(backup: Backup, venue: Venue, name: object) -> None:
    if max(visited_items(backup), default=0) >= len(venue.catalogue):
        raise TagtrailError(f"{name} has items that are newer than this folder. Nothing was changed.")


def take_in(store: FactStore, backup: Backup, *, as_of_its_day: bool = False) -> None:
    """Add a backup's facts to a store. What has no date is dated now, or `as_of_its_day`."""
    with store.at_once():
        for data in backup.contents:
            store.keep(data)
        store.take(backup.facts)
        if as_of_its_day:
            made = min(backup.made, now())
            store.take((made, made, fact) for fact in backup.undated)
        else:
            store.add_unless_known(backup.undated)


@contextmanager
def history_of(backup: Backup, venue: Venue | None = None) -> Iterator[VenueHistory]:
    """As the backup alone has it. `venue` stands in for the backup's own description."""
    with store_in_memory() as store:
        take_in(store, backup, as_of_its_day=True)
        yield VenueHistory(venue or backup.venue, store)
