"""A folder's snapshot as a file, and other devices' snapshots or backups taken into the history."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from reader.folder import require_not_a_venues_file
from reader.storage import envelope
from reader.storage.files import write_atomically
from reader.storage.place import HISTORY_FILE, Place, both_places
from reader.storage.snapshot import DeviceTotals, SavedSnapshot
from reader.venue import Venue
from tagformat.errors import TagtrailError
from tools.history.backups import KIND, encode_backup, history_of, keep_backup, load_backup
from tools.history.dates import as_date
from tools.history.facts import DeviceReported
from tools.history.history import DeviceReport, VenueHistory
from tools.history.lists import share_with_own_reader
from tools.history.opening import catch_up, open_store, recording
from tools.history.recorded_tags import record_tags
from tools.history.sightings import sightings_of
from tools.history.store import store_in_memory
from tools.history.taking_in import for_venue, require_no_newer_items, take_in


class Exported(NamedTuple):
    place: Place
    visits: dict[int, int]
    """By item, for each tag that the file knows."""


class Merged(NamedTuple):
    place: Place
    newer: list[str]
    """The ids of the items of which the files knew more than the folder did."""
    tags: int
    """How many items' tags are known now."""
    kept: Path | None
    """Where the result is filed under today's date, unless nothing was new."""


def export_snapshot(folder: Path, out: Path, *, rehearsal: bool | None = None) -> Exported:
    """Of the real tags, if the folder knows of a visit to one and `rehearsal` does not choose."""
    venue = Venue.load(folder)
    places = both_places(folder) if rehearsal is None else (Place(folder, rehearsal),)
    made = [_snapshot(place, venue) for place in places]
    data, exported = next((each for each in made if any(each[1].visits.values())), made[0])
    if envelope.holds_one(out, KIND):
        require_not_a_venues_file(out)
        old = load_backup(out)
        with history_of(old) as then:
            visits = exported.visits if old.is_rehearsal == exported.place.is_rehearsal else {}
            knows_more = any(life.visits > visits.get(n, 0) for n, life in then.lives.items())
        if knows_more or old.venue.id != venue.id:
            raise TagtrailError(f"{out} holds counts that this snapshot lacks. Choose another name.")
    write_atomically(out, data)
    return exported


def _snapshot(place: Place, venue: Venue) -> tuple[bytes, Exported]:
    """It has the folder's history too. A lent device has none, unless staff have read tags with it."""
    seen: DeviceTotals = SavedSnapshot(place).for_export()
    with (
        open_store(place, venue, saves=False)
        if venue.key or (place.folder / HISTORY_FILE).exists()
        else store_in_memory() as store
    ):
        data = encode_backup(place, VenueHistory(venue, store), seen=seen)
        store.add(*sightings_of(seen, venue.id, store.keep))
        lives = VenueHistory(venue, store).lives
    return data, Exported(place, {number: life.visits for number, life in lives.items() if life.points})


def merge_snapshots(
    folder: Path,
    files: Sequence[Path],
    devices: Mapping[Path, DeviceReport] = MappingProxyType({}),
    *,
    confirm_date: bool = False,
) -> Merged:
    """Takes all of the files or, if one does not belong, none. `devices` says which device made a file."""
    venue, backups = Venue.load(folder), []
    for path in files:
        backup = load_backup(path)
        backups.append(for_venue(backup, venue, path.name))
        require_no_newer_items(backup, venue, path.name)
    kinds = {backup.is_rehearsal for backup in backups if backup.facts or backup.undated}
    if len(kinds) > 1:
        names = ", ".join(path.name for path, one in zip(files, backups, strict=True) if one.is_rehearsal)
        raise TagtrailError(
            f"A rehearsal's counts are kept apart from real ones. These are a rehearsal's: {names}."
        )
    place = Place(folder, True in kinds)
    with recording(place, venue, confirm_date=confirm_date) as store:
        # The dated copy is made before the facts are saved, so a full disk leaves neither.
        with store.at_once():
            catch_up(store, place, venue)
            before, size = _known(VenueHistory(venue, store)), store.size()
            for backup in backups:
                take_in(store, venue, backup, confirm_date=confirm_date)
            is_news = store.size() > size
            store.add(*(DeviceReported(name, as_date(pack_made)) for name, pack_made in devices.values()))
            history = VenueHistory(venue, store)
            kept = keep_backup(place, history, "merge") if is_news else None
        record_tags(place, venue, history.register)
        share_with_own_reader(place, history)
        after = _known(history)
    newer = [
        venue.catalogue.items[number].id for number, known in after.items() if known != before.get(number)
    ]
    return Merged(place, newer, len(after), kept)


def _known(history: VenueHistory) -> dict[int, tuple[object, ...]]:
    points = ((number, life.now) for number, life in history.lives.items())
    return {
        n: (point.visits, point.unexplained, point.latest and point.latest.uid)
        for n, point in points
        if point
    }
