"""What the catalogue said in the past: its items, where they stood, and when they were on show."""

from collections.abc import Iterator, Sequence
from math import inf
from operator import attrgetter

from reader.core.catalogue import Catalogue, Item
from tools.history.facts import Listing, Topic
from tools.history.store import FactStore

_KEPT = ("closed", "id", "name", "cluster", "floor", "lat", "lon", "x", "y")
_kept_details = attrgetter(*_KEPT)


def listings_of(catalogue: Catalogue) -> Iterator[Listing]:
    for number, item in enumerate(catalogue.items):
        yield Listing(number, number in catalogue.retired, *_kept_details(item))


class Listings:
    def __init__(self, store: FactStore) -> None:
        self._by_item: dict[int, Sequence[tuple[int, int, Listing]]] = dict(store.by_item(Topic.CATALOGUE))  # type: ignore[arg-type]

    def changes(self, catalogue: Catalogue) -> list[Listing]:
        """What the catalogue says now, where that is not on record yet."""
        known = self._by_item
        return [
            new for new in listings_of(catalogue) if new.item not in known or known[new.item][-1][2] != new
        ]

    def catalogue_at(self, moment: int, present: Catalogue, least_length: int = 0) -> Catalogue:
        """Before the first record, it is as that found it. Details that are not kept are today's."""
        first_run = min((facts[0][:2] for facts in self._by_item.values()), default=(0, 0))[1]
        items, retired, never_open = [], set(), set()
        for number, item in enumerate(present.items):
            facts = self._by_item.get(number, ())
            known = [listing for at, run, listing in facts if at <= moment or run == first_run]
            if not known and facts and number >= least_length:
                break
            if not known:
                items.append(item)
                continue
            then = known[-1]
            base = item if present.is_same_item(number, then.id) else Item(then.id, then.name)
            details = _kept_details(then)
            is_unchanged = details == _kept_details(base)
            items.append(base if is_unchanged else base._replace(**dict(zip(_KEPT, details, strict=True))))
            if then.retired:
                retired.add(number)
            if base is not item and all(each.closed for _, _, each in facts if each.id == then.id):
                never_open.add(number)  # It has given its number back, so only its listings tell.
        catalogue = present.with_items(items, retired)
        catalogue.never_open |= never_open
        return catalogue

    def shows(self, number: int, since: int) -> Iterator[tuple[int, float]]:
        """The spans in which the item was on show, from a moment on. The last may have no end."""
        facts = self._by_item.get(number, ())
        start: int | None = since
        for place, (at, _, listing) in enumerate(facts):
            at = max(at, since) if place else since
            is_shown = not (listing.retired or listing.closed)
            if is_shown and start is None:
                start = at
            elif not is_shown and start is not None:
                yield start, at
                start = None
        if start is not None:
            yield start, inf
