"""The features that say where an item stands: on a map, in a room, on the route, and in the catalogue.

Places are only a guess at where people go. So most of these fade away as the steps from the item in hand
become known. What staff have said of floors and routes does not.
"""

from collections.abc import Sequence

import numpy as np

from reader.core.ranking.item_table import EARTH_RADIUS_M, NEIGHBOURS, Floats, Ints
from reader.core.ranking.scaling import TINY, Named, logged, part_of_row
from reader.core.ranking.shortlist import Shortlist
from reader.core.ranking.tap_batch import TapBatch
from tagformat import head_arrays
from tagformat.head_arrays import Slots

_STEPS_THAT_HALVE = 0.4
"""The guess counts half once so many steps from here are known for each item of the catalogue."""
_USUAL_NEIGHBOUR = 6
"""A plan's units mean nothing, so distances are set beside that of this item of the shortlist."""
_STROLL_ON_GLOBE, _STROLL_ON_PLAN = 120 / EARTH_RADIUS_M, 0.05
"""Distances that put nobody off."""
_POPULARITY_POWER, _DISTANCE_POWER = 0.7, 1.5
"""An item draws people by the first power of its popularity, over the second of its distance."""
_FARTHEST_LOG = 3
_SHORT_STEP = 3
"""In places of the catalogue."""
_FEW_STEPS = 10


def place_features(taps: TapBatch, chosen: Shortlist, popularity: Floats, steps_known: Floats) -> Named:
    table, here, items = taps.table, taps.here[:, None], chosen.items
    doubt = 1 / (1 + steps_known / (_STEPS_THAT_HALVE * max(1, table.listed_count)))
    appeal = (popularity + 1) ** _POPULARITY_POWER * (items != table.no_item)
    previous = taps.tags[taps.readings[:, :2][:, -1:]]
    for name, guess in (*_on_a_map(taps, items, previous, appeal), *_nearby(taps, chosen, previous, appeal)):
        yield name, guess * doubt
    yield "other_floor", table.on_other_floor(here, items)
    steps = table.route[items] - table.route[here]
    yield "onward_on_route", (steps > 0) / np.sqrt(np.fmax(steps, 1))
    yield "behind_on_route", steps < 0


def _on_a_map(taps: TapBatch, items: Ints, previous: Ints, appeal: Floats) -> Named:
    table, here = taps.table, taps.here[:, None]
    closeness = walk = pull = away = np.zeros(items.shape)
    if table.placed[here].any():
        distances = table.distances(here, items) + TINY
        usual = np.fmax.reduce(np.sort(distances)[:, :_USUAL_NEIGHBOUR], 1, keepdims=True)
        strolls = 1 + distances / np.where(table.on_plan[here], _STROLL_ON_PLAN, _STROLL_ON_GLOBE)
        closeness, walk, away = (
            np.nan_to_num(np.log(ratio)).clip(-_FARTHEST_LOG, _FARTHEST_LOG)
            for ratio in (usual / distances, strolls, (table.distances(previous, items) + TINY) / distances)
        )
        pull = logged(part_of_row(np.nan_to_num(appeal / strolls**_DISTANCE_POWER)))
    yield "closeness", closeness
    yield "length_of_walk", walk * ~table.on_plan[here]
    yield "popular_and_near", pull
    yield "away_from_earlier_stop", away


def _nearby(taps: TapBatch, chosen: Shortlist, previous: Ints, appeal: Floats) -> Named:
    table, here, items = taps.table, taps.here[:, None], chosen.items
    trust, gaps = taps.prepared.trust_in_order, items - here
    # With no map and no route, an item's neighbours are those that follow it in the catalogue.
    is_sure = table.placed[here] | ~np.isnan(table.route[here])
    nearness = (items[:, :, None] == chosen.neighbours[:, None]) @ (1 / np.arange(1, NEIGHBOURS + 1))
    yield "nearness", nearness * np.where(is_sure, 1, trust)
    same_room = table.in_same_room(here, items)
    # Beside a map, a room adds little. Without one, it is all that is known of distance.
    yield "same_room_on_a_map", same_room & table.placed[here]
    same_room &= ~table.placed[here]
    yield "same_room", same_room
    yield "popular_in_room", logged(part_of_row(appeal * same_room))
    yield "beside_in_catalogue", trust * _inverse(np.abs(gaps))
    yield "later_in_catalogue", trust * np.sign(gaps)
    yield "same_way_as_earlier_step", _inverse(here - previous) * np.sign(gaps)


def _inverse(gaps: Ints) -> Floats:
    return np.asarray(np.sign(gaps) / np.maximum(np.abs(gaps), 1))


def steps_through_catalogue(tags: Sequence[int] | Ints, slots: Slots) -> Floats:
    """Four rows, with a column for each tag: the steps to it from earlier in the catalogue and from later,
    and the short ones among each."""
    steps, gaps = head_arrays.just_before(slots.counts), np.array(tags)[:, None] - slots.items
    is_short = np.abs(gaps) <= _SHORT_STEP
    kinds = gaps > 0, gaps < 0, is_short & (gaps > 0), is_short & (gaps < 0)
    return np.array([steps.sum(1, where=kind) for kind in kinds], float)


def order_features(taps: TapBatch, items: Ints, steps: Floats) -> Named:
    """Whether visitors go one way through the catalogue. `steps` are sums of `steps_through_catalogue`."""
    on, back, short_on, short_back = steps
    gaps, out_of = items - taps.here[:, None], on + back + _FEW_STEPS
    lead, short_lead = _clear_lead(on, back) / out_of, _clear_lead(short_on, short_back) / out_of
    yield "steps_follow_catalogue", short_lead * np.ones((len(items), 1))
    yield "a_usual_short_step", logged((short_lead * _inverse(gaps)).clip(0))
    yield "the_way_of_most_steps", lead * np.sign(gaps)


def _clear_lead(ours: Floats, theirs: Floats) -> Floats:
    """The difference of two counts, less the two standard errors that chance alone could give."""
    by_chance = 2 * np.sqrt(ours + theirs)
    return np.asarray(ours - theirs - np.clip(ours - theirs, -by_chance, by_chance))
