"""What staff rounds have learnt about a venue's tags, for those who need it outside a round."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reader.storage.backup import Backup, carry_forward
from reader.storage.kept_backups import latest_backup
from reader.storage.recorded_tags import (
    RECORDED_TAGS_FILE,
    RecordedTag,
    RecordedTags,
    load_recorded_tags,
    save_recorded_tags,
)
from reader.venue import Venue
from tools.staff.emulated import open_emulated_tags
from tools.staff.readers_records import put_in_snapshot, readers_histories
from tools.staff.register import UNKNOWN, Register, open_register, with_register_facts
from tools.staff.venue_tags import VenueTags


@contextmanager
def read_register(folder: Path, venue: Venue, *, emulated: bool) -> Iterator[Register]:
    if emulated:
        with open_emulated_tags(folder, venue, write=False) as tags:
            yield tags.register
    else:
        with open_register(folder) as register:
            yield register


def numbers_on_tags(folder: Path, venue: Venue) -> set[int]:
    """Every item number that is or was on a tag, real or emulated, as far as this folder knows."""
    with open_emulated_tags(folder, venue, write=False) as tags:
        numbers = tags.in_use
    for emulated in (False, True):
        with read_register(folder, venue, emulated=emulated) as register:
            numbers.update(write.item for write in register.pending() if write.item is not None)
            numbers.update(() if emulated else register.tags())
            known = register.all_last_sound()
        kept = latest_backup(folder, emulated=emulated)
        histories = [known, kept.known if kept else {}, *readers_histories(folder, venue, emulated=emulated)]
        for number, record in (pair for history in histories for pair in history.items()):
            # A round also reads emulated tags that nobody has flashed or tapped.
            if record.lifetime_visits or not emulated:
                numbers.add(number)
            if record.visits and len(numbers) < len(venue.catalogue):
                numbers.update(entry.item for entry in record.head.entries())
    return numbers


def with_what_rounds_know(folder: Path, venue: Venue, backup: Backup) -> Backup:
    """Readers' records, with the restored visits, staff's touches and earlier tags that rounds know of."""
    with read_register(folder, venue, emulated=backup.emulated) as register:
        rows, known = register.tags(), register.all_last_sound()
    records = {
        number: with_register_facts(record, rows.get(number)) for number, record in backup.records.items()
    }
    return carry_forward(backup._replace(records=records), known)


def record_tags(folder: Path, venue: Venue, register: Register, *, emulated: bool) -> RecordedTags:
    """Bring the readers' list of the venue's tags up to date with one register.

    An item that the register lacks keeps its entry, since a register can be lost.
    """
    old = load_recorded_tags(folder)
    new = dict(old)
    for number, row in register.tags().items():
        is_usually_protected = row.chip.has_password and not venue.settings.open
        has_password = is_usually_protected if row.generation == UNKNOWN else row.has_password
        others = (tag for tag in old.get(number, ()) if tag.emulated != emulated)
        entries = (RecordedTag(row.uid, has_password, emulated), *others)
        new[number] = tuple(sorted(entries, key=lambda tag: tag.emulated))
    if new != old or (new and not (folder / RECORDED_TAGS_FILE).exists()):
        save_recorded_tags(folder, new)
    return new


def share_with_readers(tags: VenueTags) -> None:
    """At the end of a round. A lent device's register hears of no replacements, so it is not shared."""
    if tags.venue.key:
        record_tags(tags.folder, tags.venue, tags.register, emulated=tags.emulated)
    if tags.learnt:
        put_in_snapshot(tags.folder, tags.venue, tags.learnt, tags.inflated, emulated=tags.emulated)
