"""Examples to fit the networks to: the features of each candidate at a tap, and what the visitor then did."""

from copy import copy
from typing import NamedTuple

import numpy as np

from emulator.bare_heads import BareHeads
from emulator.measures import steps_ahead
from reader.core.ranking.features import LAGS, describe
from reader.core.ranking.guide_rows import FADES, ROW_LENGTH, lone_stops, steps_of_venue, without_rare_counts
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.tap_batch import Walk
from reader.core.ranking.totals import Totals
from reader.core.ranking.trail import SHORTLIST
from reader.core.stop import Stop
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.studies.evaluation.guides import DAY_ONE, Mix, borrowers, evidence_before, totals_of
from tools.studies.evaluation.trial import Trial

# The mixes of evidence, each with its part of a venue's examples. A lent reader's also name the chip and the
# number of readers.
_NO_ROUNDS = Mix(1, rounds=False)
_READERS_MIXES = (
    (_NO_ROUNDS, "ntag216", 10, 8),
    (_NO_ROUNDS, "ntag216", 0, 4),
    (_NO_ROUNDS, "ntag213", 10, 1),
    (_NO_ROUNDS, "ntag213", 0, 0.5),
    (Mix(1), "ntag216", 2, 1),
    (Mix(0.1), "ntag216", 3, 1.5),
    (Mix(0.02), "ntag216", 1, 1),
    (DAY_ONE, "ntag216", 1, 1.5),
    (Mix(0.02, rounds=False, learnt=True), "ntag216", 1, 0.7),
    (Mix(0.1, learnt=True, ordered=False), "ntag216", 3, 0.5),
)
_GUIDE_MIXES = (
    (DAY_ONE, 4),
    (Mix(0), 3),
    (Mix(0.02), 3),
    (Mix(0.1), 3),
    (Mix(1), 2.5),
    (_NO_ROUNDS, 0.5),
    (Mix(rounds=False, learnt=True), 1.5),
    (Mix(rounds=False, learnt=True, ordered=False), 0.5),
    (Mix(0.1, learnt=True), 0.5),
)
_CUTS = (0.04, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6)
"""How far along a log staff read the tags, and the examples are taken."""
_TAPS_IN_A_ROW = 12


class Packet(NamedTuple):
    """Some taps. A candidate's score is a sum of terms, each from one entry of a row. The network scores the
    entries. A lent reader has one term for each candidate, and the guide one for each row that names it."""

    features: np.ndarray
    """By entry and feature."""
    entry: np.ndarray
    """By term, as are the next two."""
    lag: np.ndarray
    candidate: np.ndarray
    ahead: np.ndarray
    """By candidate: how many stops later it was visited, or 0 for never."""
    candidates: np.ndarray
    """By tap: how many it has."""


class Examples(NamedTuple):
    names: list
    packets: list


class Played:
    """A log, and what the tags held at each cut, for each share of borrowers."""

    def __init__(self, items, visits):
        self.venues = {chip: Venue.create(items, CHIPS[chip]) for chip in ("ntag216", "ntag213")}
        self.trial = Trial(self.venues["ntag216"].catalogue, visits)
        ends = [int(cut * len(visits)) for cut in _CUTS]
        self.spans = list(map(range, [0, *ends], [*ends, len(visits)]))
        self._plays = {}

    def at_cut(self, cut, share, chip="ntag216"):
        """The tags after so many spans, and the heads that each borrower until then left."""
        key = share, chip
        if key not in self._plays:
            self._plays[key] = [(BareHeads.of(self.venues[chip]), [])]
        states, lent = self._plays[key], borrowers(self.trial, share)
        while len(states) <= cut:
            tags, left, span = self.copy(states[-1][0]), list(states[-1][1]), self.spans[len(states) - 1]
            for index in lent[(lent >= span.start) & (lent < span.stop)]:
                left.append(
                    {stop.item: tags.heads[stop.item] for stop in tags.walk(self.trial[index].tolist())}
                )
            states.append((tags, left))
        return states[cut]

    @staticmethod
    def copy(tags):
        other = copy(tags)
        other.heads = dict(tags.heads)
        return other

    def some_taps(self, cut, wanted, rng, soonest):
        """Visits after the cut, each with a run of its taps. With `soonest`, those right after it."""
        span, found = self.spans[cut], []
        taps = self.trial.taps[span.start : span.stop]
        # A long visit gives several runs, so that every tap is as likely to be taken as any other.
        runs = [
            (span.start + index, range(first, min(first + _TAPS_IN_A_ROW, taps[index])))
            for index in np.flatnonzero(taps).tolist()
            for first in range(0, taps[index], _TAPS_IN_A_ROW)
        ]
        for place in rng.permutation(min(len(runs), 3 * wanted) if soonest else len(runs)):
            if wanted <= 0:
                break
            found.append(runs[place])
            wanted -= len(runs[place][1])
        return [(self.trial[index].tolist(), asked) for index, asked in found]


