"""The numbers that describe each shortlisted item to the default ranking. None of them names an item.

Each is scaled to lie within a few units of zero. Some describe the item, and some the tap or the venue, so
that the same weights can serve a one-way wing and a shop.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reader.core.ranking.item_table import NEIGHBOURS, Bools, Floats, Ints
from reader.core.ranking.pair_counts import Channel, PairCounts
from reader.core.ranking.reasons import Reason
from reader.core.ranking.shortlist import BACKWARD, Shortlist, shortlist
from reader.core.ranking.tap_batch import TapBatch
from tagformat import head_arrays
from tagformat.head import EPOCHS

LAGS = 10
FEWEST_FOR_POPULAR = 3
"""With fewer visitors than this, a reason says neither "popular" nor "often"."""
# How much a tag counts, by how long ago it was read: the tag in hand alone, a quick fade and a slow one.
_FADES = {"here": 0.0, "quick": 0.3, "slow": 0.85}
_HERE, _QUICK, _SLOW = range(len(_FADES))
_FADE_BY_LAG = np.array(list(_FADES.values()))[:, None] ** np.arange(LAGS)
_TINY = 1e-9
Named = Iterator[tuple[str, Floats | Bools]]


class Evidence(NamedTuple):
    items: Ints
    """For each tap, its shortlist, filled up with `no_item`."""
    features: dict[str, Floats | Bools]
    """Each is by tap and item, or has one column if it is about the tap."""
    reasons: Ints

    @property
    def has_counts(self) -> Bools:
        """For each tap, as a column: whether anything is known beyond the catalogue."""
        return np.asarray((self.reasons != Reason.NOT_SEEN.code).any(1, keepdims=True))


def gather(taps: TapBatch, size: int) -> Evidence:
    counts = PairCounts(taps)
    chosen = shortlist(taps, counts, size)
    items = chosen.items
    sums = counts.faded(items, _FADE_BY_LAG[:, : taps.readings.shape[1]])
    features = {
        **dict(_shares(sums)),
        **dict(_visit(taps, counts, sums)),
        **dict(_habits(taps, counts)),
        **dict(_popularity(taps, items, sums)),
        **dict(_place(taps, chosen)),
    }
    return Evidence(items, features, _reasons(taps, counts, chosen, sums))


def log_share(share: Floats) -> Floats:
    logs: Floats = np.log(share * 20 + 0.1)
    logs *= 0.5
    return logs


def _shares(sums: Floats) -> Named:
    """The shares of visitors who went to the item or came from it."""
    logs = log_share(sums[: Channel.IN_SLOT])
    for channel, by_fade in zip(Channel, logs, strict=False):
        yield from (
            (f"{channel.name.lower()}_{fade}", each) for fade, each in zip(_FADES, by_fade, strict=True)
        )
    later = sums[Channel.AFTER, _SLOW] + BACKWARD * sums[Channel.BEFORE, _SLOW]
    soon = sums[Channel.STRAIGHT_AFTER, _QUICK] + BACKWARD * sums[Channel.JUST_BEFORE, _QUICK]
    for name, share in (("later", later), ("soon", soon), ("next", sums[Channel.STRAIGHT_AFTER, _HERE])):
        total = share.sum(1, keepdims=True)
        yield f"{name}_part_of_shortlist", log_share(share / (total + _TINY))
        yield f"{name}_shortlist_total", log_share(total)


def _visit(taps: TapBatch, counts: PairCounts, sums: Floats) -> Named:
    """How much the tags that were read know."""
    own, slots = taps.readings[:, :1], sums[Channel.IN_SLOT, _SLOW]
    heard = sums[Channel.LOG_PACE, _SLOW] - np.log2(counts.pace[own] + 1.0) * slots
    yield "busier_as_tags_heard", heard / (slots + _TINY) * 0.3
    yield "in_slots_slow", slots * 0.25
    yield "in_slot_here", sums[Channel.IN_SLOT, _HERE]
    yield "visits_here", np.log1p(np.minimum(counts.weight[own], 1000)) * 0.4 - 1
    earlier = taps.slots.items[own] == np.where(taps.is_read, taps.tags[taps.readings], -1)[:, 1:5, None]
    usual = (earlier[:, :1].any(1) * head_arrays.just_before(taps.slots.counts[own[:, 0]])).sum(
        1, keepdims=True
    )
    yield "came_the_usual_way", log_share(usual / (counts.weight[own] + 5))
    yield "earlier_stops_in_slots", earlier.sum((1, 2))[:, None] / np.clip(taps.depth, 1, 4)[:, None]
    yield "stops_so_far", np.log1p(np.minimum(taps.depth[:, None], 50)) * 0.5


def _habits(taps: TapBatch, counts: PairCounts) -> Named:
    """How people move in this part of the venue, from the slots of the tags that were read."""
    table, (readings, items, values) = taps.table, counts.own
    tags, fades = taps.tags.take(readings), taps.is_read * _FADE_BY_LAG[_SLOW, : taps.readings.shape[1]]
    steps, gaps = values[Channel.JUST_BEFORE], tags - items

    def visitors(shares: Floats) -> Floats:
        by_reading = np.bincount(readings, shares, len(taps.heads)) * counts.weight
        found: Floats = (by_reading.take(taps.readings) * fades).sum(1, keepdims=True)
        return found

    came, went = visitors(values[Channel.BEFORE]), visitors(values[Channel.AFTER])
    yield "counts_carried_back", np.log((went + 1) / (came + 1) + 0.02) * 0.5
    all_steps = visitors(steps) + 2
    yield "steps_known", np.log(np.minimum(all_steps, 1000)) * 0.3 - 1
    yield "steps_follow_catalogue", log_share(visitors(steps * ((gaps > 0) & (gaps <= 3))) / all_steps)
    yield "steps_go_up_catalogue", visitors(steps * np.sign(gaps)) / all_steps
    same_cluster = (table.cluster.take(items) == table.cluster.take(tags)) & table.has_clusters
    yield "steps_stay_in_cluster", visitors(steps * same_cluster) / all_steps
    first = np.bincount(readings, values[Channel.BEFORE], len(taps.heads))
    yield "stops_before_here", np.log1p(np.minimum(first, 8)).take(taps.readings[:, :1])


def _popularity(taps: TapBatch, items: Ints, sums: Floats) -> Named:
    """What the snapshot says of the item's own tag."""
    facts, half_life, own = taps.facts(items), taps.settings.half_life, taps.readings[:, :1]
    visitors, known = facts.visits + facts.phones, facts.visits > 0
    weight = (np.minimum(facts.writers, 1.5 * half_life) if half_life else facts.visits) + 2
    # An entrance is popular, but nobody goes there later.
    arriving = np.minimum((facts.just_before + 1) / weight, 1)
    arrivals = visitors * arriving
    pace = facts.pace if half_life else facts.visits
    yield "in_snapshot", visitors > 0
    yield "shortlist_in_snapshot", (visitors.max(1, keepdims=True) > 0)
    yield "visitors", np.log1p(np.minimum(visitors, 2000)) * 0.3
    for name, value in (("visitors", visitors), ("arrivals", arrivals), ("pace", pace)):
        yield f"{name}_part_of_shortlist", log_share(value / (value.sum(1, keepdims=True) + 5))
    rest = taps.facts_of_the_rest()
    everyone = rest.visits + rest.phones + 10
    yield "visitors_part_of_venue", np.log((visitors + 0.3) / everyone * 100).clip(-6) * 0.4 * (everyone > 10)
    yield (
        "pace_part_of_venue",
        np.log((facts.pace + 0.3) / (rest.pace + 10) * 100).clip(-6) * 0.4 * (everyone > 10),
    )
    # No fewer visitors have come than the busiest tag has counted.
    busiest = np.maximum(visitors.max(1), taps.visits[taps.readings].max(1))[:, None] + 2
    yield "visitors_part_of_busiest", visitors / busiest
    yield from _taste(sums, visitors)
    yield "busier_than_here", np.log((facts.visits + 1) / (taps.visits[own] + 1)).clip(-5, 5) * known * 0.4
    yield "not_a_first_stop", arriving * known
    yield "stops_before", np.log1p(np.minimum(facts.before / weight, 8))
    epochs = np.array([head.epoch for head in taps.heads]).take(own)
    behind = (epochs - facts.epoch.astype(np.intp)) % EPOCHS
    yield "epochs_unread", np.minimum(behind, 6) * (known & (behind < EPOCHS - 3)) * 0.3


