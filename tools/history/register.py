"""Which tag carries which item, and the writes to them that are under way.

An item has one registered tag. Before the first write to a tag, a *pending write* notes the tag and all that
it has learnt. Just before the write that makes the tag sound, that note is marked as *sealing*. Until then
the item may still go to another tag. From then on it waits for this one, which may be sound without our
knowing.
"""

from typing import Any, NamedTuple

from msgspec.structs import replace

from reader.storage.counts import decode_counts, encode_counts
from reader.venue import Venue
from tagformat.chips import Chip, chip_named
from tagformat.image import Counters
from tools.history.facts import RegisteredTag, ReleasedTag, Topic
from tools.history.store import FactStore


class PendingWrite(NamedTuple):
    uid: str
    item: int | None
    sealing: bool
    wipe_to: int
    """Where the tag's earlier contents ended."""
    chip: Chip
    counters: Counters | None


class Register:
    def __init__(self, store: FactStore) -> None:
        self._store = store
        self.tags: dict[int, RegisteredTag] = {}
        """By item."""
        self._by_uid: dict[str, RegisteredTag] = {}
        for _, _, fact in store.facts(Topic.REGISTER):
            if isinstance(fact, RegisteredTag | ReleasedTag):
                self._apply(fact)

    def _apply(self, fact: RegisteredTag | ReleasedTag) -> None:
        if old := self._by_uid.pop(fact.uid, None):
            del self.tags[old.item]
        if isinstance(fact, RegisteredTag):
            if old := self.tags.get(fact.item):
                del self._by_uid[old.uid]
            self.tags[fact.item] = self._by_uid[fact.uid] = fact

    def _run(self, statement: str, *values: object) -> list[Any]:
        return self._store.database.execute(statement, values).fetchall()

    def tag_with(self, uid: str) -> RegisteredTag | None:
        return self._by_uid.get(uid)

    def owner(self, item: int) -> str | None:
        """The UID of the tag that carries the item, or may."""
        rows = self._run("SELECT uid FROM pending_writes WHERE item = ? AND sealing", item)
        return rows[0][0] if rows else self.tags[item].uid if item in self.tags else None

    def enter(self, fact: RegisteredTag | ReleasedTag) -> None:
        if fact != self.tags.get(fact.item):
            self._store.add(fact)
            self._apply(fact)

    def amend(self, uid: str, **fields: Any) -> None:
        """Enter a tag again with some other fields, if it is registered."""
        if tag := self.tag_with(uid):
            self.enter(replace(tag, **fields))

    def pending_on(self, uid: str) -> PendingWrite | None:
        return next(map(_pending, self._run("SELECT * FROM pending_writes WHERE uid = ?", uid)), None)

    def pending(self, item: int | None = None) -> list[PendingWrite]:
        """The pending writes of tags that carry an item, or may: of one item, or of all."""
        writes = map(_pending, self._run("SELECT * FROM pending_writes WHERE item = coalesce(?, item)", item))
        return [write for write in writes if write.sealing or self.tag_with(write.uid)]

    def begin(self, uid: str, chip: Chip, wipe_to: int, counters: Counters | None) -> None:
        """Note that a tag is about to get these counters or, with None, to stop carrying any."""
        item, earlier = counters and counters.label.item, self.pending_on(uid)
        sealing = bool(earlier and earlier.sealing and earlier.item == item)
        row = uid, item, sealing, wipe_to, chip.name, counters and encode_counts(chip, counters)
        with self._store.at_once():
            self._run("REPLACE INTO pending_writes VALUES (?, ?, ?, ?, ?, ?)", *row)
            if (registered := self.tag_with(uid)) and registered.item != item:
                self.enter(ReleasedTag(registered.item, uid))

    def set_sealing(self, uid: str, sealing: bool) -> None:
        self._run("UPDATE pending_writes SET sealing = ? WHERE uid = ?", sealing, uid)

    def finish(self, uid: str, tag: RegisteredTag | None) -> None:
        """Other tags that were begun for the item keep a bare note, and so can be flashed afresh."""
        with self._store.at_once():
            self._run("DELETE FROM pending_writes WHERE uid = ?", uid)
            if tag:
                self._run(
                    "UPDATE pending_writes SET item = NULL, sealing = 0, counts = NULL WHERE item = ?",
                    tag.item,
                )
                self.enter(tag)


def lacks_password(tag: RegisteredTag, venue: Venue) -> bool:
    """Whether it is known to be open, although its chip can have a password and nobody chose that."""
    is_chosen = tag.left_open or venue.settings.open
    return tag.generation is None and not is_chosen and chip_named(tag.chip).has_password


def _pending(row: Any) -> PendingWrite:
    uid, item, sealing, wipe_to, name, counts = row
    chip = chip_named(name)
    return PendingWrite(uid, item, bool(sealing), wipe_to, chip, counts and decode_counts(chip, counts))