def _lots(mixes, taps, rng):
    """Mixes and cuts, each with its number of taps. A mix with few taps gets few of the cuts."""
    whole = sum(mix[-1] for mix in mixes)
    for *mix, part in mixes:
        wanted = taps * part / whole
        cuts = rng.permutation(len(_CUTS))[: int(wanted / 50 + rng.random())] + 1
        yield from ((*mix, cut, max(50, int(wanted / len(cuts)))) for cut in cuts.tolist())


def _described(all_batches, size, venue_steps=None):
    features, items = [], []
    for taps in all_batches:
        found = describe(taps, size, venue_steps)
        features.append(np.stack(np.broadcast_arrays(*found.features.values()), 2, dtype=np.float16))
        items.append(found.items)
    return list(found.features), np.concatenate(features), np.concatenate(items)


def _ahead(visit, asked, items):
    """For a row of items for each tap that is asked about."""
    lists = np.full((len(visit) - 1, items.shape[1]), -1)
    lists[asked.start : asked.stop] = items
    return steps_ahead([visit], lists)[asked.start : asked.stop]


def for_trail(played, taps, rng):
    names, packets, trial = [], [], played.trial
    for mix, chip, readers, cut, wanted in _lots(_READERS_MIXES, taps, rng):
        (tags, left), venue = played.at_cut(cut, mix.lent_share, chip), played.venues[chip]
        ranker = Ranker(
            venue.catalogue, venue.settings, None, evidence_before(trial, played.spans[:cut], mix)
        )
        snapshots = [Totals(trial.items) for _ in range(readers)] or [None]
        for turn, heads in enumerate(left if readers else []):
            for item, head in heads.items():
                snapshots[turn % readers].put(item, head)
        runs = played.some_taps(cut, wanted, rng, soonest=True)
        if not runs:
            continue
        # No example teaches the tags, or a visitor would meet their own counts.
        walks = [
            Walk(
                [Stop(item, tags.head(item)) for item in visit],
                asked,
                snapshots[place * len(snapshots) // len(runs)],
            )
            for place, (visit, asked) in enumerate(runs)
        ]
        names, features, items = _described(ranker.batches(walks, LAGS), SHORTLIST)
        ends = np.cumsum([len(asked) for _, asked in runs])[:-1]
        for run, own, listed in zip(runs, np.split(features, ends), np.split(items, ends), strict=True):
            real = listed != trial.items
            each = np.arange(real.sum(), dtype=np.int16)
            packets.append(Packet(own[real], each, 0 * each, each, _ahead(*run, listed)[real], real.sum(1)))
    return Examples(names, packets)


def for_guide(played, taps, rng):
    names, packets, trial, venue = [], [], played.trial, played.venues["ntag216"]
    for mix, cut, wanted in _lots(_GUIDE_MIXES, taps, rng):
        tags, _ = played.at_cut(cut, mix.lent_share)
        whole = totals_of(tags, trial.items)
        totals, steps = without_rare_counts(whole.rows, trial.items, venue.settings), steps_of_venue(whole)
        ranker = Ranker(
            venue.catalogue, venue.settings, None, evidence_before(trial, played.spans[:cut], mix)
        )
        runs = played.some_taps(cut, wanted, rng, soonest=False)
        if not runs:
            continue
        stops = sorted({item for visit, asked in runs for item in visit[_first_summed(asked) : asked.stop]})
        names, features, items = _described(lone_stops(ranker, totals, stops), ROW_LENGTH, steps)
        for visit, asked in runs:
            first = _first_summed(asked)
            rows = np.searchsorted(stops, visit[first : asked.stop])
            packets.append(_summed(visit, asked, first, features[rows], items[rows], trial.items))
    return Examples(names, packets)


def _first_summed(asked):
    return max(0, asked.start - len(FADES) + 1)


def _summed(visit, asked, first, features, items, no_item):
    """`features` and `items` are the rows of the visit's stops from `first` on."""
    when = np.full(no_item + 1, len(visit) + 1)
    when[visit], when[no_item] = np.arange(len(visit)), -1
    taps = np.array(asked)[:, None, None]
    lags = taps - np.arange(first, asked.stop)[:, None]
    tap, row, place = np.nonzero((lags >= 0) & (lags < len(FADES)) & (when[items] > taps))
    cells, candidate = np.unique(tap * no_item + items[row, place], return_inverse=True)
    used, entry = np.unique(row * ROW_LENGTH + place, return_inverse=True)
    tap_of, item = np.divmod(cells, no_item)
    ahead = np.where(when[item] > len(visit), 0, when[item] - asked.start - tap_of)
    terms = entry.astype(np.int16), lags[tap, row, 0].astype(np.int16), candidate.astype(np.int16)
    features = features.reshape(-1, features.shape[2])[used]
    return Packet(features, *terms, ahead, np.bincount(tap_of, minlength=len(asked)))


def variants(items, visits, rng, count=4, most_stops=20_000):
    """Other venues made from a real log, so that the weights can't simply learn to recognise it."""
    for turn in range(count):
        own_items, own = items, visits
        if len(items) > 500:
            appeal = np.bincount(np.concatenate(own), minlength=len(items)) * rng.lognormal(
                0, 0.5, len(items)
            )
            kept = set(np.argsort(-appeal)[: rng.choice([60, 200, 1000, len(items)])].tolist())
            own = [[item for item in visit if item in kept] for visit in own[rng.integers(len(own) // 2) :]]
            own_items = [items[item] for item in sorted(kept)]
            own = [np.searchsorted(sorted(kept), visit).tolist() for visit in own]
        if turn % 2:
            shortest = np.quantile([len(visit) for visit in own if len(visit) > 1], rng.uniform(0.3, 0.85))
            own = [visit for visit in own if len(visit) >= shortest]
        elif turn % 4 == 0:
            own = [[item for item in visit if rng.random() < 0.6] for visit in own]
        own = [visit[::-1] if turn in (2, 3) else visit for visit in own if visit]
        own = own[: np.searchsorted(np.cumsum([len(visit) for visit in own]), most_stops)]
        if rng.random() < 0.5 and own_items[0].lat is not None:
            own_items = _in_rooms(own_items, rng)
        if rng.random() < 0.2:
            own_items = [item._replace(cluster="") for item in own_items]
        if rng.random() < 0.35:
            order = rng.permutation(len(own_items))
            number_of = np.argsort(order)
            own_items, own = [own_items[old] for old in order], [number_of[visit].tolist() for visit in own]
        yield own_items, own


def _in_rooms(items, rng):
    """Without their map. Each is in the room of the nearest of a few of them."""
    points = np.array([item.lat + 1j * item.lon for item in items])
    centres = rng.choice(points, max(3, len(items) // rng.integers(4, 10)), replace=False)
    rooms = np.abs(points[:, None] - centres).argmin(1)
    return [item._replace(lat=None, lon=None, cluster=str(n)) for item, n in zip(items, rooms, strict=True)]