def _taste(sums: Floats, visitors: Floats) -> Named:
    """How much more often the item goes with the stops than its popularity explains."""
    together = sums[Channel.AFTER] + sums[Channel.BEFORE]
    usual = (visitors + 1) / (visitors + 1).sum(1, keepdims=True)
    lifts = []
    for share in (together[_HERE], together[_SLOW] - together[_QUICK]):
        expected = usual * share.sum(1, keepdims=True)
        lifts.append(np.log((share + 0.03) / (expected + 0.03)))
    yield from zip(("lift_here", "lift_earlier"), lifts, strict=True)
    yield "lift_in_both", np.maximum(np.minimum(*lifts), 0) * 2
    yield "stops_agree", (usual * lifts[0] * lifts[1]).sum(1, keepdims=True).clip(-1, 1) * 3


def _place(taps: TapBatch, chosen: Shortlist) -> Named:
    """What the catalogue says."""
    table, here, items = taps.table, taps.here[:, None], chosen.items
    real = items != table.no_item
    nearness = (items[:, :, None] == chosen.neighbours[:, None]) @ (1 / np.arange(1, NEIGHBOURS + 1))
    yield "nearness", nearness
    earlier = taps.tags[taps.readings[:, 1:5]]
    previous = earlier[:, :1] if earlier.size else here
    closeness = away = np.zeros(items.shape)
    if table.placed.any():
        inverse = np.nan_to_num(1 / (table.distances(here, items) + _TINY))
        # Beside the middle item of the shortlist, because a map's units mean nothing.
        usual = np.sort(inverse)[:, -min(6, items.shape[1]), None]
        closeness = np.log((inverse / (usual + _TINY)).clip(0.05, 20)) * (inverse * usual > 0)
        away = np.nan_to_num(np.log((table.distances(previous, items) + _TINY) * inverse + (inverse == 0)))
    yield "away_from_last_stop", away.clip(-1.5, 1.5)
    yield "closeness", closeness * 0.7
    yield "same_cluster", (table.cluster[items] == table.cluster[here]) & table.has_clusters
    alike = (table.cluster[items][:, None] == table.cluster[earlier][..., None]) & taps.is_read[:, 1:5, None]
    yield "cluster_of_earlier_stops", alike.sum(1) * 0.4 * table.has_clusters
    yield "came_up_catalogue", np.sign(here - previous) / np.maximum(np.abs(here - previous), 1)
    yield "other_floor", table.on_other_floor(here, items)
    steps, gaps = table.route[items] - table.route[here], (items - here) * real
    yield "onward_on_route", (steps > 0) / np.sqrt(np.fmax(steps, 1))
    yield "behind_on_route", steps < 0
    yield "next_in_catalogue", (gaps != 0) / np.maximum(np.abs(gaps), 1)
    yield "later_in_catalogue", np.sign(gaps) * 0.5


def _reasons(taps: TapBatch, counts: PairCounts, chosen: Shortlist, sums: Floats) -> Ints:
    """The strongest thing that is true. Each test overrules those before it."""
    after, straight = sums[Channel.AFTER, _HERE], sums[Channel.STRAIGHT_AFTER, _HERE]
    went_straight = counts.visitors(straight, taps.readings[:, :1]).round()
    facts = taps.facts(chosen.popular)
    popular = np.where(facts.visits + facts.phones >= FEWEST_FOR_POPULAR, chosen.popular, -1)
    tests = {
        Reason.POPULAR: (chosen.items[:, :, None] == popular[:, None]).any(2),
        Reason.EARLIER_STOPS: sums[Channel.AFTER, _SLOW] + sums[Channel.BEFORE, _SLOW] > 0,
        Reason.SEEN_TOGETHER: sums[Channel.BEFORE, _HERE] > 0,
        Reason.LATER: after > 0,
        Reason.NEXT: (straight > after / 3) & (went_straight >= FEWEST_FOR_POPULAR),
    }
    reasons = np.full(after.shape, Reason.NOT_SEEN.code)
    for why, holds in tests.items():
        reasons[holds] = why.code
    return reasons
