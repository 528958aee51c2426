"""The last place of a list, when it goes to an item that counts alone would not put there."""

import numpy as np

from reader.core.ranking.interface import Scored, lottery
from reader.core.ranking.item_table import Bools, Ints
from reader.core.ranking.reasons import Reason
from reader.core.ranking.tap_batch import TapBatch

TAPS_BETWEEN_NEW_ITEMS = 4
VISITS_WHILE_NEW = 30
"""A new item that has had so many has had its chance."""
_NEARBY_ODDS = 3.0
"""Those in the visitor's own cluster and floor get three turns for each that the rest of the venue gets."""


def offer(taps: TapBatch, lists: Scored) -> None:
    """A promoted item is in every list until it has been seen. On one tap in four, a new item is."""
    table = taps.table
    if not len(table.promoted) and not len(table.new):
        return
    is_promoted = np.isin(table.shown_as[lists.items], table.promoted)
    lists.reasons[is_promoted] = Reason.PROMOTED.code
    if lists.items.shape[1] > 1:
        for why, wanted in ((Reason.PROMOTED, is_promoted.sum(1) == 0), (Reason.NEW, is_turn_of_new(taps))):
            drawn = draw(taps, wanted, lists.items, why)
            # A new item leaves a promoted one its place, and the best item too.
            places = lists.items.shape[1] - 1 - (lists.reasons[:, -1] == Reason.PROMOTED.code)
            found = (drawn != table.no_item) & (places > 0)
            for column, value in zip(lists, (drawn[found], 0, why.code, 0), strict=True):
                column[found, places[found]] = value


def is_turn_of_new(taps: TapBatch) -> Bools:
    turns: Bools = (taps.visits[taps.readings[:, 0]] + taps.here) % TAPS_BETWEEN_NEW_ITEMS == 0
    return turns


def draw(taps: TapBatch, wanted: Bools, listed: Ints, why: Reason) -> Ints:
    """For each tap that is `wanted`, a promoted or new item that is not `listed`. Otherwise `no_item`."""
    table, rows = taps.table, np.flatnonzero(wanted)
    items, drawn = table.new if why is Reason.NEW else table.promoted, np.full(len(wanted), table.no_item)
    if not len(items) or not len(rows):
        return drawn
    here, each = taps.here[rows, None], np.arange(len(rows))[:, None]
    barred = np.zeros((len(rows), len(table.numbers)), bool)
    barred[each, table.shown_as[listed[rows]]] = True
    if why is Reason.NEW:
        barred[each, np.minimum(taps.slots.items[taps.readings[rows, 0]], table.no_item)] = True
        facts = taps.facts(items[None], rows)
        barred[:, items] |= facts.visits + facts.phones >= VISITS_WHILE_NEW
    choices = taps.allowed(items[None], rows) & ~barred[:, items] & ~(table.route[items] < table.route[here])
    near = choices & (table.cluster[items] == table.cluster[here]) & ~table.on_other_floor(here, items)
    far = choices & ~near
    odds = _NEARBY_ODDS * near / near.sum(1, keepdims=True).clip(1) + far / far.sum(1, keepdims=True).clip(1)
    winners = items[lottery(taps, items[None], odds, rows).argmax(1)]
    drawn[rows] = np.where(choices.any(1), winners, table.no_item)
    return drawn
