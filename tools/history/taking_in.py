"""Another folder's backup, on its way into this one's history."""

import hmac
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from reader.venue import Venue
from tagformat.errors import TagtrailError
from tagformat.messages import Remedy, Step
from tools.history.backups import Backup, add_backup, open_logs, proof_of
from tools.history.dates import DateError
from tools.history.facts import DAY, Fact, LogLearnt, OldReading, Reading, Sighting, StaffTouch, Topic, Write
from tools.history.history import VenueHistory
from tools.history.store import FactStore, content_id, now


def visited_items(backup: Backup) -> set[int]:
    return {
        fact.item
        for fact in (*(fact for _, _, fact in backup.facts), *backup.undated)
        if isinstance(fact, Reading | Sighting)
        and (fact.visits or (isinstance(fact, OldReading) and fact.lost))
    }


def require_no_newer_items(backup: Backup, venue: Venue, name: object) -> None:
    if max(visited_items(backup), default=0) >= len(venue.catalogue):
        raise TagtrailError(f"{name} has items that are newer than this folder. Nothing was changed.")


def for_venue(backup: Backup, venue: Venue, name: object = "The backup") -> Backup:
    """What of a backup belongs in this venue's history. `name` opens the message of a refusal.

    A number that never had a visit may have been given back since, so its facts are left out.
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

    def belongs(fact: Fact) -> bool:
        number = getattr(fact, "item", None)
        return number is None or (number < len(ours) and number not in given_back)

    if venue.key and backup.digest and hmac.compare_digest(backup.proof, proof_of(venue.key, backup.digest)):
        backup = backup._replace(contents=[*backup.contents, *open_logs(venue.key, backup.sealed_logs)])
    elif venue.key and backup.digest:
        backup = backup._replace(facts=[], undated=[*_as_sightings(backup), *backup.undated])
    facts = [dated for dated in backup.facts if belongs(dated[2])]
    return backup._replace(facts=facts, undated=list(filter(belongs, backup.undated)))


def _as_sightings(backup: Backup) -> Iterator[Sighting]:
    """A folder without the key is a lent device, whose clock is not trusted, and which says nothing of which
    tags are the venue's. Each of its runs counts as a device, so that its touches are no phones.
    """
    touches = Counter[tuple[int, str]]()
    for _, run, fact in backup.facts:
        if isinstance(fact, Sighting):
            yield fact
        elif isinstance(fact, Reading | StaffTouch):
            touches[run, fact.uid] += fact.times if isinstance(fact, StaffTouch) else fact.staff_touches
            sighting = Sighting(fact.item, fact.uid, backup.venue.chip.name, 0, b"", f"{run:x}")
            if isinstance(fact, Reading):
                counter = None if fact.touches is None else (fact.visits, fact.touches)
                sighting = replace(
                    sighting, chip=fact.chip, visits=fact.visits, counts=fact.counts, counter=counter
                )
            yield replace(sighting, other_touches=touches[run, fact.uid])


def take_in(store: FactStore, venue: Venue, backup: Backup, *, confirm_date: bool) -> None:
    """Add what `for_venue` gave. Raises DateError, and adds nothing, if its dates can't be right."""
    with store.at_once():
        own_runs = set(store.runs())
        add_backup(store, backup)
        if not confirm_date and set(store.runs()) - own_runs and _are_misdated(store, own_runs):
            raise DateError(
                "That backup was made on a computer whose clock was wrong: its readings don't fit among this "
                "history's. Put its dates right there, and make a new one.",
                Remedy(Step.CONFIRM_DATE, "take it as it is"),
            )
        # A log that was taken out must not come back with an older backup.
        live = {content_id(log.data) for log in VenueHistory(venue, store).logs}
        for _, _, fact in store.facts(Topic.VENUE):
            if isinstance(fact, LogLearnt) and fact.data not in live:
                store.erase(fact.data)


def _are_misdated(store: FactStore, own_runs: set[int]) -> bool:
    """A touch counter never falls, and visits fall only when a tag is written."""
    if store.last_date > now() + DAY:
        return True
    for _, facts in store.by_item(Topic.COUNTS):
        last: dict[str, tuple[bool, Reading]] = {}
        for _, run, fact in facts:
            if isinstance(fact, Write) and fact.uid in last and last[fact.uid][1].touches is None:
                del last[fact.uid]
            elif type(fact) is Reading:
                was_own, old = last.get(fact.uid, (run in own_runs, fact))
                has_fallen = (
                    fact.visits < old.visits if fact.touches is None else fact.touches < (old.touches or 0)
                )
                if has_fallen and was_own != (run in own_runs):
                    return True
                last[fact.uid] = run in own_runs, fact
    return False
