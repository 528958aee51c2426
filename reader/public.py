"""What of a venue may leave the staff's computer, in a guide or a pack."""

from dataclasses import replace
from pathlib import Path

from reader.core.catalogue import Catalogue, Content, Item
from reader.folder import change_venue
from reader.venue import Venue


def public_venue(venue: Venue, *, for_pack: bool = False) -> Venue:
    """The venue with the same numbers, and nothing of a closed or retired item but the name that was public.

    Such an item's id and name are otherwise empty. A pack keeps the id and the link of one that was public or
    has a tag, since tags and counts are checked against them. The others go by their numbers.
    """
    old = venue.catalogue
    shown = set(old.on_show)
    names = {number: names for number, names in venue.public_names.items() if number not in shown}
    known = {*shown, *names, *venue.recorded_tags}

    def stripped(number: int, item: Item) -> Item:
        by_language = names.get(number, {})
        content = tuple(Content(language, name) for language, name in by_language.items() if language)
        bare = Item("", by_language.get("", ""), closed=item.closed, content=content)
        if not for_pack:
            return bare
        return bare._replace(id=item.id, url=item.url) if number in known else bare._replace(id=f"#{number}")

    items = [item if number in shown else stripped(number, item) for number, item in enumerate(old.items)]
    # Tags know a room by its place in this list, so one that is left out needs a stand-in.
    rooms, floors = {item.cluster for item in items}, {items[number].floor for number in shown}
    clusters = [room if room in rooms else f"\0{at}" for at, room in enumerate(old.clusters)]
    former_ids = {n: ids for n, ids in old.former_ids.items() if for_pack and n in known}
    return replace(
        venue,
        catalogue=Catalogue(items, old.retired, old.new, clusters, former_ids, never_open=old.never_open),
        plans={floor: plan for floor, plan in venue.plans.items() if floor in floors},
        public_names=names,
        table={},
    )


def record_publication(folder: Path) -> Venue:
    """The whole venue, for making a guide or a pack.

    From now on the names of its items on show count as public, and none of its numbers is given back.
    """
    venue = Venue.load(folder)
    return venue if _published(venue) == venue else change_venue(folder, _published)


def _published(venue: Venue) -> Venue:
    catalogue = venue.catalogue
    names = {number: catalogue.items[number].names for number in catalogue.on_show}
    return replace(venue, public_names={**venue.public_names, **names}, reserved=len(catalogue))
