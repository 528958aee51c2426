"""The register, for readers: they go by it where a tag has no password to prove itself with."""

from reader.storage.place import Place
from reader.storage.recorded_tags import (
    RECORDED_TAGS_FILE,
    RecordedTag,
    RecordedTags,
    load_recorded_tags,
    save_recorded_tags,
)
from reader.venue import Venue
from tagformat.chips import chip_named
from tools.history.facts import UNKNOWN
from tools.history.register import Register


def record_tags(place: Place, venue: Venue, register: Register) -> RecordedTags:
    """An item that the register lacks keeps its entry. A lent device keeps the list that its pack brought."""
    folder = place.venue_folder
    old = load_recorded_tags(folder)
    new = dict(old)
    for number, tag in register.tags.items() if venue.key else ():
        is_usually_protected = chip_named(tag.chip).has_password and not venue.settings.open
        has_password = is_usually_protected if tag.generation == UNKNOWN else tag.has_password
        others = (each for each in old.get(number, ()) if each.emulated != place.is_rehearsal)
        entries = (RecordedTag(tag.uid, has_password, place.is_rehearsal), *others)
        new[number] = tuple(sorted(entries, key=lambda each: each.emulated))
    if new != old or (new and not (folder / RECORDED_TAGS_FILE).exists()):
        save_recorded_tags(folder, new)
    return new
