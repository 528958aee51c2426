"""A master folder made again from a backup and a copy of the key.

The backup may predate a rekey, a replaced tag or new items. Only the tags know. So the folder is marked,
and gives out no numbers and no passwords, until a round has read them.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reader.core.catalogue import Catalogue, Item
from reader.links.tag import Tag
from reader.storage.backup import Backup
from reader.storage.files import write_atomically
from reader.storage.folder import RECOVERING_FILE, create_folder
from reader.storage.record import Problem
from reader.venue import VENUE_FILE, Venue, VenueError, read_key
from tagformat.errors import TagtrailError
from tagformat.framing import frame
from tools.staff.assigning import Choices
from tools.staff.examining import Reading
from tools.staff.outdated import is_same_message
from tools.staff.progress import Outcome, Waiting, name_of
from tools.staff.register import UNKNOWN, RegisteredTag, open_register
from tools.staff.restore_job import Restore
from tools.staff.venue_tags import LeftAloneError, Result, VenueTags


def recover_folder(folder: Path, backup: Backup, key_path: Path) -> bool:
    """Says whether the folder is new. One that has this key already is left as it is."""
    venue = Venue.from_description(backup.venue.describe(), read_key(key_path))
    if (folder / VENUE_FILE).exists():
        if Venue.load(folder).key != venue.key:
            raise VenueError(f"{folder} is another venue, or a lent device's folder. Choose a new name.")
        return False

    def add_files(draft: Path) -> None:
        write_atomically(draft / RECOVERING_FILE, b"tagtrail-recovering-1\n")
        with open_register(draft) as register, register.at_once():
            for number, record in {**backup.earlier, **backup.records}.items():
                framed = b""
                with suppress(TagtrailError):
                    framed = venue.blank_tag(number, record.chip)[0]
                # Lost counts may have been restored since the backup, and then this figure is out of date.
                inherited = None if record.lost else record.inherited
                row = RegisteredTag(number, record.uid, record.chip, framed, inherited=inherited)
                left_open = Problem.UNPROTECTED not in record.problems
                register.enter(row._replace(other_touches=record.other_touches, left_open=left_open))
            for number, record in backup.known.items():
                register.set_last_sound(number, record, backup.made.timestamp())

    create_folder(folder, venue, (lambda draft: None) if backup.emulated else add_files)
    return True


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
        backup: Backup,
        choices: Choices,
        listed: Sequence[Item],
        *,
        forward: bool = False,
    ) -> None:
        super().__init__(tags, backup, choices, forward=forward)
        catalogue, rows = tags.venue.catalogue, tags.register.tags()
        ids = {item.id for item in listed} or catalogue.numbers
        wanted = [number for number in catalogue.active if catalogue.items[number].id in ids]
        self.todo = {n: None for n in wanted if n not in rows or rows[n].generation == UNKNOWN}
        self.unnumbered = [item for item in listed if item.id not in catalogue.numbers]
        self.total = len(wanted) + len(self.unnumbered)
        self._open_ended = not listed

    @property
    def left(self) -> int:
        """Without the spreadsheet only staff can tell that no newer tag is left."""
        return len(self.todo) + len(self.unnumbered) or int(self._open_ended)

    def prompt(self) -> Waiting:
        if not self.todo and not self.unnumbered:
            text = "Next: the tags of any items added after the backup. Then Ctrl-C, and give --finish."
            return self.waiting(None, text)
        item = self.tags.venue.catalogue.items[next(iter(self.todo))] if self.todo else self.unnumbered[0]
        return self.waiting(None, f"Next: the tag of {name_of(item)}.")._replace(item=item)

    def serve(self, tag: Tag, found: Reading) -> Result:
        tags = self.tags
        if found.item is None:
            raise LeftAloneError(
                f"{found.description(tags.venue)} New tags have to wait until this round is over."
            )
        generation = tags.unlock(tag)
        if found.counters:
            self._learn_numbers(tag, found, found.item)
        row = tags.register.tag_of(found.item)
        if not found.registered and not found.pending and (not row or row.generation == UNKNOWN):
            tags.register.enter(tags.adopted(tag, found, found.item)._replace(generation=generation))
        if tags.venue.catalogue.items[found.item] == _placeholder(found.item):
            return Result(Outcome.RESERVED, found.item, "Its number is safe. --items gives it back its item.")
        if found.item in tags.venue.catalogue.retired:
            return Result(Outcome.UNCHANGED, found.item, "Its item is retired.")
        # The tag's link may be newer than the backup's, so a sound tag keeps it.
        return self._restore(tag, tags.examine(tag)._replace(touches=found.touches), keep_frame=True)

    def _learn_numbers(self, tag: Tag, found: Reading, own: int) -> None:
        assert found.counters
        old = self.tags.venue.catalogue
        heard = {own, *found.counters.before, *(entry.item for entry in found.counters.head.entries())}
        items = old.items + [_placeholder(number) for number in range(len(old), max(heard) + 1)]
        retired = old.retired | set(range(len(old), len(items)))
        if items[own] == _placeholder(own):
            rows = [item for item in self.unnumbered if self._is_tag_of(tag, found, item)]
            if len(rows) == 1:
                items[own], retired = rows[0], retired - {own}
                self.unnumbered.remove(rows[0])

        def with_numbers(venue: Venue) -> Venue:
            if (venue.catalogue.items, venue.catalogue.retired) != (old.items, old.retired):
                raise TagtrailError("The catalogue was changed during this round. Repeat the command.")
            return replace(venue, catalogue=old.with_items(items, retired), reserved=len(items))

        if items != old.items:
            self.tags.change_venue(with_numbers)

    def _is_tag_of(self, tag: Tag, found: Reading, item: Item) -> bool:
        link = replace(self.tags.venue, catalogue=Catalogue([item])).link(0)
        with suppress(TagtrailError):
            return is_same_message(tag.chip, found.frame, frame(tag.chip, url=link, text=item.id))
        return False
