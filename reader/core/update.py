"""UPDATE: what one visitor adds to a tag. It is the paper's Figure 3, and the forward counts as well.

A visitor who walks from i to r has read, on tag i, how many went from r to i. That is what a later visitor
at r wants to know, so the reader leaves it on r. The newest figure wins, and none may pass r's own visits,
so whatever a bad tag spreads is bounded and soon replaced.
"""

from collections.abc import Sequence
from math import ceil

from reader.core import ageing
from reader.core.draws import DRAWS, draw
from reader.core.settings import Settings
from reader.core.stop import Stop
from tagformat import ledger
from tagformat.head import Entry, Head
from tagformat.layout import Shape
from tagformat.ledger import Segment
from tagformat.scales import COUNTS, EXACT_COUNT, NEXT_PARTS, count_code, ratio_position

# `trail` needs only a rough F_i / F_r, and saves a write by letting it drift this many steps.
_RATIO_SLACK = 2.5
_ADMISSION_ODDS = 0.3
# A likely draw holds for several taps, so that who got in does not tell who came last.
_TAPS_PER_CERTAIN_DRAW = 8


def in_window(earlier: Sequence[Stop], settings: Settings) -> Sequence[Stop]:
    return earlier[-settings.window :] if settings.window else earlier


def update(found: Head, here: int, earlier: Sequence[Stop], settings: Settings) -> Head:
    """Tag `here` after a visitor who made the `earlier` stops. The lifetime count is always exact."""
    head, stops, half_life = found.copy(), in_window(earlier, settings), settings.half_life
    head.visits += 1
    if half_life:
        ageing.keep_time(head, [stop.head for stop in stops], half_life)
    slack = _RATIO_SLACK if settings.algorithm == "trail" else 0
    for stop in stops:
        item, straight = stop.item, stop is stops[-1]
        if item >= head.shape.item_limit:
            head.exact = False
            continue
        ratio = ageing.busier_by(stop.head, head, half_life)
        position = ratio_position(ratio)
        after, next_parts = forward_counts(stop, here, head, ratio, half_life)
        old = head.get(item)
        if old is None:
            _admit(head, Entry(item, 1, int(straight), after, next_parts, round(position)))
            continue
        before = _one_more(old.before, item, head)
        just_before = min(before, _one_more(old.just_before, item, head)) if straight else old.just_before
        ratio_code = old.ratio_code if abs(position - old.ratio_code) < slack else round(position)
        head.replace(Entry(item, before, just_before, after, next_parts, ratio_code))
    if half_life:
        ageing.halve_due_buckets(head, half_life)
    return head


def forward_counts(stop: Stop, here: int, head: Head, ratio: float, half_life: int | None) -> tuple[int, int]:
    """N_ri as tag i had it, on the scale of tag r, and how many 31sts of it went straight there."""
    theirs = stop.head.get(here)
    if theirs is None or not theirs.before:
        return 0, 0
    count: float = theirs.before
    most = head.visits
    if half_life and max(most, stop.head.visits) >= half_life:
        buckets, their_buckets = head.shape.buckets, stop.head.shape.buckets
        most = ageing.weight(most, stop.item % buckets, buckets, half_life)
        count *= (
            ratio * most / ageing.weight(stop.head.visits + 1, here % their_buckets, their_buckets, half_life)
        )
    after = round(min(count, most))
    return after, round(NEXT_PARTS * theirs.just_before / theirs.before) if after else 0


def _one_more(count: int, item: int, head: Head) -> int:
    if count < EXACT_COUNT:
        return count + 1
    # The scale's steps are wider than 1 up here. Taking one with matching odds is right on average.
    head.exact = False
    above = COUNTS[min(count_code(count) + 1, len(COUNTS) - 1)]
    return above if above <= head.visits and draw(item, head.visits) * (above - count) < DRAWS else count


def heaviness(entry: Entry) -> float:
    return entry.before + entry.just_before + entry.after * (1 + entry.next_parts / NEXT_PARTS)


def _wins_draw(item: int, visits: int, odds: float) -> bool:
    return bool(draw(item, visits // ceil(_TAPS_PER_CERTAIN_DRAW * odds)) < odds * DRAWS)


def _admit(head: Head, newcomer: Entry) -> None:
    """In a full bucket the lightest entry gives way, as in Space-Saving, but only with odds that fall as
    it grows. A frequent newcomer still gets in, and one-off visitors seldom cost a write."""
    index = newcomer.item % head.shape.buckets
    entries = head.bucket(index)
    if len(entries) == head.shape.ways:
        head.exact = False
        lightest = min(entries, key=heaviness)
        relative = heaviness(newcomer) / (heaviness(lightest) or 1)
        if relative <= 1 and not _wins_draw(newcomer.item, head.visits, _ADMISSION_ODDS * relative):
            return
        entries.remove(lightest)
    head.set_bucket(index, [*entries, newcomer])


def update_segment(shape: Shape, segment: Segment, items: Sequence[int], visits: int) -> None:
    """Add one to each item's lifetime count. A full segment keeps its heaviest."""
    counts = segment.counts
    newcomers = [item for item in items if item not in counts]
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    if ledger.fits(shape, segment):
        return
    for item in newcomers:
        del counts[item]
    for item in newcomers:
        lightest = min(counts.values(), default=0)
        counts[item] = 1
        if not ledger.fits(shape, segment):
            del counts[item]
            if _wins_draw(item, visits, 1 / (lightest + 1)):
                counts[item] = min(lightest + 1, visits)
                shrink_to_fit(shape, segment)
    segment.exact = False
    shrink_to_fit(shape, segment)


def shrink_to_fit(shape: Shape, segment: Segment) -> None:
    while not ledger.fits(shape, segment):
        del segment.counts[min((count, item) for item, count in segment.counts.items())[1]]
        segment.exact = False
