"""A master folder made again from a backup and a copy of the key.

The backup may predate a rekey, a replaced tag or new items. Only the tags know. So the folder is marked,
and gives out no numbers and no passwords, until a round has read them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from reader.core.catalogue import Catalogue, Item
from reader.folder import RECOVERING_FILE, create_folder
from reader.links.tag import Tag
from reader.storage.files import write_atomically
from reader.storage.place import Place
from reader.venue import VENUE_FILE, Venue, VenueError, read_key
from tagformat.chips import chip_named
from tagformat.errors import TagtrailError
from tagformat.framing import frame
from tagformat.messages import Message, Remedy, Step
from tools.history.backups import Backup, add_backup
from tools.history.conditions import joined
from tools.history.facts import UNKNOWN, Fact, Problem, RegisteredTag, Write
from tools.history.history import VenueHistory
from tools.history.opening import open_store
from tools.history.taking_in import for_venue
from tools.staff.assigning import AssigningOptions
from tools.staff.examining import Examined
from tools.staff.outdated import is_same_message
from tools.staff.progress import TagOutcome, Waiting, name_of
from tools.staff.restore_job import Restore
from tools.staff.venue_tags import LeftAloneError, TagResult, VenueTags


def recover_folder(folder: Path, backup: Backup, key_path: Path) -> bool:
    """Says whether the folder is new. One that has this key already is left as it is."""
    venue = Venue.from_description(backup.venue.describe(), read_key(key_path))
    if (folder / VENUE_FILE).exists():
        if Venue.load(folder).key != venue.key:
            raise VenueError(f"{folder} is another venue, or a lent device's folder. Choose a new name.")
        return False

    def add_files(draft: Path) -> None:
        with open_store(Place(draft, backup.is_rehearsal), venue, saves=True) as store, store.at_once():
            add_backup(store, for_venue(backup, venue), as_of_its_day=True)
            if not backup.is_rehearsal:
                write_atomically(draft / RECOVERING_FILE, b"tagtrail-recovering-1\n")
                at = store.last_date + 1
                store.take((at, at, fact) for fact in list(_doubts(VenueHistory(venue, store))))

    create_folder(folder, venue, add_files)
    return True


def _doubts(history: VenueHistory) -> Iterator[Fact]:
    """Since the backup, any tag may have been given another password, or its lost visits."""
    registered = history.register.tags
    yield from (msgspec.structs.replace(tag, generation=UNKNOWN) for tag in registered.values())
    for number, life in history.lives.items():
        if life.now and (latest := life.now.latest):
            if life.lost_visits:
                yield Write(number, latest.uid, life.visits)
            if number not in registered:
                framed, left_open = b"", Problem.UNPROTECTED not in life.findings.problems
                with suppress(TagtrailError):
                    framed = history.venue.blank_tag(number, chip_named(latest.chip))[0]
                yield RegisteredTag(number, latest.uid, latest.chip, framed, left_open=left_open)


def is_recovering(folder: Path) -> bool:
    return (folder / RECOVERING_FILE).exists()


def end_recovery(folder: Path) -> None:
    (folder / RECOVERING_FILE).unlink(missing_ok=True)


def _placeholder(number: int) -> Item:
    return Item(f"#{number}", "An item added after the backup")


class Recover(Restore):
    """Restores, and learns from each tag its password's generation and any item numbers that are new.

    `listed` is today's spreadsheet. A tag with a new number is matched to its row by its link.
    """

    def __init__(
        self,
        tags: VenueTags,
        choices: AssigningOptions,
        listed: Sequence[Item],
        saved: VenueHistory | None = None,
        *,
        forward: bool = False,
    ) -> None:
        super().__init__(tags, choices, saved, forward=forward)
        catalogue, rows = tags.venue.catalogue, tags.register.tags
        ids = {item.id for item in listed} or catalogue.numbers
        wanted = [number for number in catalogue.active if catalogue.items[number].id in ids]
        wanted = [number for number in wanted if number in rows or number not in catalogue.never_open]
        self.todo = {n: None for n in wanted if n not in rows or rows[n].generation == UNKNOWN}
        self.unnumbered = [item for item in listed if item.id not in catalogue.numbers and not item.closed]
        self._unlisted = [item for item in listed if item.id not in catalogue.numbers]
        if tags.venue.settings.guide:
            self.unnumbered = []
        self.total = len(wanted) + len(self.unnumbered)
        self._open_ended = not listed or bool(tags.venue.settings.guide and self._unlisted)

    @property
    def left(self) -> int:
        """Without the spreadsheet only staff can tell that no newer tag is left."""
        return len(self.todo) + len(self.unnumbered) or int(self._open_ended)

    @property
    def done(self) -> int:
        return self.total - len(self.todo) - len(self.unnumbered)

    def prompt(self) -> Waiting:
        if not self.todo and not self.unnumbered:
            finishing = Remedy(Step.FINISH_RECOVERY, "finish when there are no more, stop")
            return self.waiting(
                None, Message("Next: the tags of any items added after the backup.", finishing)
            )
        item = self.tags.venue.catalogue.items[next(iter(self.todo))] if self.todo else self.unnumbered[0]
        return self.waiting(None, f"Next: the tag of {name_of(item)}.")._replace(item=item)

    def serve(self, tag: Tag, found: Examined) -> TagResult:
        tags = self.tags
        if found.item is None:
            raise LeftAloneError(
                f"{found.description(tags.venue)} New tags have to wait until this round is over."
            )
        generation = tags.unlock(tag)
        if found.counters:
            self._learn_numbers(tag, found, found.item)
        row = tags.register.tags.get(found.item)
        if not found.registered and not found.pending and (not row or row.generation == UNKNOWN):
            tags.register.enter(RegisteredTag(found.item, tag.uid, tag.chip.name, found.frame, generation))
        if tags.venue.catalogue.items[found.item] == _placeholder(found.item):
            # A link to the guide has only the number, so nothing on the tag tells which row is its item's.
            by_hand = (
                f"Write down #{found.item} and this item's name now. "
                f"After the recovery, put #{found.item} in a column “former id” of its row."
            )
            by_link = Message("", Remedy(Step.RECOVER_ITEMS, "give it back its item"))
            advice = by_hand if tags.venue.settings.guide else by_link
            note = joined(["Its number is safe.", advice])
            return TagResult(TagOutcome.RESERVED, found.item, note, needs_attention=True)
        if found.item in tags.venue.catalogue.retired:
            return TagResult(TagOutcome.UNCHANGED, found.item, "Its item is retired.")
        # The tag's link may be newer than the backup's, so a sound tag keeps it.
        return self._restore(tag, tags.examine(tag)._replace(touches=found.touches), keep_frame=True)

    def _learn_numbers(self, tag: Tag, found: Examined, own: int) -> None:
        assert found.counters
        old = self.tags.venue.catalogue
        heard = {own, *found.counters.before, *(entry.item for entry in found.counters.head.entries())}
        items = old.items + [_placeholder(number) for number in range(len(old), max(heard) + 1)]
        retired = old.retired | set(range(len(old), len(items)))
        if items[own] == _placeholder(own) and not self.tags.venue.settings.guide:
            rows = [item for item in self._unlisted if self._is_tag_of(tag, found, item)]
            if len(rows) == 1:
                items[own], retired = rows[0], retired - {own}
                self._unlisted.remove(rows[0])
                self.unnumbered = [item for item in self.unnumbered if item != rows[0]]

        def with_numbers(venue: Venue) -> Venue:
            if (venue.catalogue.items, venue.catalogue.retired) != (old.items, old.retired):
                raise TagtrailError("The catalogue was changed during this round. Try again.")
            return replace(venue, catalogue=old.with_items(items, retired), reserved=len(items))

        if items != old.items:
            self.tags.change_venue(with_numbers)

    def _is_tag_of(self, tag: Tag, found: Examined, item: Item) -> bool:
        link = replace(self.tags.venue, catalogue=Catalogue([item])).link(0)
        with suppress(TagtrailError):
            return is_same_message(tag.chip, found.frame, frame(tag.chip, url=link, text=item.id))
        return False
