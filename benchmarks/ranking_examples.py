"""Examples to fit the networks to: each shortlisted item's features, and what the visitor then did."""

from typing import NamedTuple

import numpy as np

from emulator.bare_heads import BareHeads
from emulator.measures import steps_ahead
from emulator.readers import Turn, in_turn, new_snapshots, rounds
from reader.core.ranking.features import LAGS, gather
from reader.core.ranking.guide_rows import ROW_LENGTH, lone_stops, without_rare_counts
from reader.core.ranking.interface import item_table
from reader.core.ranking.tap_batch import batches
from reader.core.ranking.totals import Row, Totals
from reader.core.ranking.trail import SHORTLIST
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.head import Head

# Each is a chip, a number of readers, and its part of a venue's taps.
_SETUPS = (("ntag216", 10, 1), ("ntag216", 0, 0.6), ("ntag213", 10, 0.1), ("ntag213", 0, 0.06))
_GUIDE_BUILDS = (0.03, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 1)
_PHONES_ONLY = 0.15
"""The part of the guide's examples in which no reader is lent, and only phones are counted."""


class Examples(NamedTuple):
    names: list
    features: np.ndarray
    """By tap, item and feature."""
    ahead: np.ndarray
    """By tap and item: how many stops later it was visited, 0 for never, and -1 for no item."""

    def sample(self, taps, seed=0):
        """Small logs repeat, so that each has the say that it is given."""
        chosen = np.resize(np.random.default_rng(seed).permutation(len(self.ahead)), int(taps))
        return Examples(self.names, self.features[chosen], self.ahead[chosen])


def joined(parts):
    names, features, ahead = zip(*parts, strict=True)
    return Examples(names[0], np.concatenate(features), np.concatenate(ahead))


def _gathered(all_batches, size):
    features, items = [], []
    for taps in all_batches:
        evidence = gather(taps, size)
        features.append(np.stack(np.broadcast_arrays(*evidence.features.values()), 2, dtype=np.float16))
        items.append(evidence.items)
    return list(evidence.features), np.concatenate(features), np.concatenate(items)


def for_trail(items, visits, taps):
    parts, played = [], {}
    for chip, readers, part in _SETUPS:
        venue = Venue.create(items, CHIPS[chip])
        if chip not in played:
            tags = BareHeads.of(venue)
            played[chip] = [tags.turn(visit, None) for visit in visits]
        scorable = [index for index, visit in enumerate(visits) if len(visit) > 1]
        asked = scorable[:: max(1, int(sum(len(visit) - 1 for visit in visits) / (2 * part * taps)))]
        wanted, snapshots = set(asked), in_turn(new_snapshots(readers, len(items)))
        turns = (
            Turn(
                walk._replace(asked=walk.asked if index in wanted else range(0), totals=next(snapshots)), left
            )
            for index, (walk, left) in enumerate(played[chip])
        )
        table = item_table(venue.catalogue)
        found = (each for walks in rounds(turns) for each in batches(table, venue.settings, walks, LAGS))
        names, features, listed = _gathered(found, SHORTLIST)
        ahead = np.where(listed == len(items), -1, steps_ahead([visits[index] for index in asked], listed))
        parts.append(Examples(names, features, ahead.astype(np.int16)).sample(part * taps))
    return joined(parts)


def for_guide(items, visits, taps):
    venue, parts = Venue.create(items, CHIPS["ntag216"]), []
    tags, bounds = BareHeads.of(venue), [0, *(int(share * len(visits)) for share in _GUIDE_BUILDS)]
    for start, built, end in zip(bounds, bounds[1:], bounds[2:], strict=False):
        for visit in visits[start:built]:
            tags.walk(visit)
        served = [visit for visit in visits[built:end] if len(visit) > 1]
        if not served:
            continue
        served = served[:: max(1, sum(map(len, served)) // taps)]
        here = [item for visit in served for item in visit[:-1]]
        with_readers = {item: Row(head) for item, head in tags.heads.items()}
        phones_only = {item: Row(Head(head.shape), None, head.visits) for item, head in tags.heads.items()}
        for rows, part in ((with_readers, 1), (phones_only, _PHONES_ONLY)):
            totals = without_rare_counts(Totals(len(items), rows.items()), len(items), venue.settings)
            names, features, listed = _gathered(
                lone_stops(venue.catalogue, venue.settings, totals), ROW_LENGTH
            )
            # The page never shows what has been seen.
            listed, ends = listed[here], np.cumsum([len(visit) - 1 for visit in served])
            seen = np.concatenate(
                [
                    [np.isin(row, visit[:place]) for place, row in enumerate(rows_of_visit)]
                    for visit, rows_of_visit in zip(served, np.split(listed, ends[:-1]), strict=True)
                ]
            )
            ahead = np.where(seen | (listed == len(items)), -1, steps_ahead(served, listed)).astype(np.int16)
            parts.append(Examples(names, features[here], ahead).sample(part * taps / (len(bounds) - 2)))
    return joined(parts)


def variants(items, visits, rng, count=6, most_stops=25_000):
    """Other venues made from a real log, so that the weights can't simply learn to recognise it."""
    for turn in range(count):
        own_items, own = items, visits
        if len(items) > 500:
            appeal = np.bincount(np.concatenate(own), minlength=len(items)) * rng.lognormal(
                0, 0.5, len(items)
            )
            kept = set(np.argsort(-appeal)[: rng.choice([60, 200, 1000, len(items)])].tolist())
            own = [[item for item in visit if item in kept] for visit in own[rng.integers(len(own) // 2) :]]
        if turn % 2:
            shortest = np.quantile([len(visit) for visit in own if len(visit) > 1], rng.uniform(0.3, 0.85))
            own = [visit for visit in own if len(visit) >= shortest]
        elif turn % 4 == 0:
            own = [[item for item in visit if rng.random() < 0.6] for visit in own]
        own = [visit[::-1] if turn in (2, 3) else visit for visit in own if visit]
        own = own[: np.searchsorted(np.cumsum([len(visit) for visit in own]), most_stops)]
        if rng.random() < 0.5:
            own_items = [item._replace(lat=None, lon=None) for item in own_items]
        if rng.random() < 0.3:
            own_items = [item._replace(cluster="") for item in own_items]
        if rng.random() < 0.5:
            order = rng.permutation(len(items))
            own_items, own = [own_items[old] for old in order], [np.argsort(order)[v].tolist() for v in own]
        yield own_items, own
