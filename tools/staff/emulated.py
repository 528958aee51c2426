"""The staff's one way to a venue's emulated tags."""

from pathlib import Path

from emulator.store import open_tags
from reader.storage.backup import Backup, Record, estimate_wear, new_backup
from reader.venue import Venue
from tagformat.errors import State, UnusableTagError
from tagformat.image import decode_image


def emulated_backup(folder: Path, venue: Venue) -> Backup:
    """What a round of the venue's emulated tags would find now. Changes nothing."""
    records = {}
    with open_tags(folder, venue, write=False) as tags:
        for number in venue.catalogue.active:
            firmware = tags.peek(number)
            uid, chip = firmware.uid, firmware.chip
            try:
                counters = decode_image(chip, firmware.user_area())
                counters.label.require_venue(venue.id)
            except UnusableTagError as error:
                records[number] = Record(uid, chip, error.state, None, note=str(error))
            else:
                wear = estimate_wear(chip, counters.head.visits)
                records[number] = Record(uid, chip, State.OURS, counters, wear)
    return new_backup(venue, records, emulated=True)
