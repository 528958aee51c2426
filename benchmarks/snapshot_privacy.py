"""How many visitors' routes two successive snapshots of one device give away.

    python benchmarks/snapshot_privacy.py [--between 5 --between 20]

Invented visitors walk the built-in museum, all with one device, after 100 others. Someone who holds both
snapshots takes the difference of the counts, and tries to chain it into routes: a step is taken where the
counts of the stops before it leave only one candidate. A route is given away if it comes out whole. It
is then taken off the counts, which may lay others bare. That flatters the guesser, who can't be so sure.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import click

from emulator import demo_venue
from reader.core.stop import Stop
from reader.core.update import update
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.head import Head

_EARLIER, _ROUNDS = 100, 40
Pairs = Counter[tuple[int, int]]


def counts_of(heads: Sequence[Head]) -> tuple[Counter[int], Pairs, Pairs]:
    """Visits, and for each pair how many had the first before the second, and straight before."""
    entries = [(entry, item) for item, head in enumerate(heads) for entry in head.entries()]
    return (
        Counter({item: head.visits for item, head in enumerate(heads)}),
        Counter({(entry.item, item): entry.before for entry, item in entries}),
        Counter({(entry.item, item): entry.just_before for entry, item in entries}),
    )


def chained(visits: Counter[int], before: Pairs, straight: Pairs, window: int) -> set[tuple[int, ...]]:
    """Every beginning of a route that the counts force, from each item at which some visit began."""
    arrivals = Counter[int]()
    for (_, item), times in straight.items():
        arrivals[item] += times
    found = set()
    for first in visits - arrivals:
        route = [first]
        while True:
            found.add(tuple(route))
            onward = [item for last, item in straight if last == route[-1] and item not in route]
            fitting = [item for item in onward if all(before[stop, item] for stop in route[-window:])]
            if len(fitting) != 1:
                break
            route += fitting
    return found


def given_away_of(
    routes: list[tuple[int, ...]], counts: tuple[Counter[int], Pairs, Pairs], window: int
) -> list[tuple[int, ...]]:
    (visits, before, straight), left, found = counts, list(routes), []
    while guessed := [route for route in left if route in chained(visits, before, straight, window)]:
        for route in guessed:
            left.remove(route)
            visits, straight = visits - Counter(route), straight - Counter(pairwise(route))
            before -= Counter((stop, item) for at, item in enumerate(route) for stop in route[:at][-window:])
        found += guessed
    return found


@click.command()
@click.option("--between", "gaps", multiple=True, type=int, default=(5, 20), help="Visits between snapshots.")
def main(gaps: tuple[int, ...]) -> None:
    venue = Venue.create(demo_venue.items(), CHIPS["ntag216"])
    for gap in gaps:
        given_away = walked = 0
        for seed in range(_ROUNDS):
            heads = [venue.blank_tag(number)[1].head for number in range(len(venue.catalogue))]
            routes = [tuple(dict.fromkeys(visit)) for visit in demo_venue.visits(_EARLIER + gap, seed)]
            for place, route in enumerate(routes):
                if place == _EARLIER:
                    old = counts_of(heads)
                stops: list[Stop] = []
                for item in route:
                    stops.append(Stop(item, found := heads[item]))
                    heads[item] = update(found, item, stops[:-1], venue.settings)
            visits, before, straight = (new - was for new, was in zip(counts_of(heads), old, strict=True))
            found = given_away_of(
                routes[_EARLIER:], (visits, before, straight), venue.settings.window or len(heads)
            )
            given_away += sum(len(route) >= 3 for route in found)
            walked += sum(len(route) >= 3 for route in routes[_EARLIER:])
        click.echo(
            f"{gap:3} visits apart: {given_away} of {walked} routes of three stops or more come out whole"
        )


if __name__ == "__main__":
    main()
