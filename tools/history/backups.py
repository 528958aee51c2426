"""A backup: an export of facts, with the venue's description. It has no key.

Learnt logs hold single baskets or loans, so they are sealed with the venue's key.

A device's snapshot is a backup too. It holds what the device has seen, with no dates.
"""

import hmac
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from reader.storage import envelope
from reader.storage.files import write_atomically
from reader.storage.place import Place
from reader.storage.snapshot import DeviceTotals
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.errors import TagtrailError
from tools.history.dates import as_datetime
from tools.history.facts import Dated, Fact, Reading, Sighting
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
    sealed_logs: Sequence[bytes] = ()


class _File(msgspec.Struct):
    venue: dict[str, Any]
    made: int
    emulated: bool
    facts: bytes
    """Compressed MessagePack: a date, a run and an encoded fact for each."""
    contents: list[bytes]
    proof: bytes
    sealed_logs: list[bytes]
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
    contents = list(filter(None, map(store.content, sorted(ids))))
    proof = proof_of(venue.key, content_id(facts)) if venue.key else b""
    logs = (
        [_log_cipher(venue.key).encrypt(log.data) for log in history.logs] if venue.key and not seen else []
    )
    made = max(store.last_date, now() if seen or not store.last_date else 0)
    return envelope.wrap(
        KIND, VERSION, _File(venue.describe(), made, place.is_rehearsal, facts, contents, proof, logs, seen)
    )


def proof_of(key: bytes, digest: bytes) -> bytes:
    return hmac.digest(key, b"tagtrail backup" + digest, "sha256")


def _log_cipher(key: bytes) -> Fernet:
    return Fernet(urlsafe_b64encode(hmac.digest(key, b"tagtrail learnt logs", "sha256")))


def open_logs(key: bytes, sealed: Sequence[bytes]) -> list[bytes]:
    try:
        return [_log_cipher(key).decrypt(each) for each in sealed]
    except InvalidToken:
        raise TagtrailError("The backup's learnt logs are damaged. Use another copy.") from None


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
            venue,
            file.made,
            file.emulated,
            facts,
            seen,
            contents,
            content_id(file.facts),
            file.proof,
            file.sealed_logs,
        )
    for name in {fact.chip for fact in _all_facts(backup) if isinstance(fact, Reading | Sighting)}:
        chip_named(name)
    return backup


def _all_facts(backup: Backup) -> Iterator[Fact]:
    yield from (fact for _, _, fact in backup.facts)
    yield from backup.undated


def add_backup(store: FactStore, backup: Backup, *, as_of_its_day: bool = False) -> None:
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
        add_backup(store, backup, as_of_its_day=True)
        yield VenueHistory(venue or backup.venue, store)
