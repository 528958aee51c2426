"""Turns what releases 0.1.0 and 0.2.0 replayed into a learnt log.

They kept no visits, only counts on the emulated tags, where clicks in the emulator were counted too. So each
pair's count becomes that many visits of two stops, less the most that clicks could have added to it.
"""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from emulator.chips import load_state
from emulator.played_logs import fingerprints
from reader.core import ageing
from reader.venue import Venue
from tagformat.errors import UnusableTagError
from tagformat.head import Head
from tagformat.image import decode_image
from tools.evidence.pairs import FEWEST_PEOPLE, NOBODY
from tools.learning.log import About, Log, encode_log
from tools.learning.reading import walks_of
from tools.tables.visits import Stops

Pairs = Counter[tuple[int, int]]

_MORE_THAN_CLICKS = 50
"""Release 0.1.0 did not record its replays. It is taken to have had one if an item has this many visits."""
_PAIRS_OF_AN_ITEM = 12
_MOST_VISITS = 100_000
_FINGERPRINTS_KEPT = 32
_NEARLY_ALL = 0.9
_ONE_WAY = 0.4
"""How lopsided pairs must be for a log to have had an order: 0 is as often either way, and 1 is one way."""


def replayed_log(store: Path, venue: Venue) -> bytes | None:
    """From a released venue's `tags.sqlite`, which is only read. None if no replay left anything to learn."""
    if not store.exists():
        return None
    heads, played = _read_store(store, venue)
    busiest = max((head.visits for head in heads.values()), default=0)
    if (busiest < _MORE_THAN_CLICKS) if played is None else not played:
        return None
    clicks = 0 if played is None else _clicked_visits(heads, len(played))
    before, straight = _pair_counts(heads, venue.settings.half_life)
    ordered = _lopsidedness(before, heads) > _ONE_WAY
    # Where the order means something, a visit of two stops says that the second came straight after.
    pairs = straight if ordered else _either_way(before)
    visits = _as_visits({pair: count - clicks for pair, count in pairs.items()}, heads, clicks)
    if not visits:
        return None
    sample = sorted(set(played or ()))[:_FINGERPRINTS_KEPT]
    about = About("visits", ordered, len(venue.catalogue), replayed=sample)
    lengths = np.array([len(visit) for visit in visits], np.uint32)
    items = np.array([item for visit in visits for item in visit], np.uint16)
    groups, names = np.full(len(visits), NOBODY, np.int8), np.zeros(len(visits), np.uint32)
    return encode_log(Log(about, lengths, groups, names, items, np.zeros(len(items), np.uint32)))


def is_replayed_again(log: Log, stops: Stops, venue: Venue) -> bool:
    """Whether `log` was made by `replayed_log`, from visits that a file now gives whole."""
    if not log.about.replayed:
        return False
    in_file = fingerprints(venue, walks_of(stops.visit_log(), venue))
    found = np.isin(np.array(log.about.replayed, np.uint64), in_file)
    return bool(found.mean() >= _NEARLY_ALL)


def _read_store(store: Path, venue: Venue) -> tuple[dict[int, Head], list[int] | None]:
    """The tags' heads, and a fingerprint for each replayed visit if the release recorded them."""
    heads, played = {}, None
    with closing(sqlite3.connect(f"{store.resolve().as_uri()}?mode=ro", uri=True)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_schema")}
        for item, state in database.execute("SELECT item, state FROM tags") if "tags" in tables else ():
            tag = load_state(state)
            with suppress(UnusableTagError):
                heads[item] = decode_image(tag.chip, tag.user_area()).head
        if "played_logs" in tables:
            rows = database.execute("SELECT fingerprints FROM played_logs")
            played = np.frombuffer(b"".join(row[0] for row in rows), "<u8").tolist()
    return {item: head for item, head in heads.items() if item < len(venue.catalogue)}, played


def _clicked_visits(heads: Mapping[int, Head], replayed: int) -> int:
    """No step leads to the first stop of a visit. Tags that have aged or are full cannot tell."""
    if not all(head.exact for head in heads.values()):
        return 0
    firsts = sum(head.visits - sum(entry.just_before for entry in head.entries()) for head in heads.values())
    return max(0, firsts - replayed)


def _pair_counts(heads: Mapping[int, Head], half_life: int | None) -> tuple[Pairs, Pairs]:
    """How many had the first item before the second, and how many straight before, with ageing undone."""
    before, straight = Pairs(), Pairs()
    for item, head in heads.items():
        for entry in head.entries():
            if entry.item in heads and entry.before:
                unfaded = head.visits / ageing.basis(head, entry.item, half_life)
                for pairs, count in ((before, entry.before), (straight, entry.just_before)):
                    # One or two visitors must not be scaled up to look like several.
                    pairs[entry.item, item] = round(count * unfaded) if count >= FEWEST_PEOPLE else count
    return before, straight


def _lopsidedness(before: Pairs, heads: Mapping[int, Head]) -> float:
    """Shuffled baskets have each pair about as often either way round."""
    difference = total = 0
    for (first, second), count in before.items():
        back, head = before[second, first], heads[first]
        may_be_dropped = len(head.bucket(second % head.shape.buckets)) == head.shape.ways
        if count >= back and count + back >= 4 * FEWEST_PEOPLE and (back or not may_be_dropped):
            difference, total = difference + count - back, total + count + back
    return difference / max(1, total)


def _either_way(before: Pairs) -> Pairs:
    together = Pairs()
    for pair, count in before.items():
        together[min(pair), max(pair)] += count
    return together


def _as_visits(
    pairs: Mapping[tuple[int, int], int], heads: Mapping[int, Head], clicks: int
) -> list[tuple[int, ...]]:
    """Each item's strongest pairs, and visits of one stop for as many of its visitors as those leave."""
    counts, taken, paired = dict[tuple[int, ...], int](), Counter[int](), Counter[int]()
    for pair, count in sorted(pairs.items(), key=lambda each: (-each[1], each[0])):
        if count >= FEWEST_PEOPLE and min(taken[item] for item in pair) < _PAIRS_OF_AN_ITEM:
            counts[pair] = count
            taken.update(pair)
            paired.update(dict.fromkeys(pair, count))
    for item, head in heads.items():
        if (alone := head.visits - clicks - paired[item]) >= FEWEST_PEOPLE:
            counts[item,] = alone
    scale = min(1, _MOST_VISITS / max(1, sum(counts.values())))
    # Each pair is spread evenly over the log, since later visits weigh more.
    spread = [
        ((turn + 0.5) / times, visit)
        for visit, count in counts.items()
        for times in [max(FEWEST_PEOPLE, round(count * scale))]
        for turn in range(times)
    ]
    return [visit for _, visit in sorted(spread)]
