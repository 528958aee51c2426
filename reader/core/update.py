"""UPDATE: what one visitor adds to a tag. It is the paper's Figure 3, and the forward counts as well.

A visitor who walks from i to r has read, on tag i, how many went from r to i. That is what a later visitor
at r wants to know, so the reader leaves it on r. The newest figure wins, and none may pass r's own visits.
Nothing is taken from a tag that can't show that it is ours. From one that is known by its UID alone, a
reading moves each figure by a small step.
"""

from collections.abc import Sequence
from math import ceil

from reader.core import ageing
from reader.core.draws import DRAWS, draw
from reader.core.settings import Settings
from reader.core.stop import Stop, Trust
from tagformat import ledger
from tagformat.head import Entry, Head
from tagformat.layout import Shape
from tagformat.ledger import Segment
from tagformat.scales import (
    CARRIED,
    COUNTS,
    EXACT_COUNT,
    NEXT_PARTS,
    carried_code,
    count_code,
    ratio_position,
)

# `trail` needs only a rough F_i / F_r, and saves a write by letting it drift this many steps.
_RATIO_SLACK = 2.5
ADMISSION_ODDS = 0.3
# A likely draw holds for several taps, so that who got in does not tell who came last.
_TAPS_PER_CERTAIN_DRAW = 8
# How far one reading of a tag with no password may move what is carried from it: `after` by this many
# visitors and this share of the tag's own, the ratio by this many codes, `next_parts` by this many 31sts.
_AFTER_STEP, _AFTER_STEP_SHARE, _RATIO_STEP, _PARTS_STEP = 1, 0.01, 3, 4


def counted_stops(earlier: Sequence[Stop], settings: Settings) -> list[Stop]:
    """The stops that a tap adds to a tag: the latest ones, if their tags showed that they are ours."""
    return [stop for stop in (earlier[-settings.window :] if settings.window else earlier) if stop.trust]


def is_in_sample(head: Head, here: int, seed: int) -> bool:
    """Whether the visit with this seed writes to the tag. Every visit does, until the tag samples."""
    weight = head.weight
    return weight == 1 or bool(draw(here, seed) * weight < DRAWS)


def update(found: Head, here: int, earlier: Sequence[Stop], settings: Settings) -> Head:
    """Tag `here` after a visitor who made the `earlier` stops, and who is in its sample."""
    head, stops, half_life = found.copy(), counted_stops(earlier, settings), settings.half_life
    weight = found.weight
    head.visits += weight
    head.recent_writers = found.recent_writers + 1
    head.exact &= weight == 1
    # Counts that age are used as shares, so they count writers. Lifetime counts stand for all visitors.
    step = 1 if half_life else weight
    if half_life:
        ageing.keep_time(head, [stop.head for stop in stops], half_life)
    slack = 0 if settings.exact else _RATIO_SLACK
    item_limit = head.shape.item_limit
    for stop in stops:
        item, straight = stop.item, stop is earlier[-1]
        if item >= item_limit:
            head.exact = False
            continue
        ratio = ageing.busier_by(stop.head, head, half_life)
        position = ratio_position(ratio)
        after, next_parts = forward_counts(stop, here, head, ratio, half_life)
        old = head.get(item)
        if stop.trust is Trust.UID:
            basis = ageing.basis(head, item, half_life)
            after, next_parts, position = _bounded(old or Entry(item), after, next_parts, position, basis)
        if old is None:
            count = _more(0, step, item, head)
            _admit(head, Entry(item, count, count * straight, after, next_parts, round(position)))
            continue
        before = _more(old.before, step, item, head)
        just_before = min(before, _more(old.just_before, step, item, head)) if straight else old.just_before
        ratio_code = old.ratio_code if abs(position - old.ratio_code) < slack else round(position)
        head.replace(Entry(item, before, just_before, after, next_parts, ratio_code))
    if half_life:
        ageing.halve_due_buckets(head, half_life)
    return head


def _bounded(old: Entry, after: int, parts: int, position: float, basis: float) -> tuple[int, int, float]:
    """The carried figures, each no more than a step from what the tag has."""
    code, step = carried_code(old.after), _AFTER_STEP + int(_AFTER_STEP_SHARE * basis)
    # A step must reach the next value on the scale, or the figure could never move.
    lowest = min(old.after - step, CARRIED[max(code - 1, 0)])
    highest = max(old.after + step, CARRIED[min(code + 1, len(CARRIED) - 1)])
    after = min(max(after, lowest), highest, int(basis))
    if old.after:
        parts = min(max(parts, old.next_parts - _PARTS_STEP), old.next_parts + _PARTS_STEP)
    position = min(max(position, old.ratio_code - _RATIO_STEP), old.ratio_code + _RATIO_STEP)
    return after, parts if after else 0, position


def forward_counts(stop: Stop, here: int, head: Head, ratio: float, half_life: int | None) -> tuple[int, int]:
    """N_ri as tag i had it, on the scale of tag r, and how many 31sts of it went straight there."""
    theirs = stop.head.get(here)
    if theirs is None or not theirs.before:
        return 0, 0
    count: float = theirs.before
    most: float = head.visits
    if half_life and max(most, stop.head.visits) >= half_life:
        most = ageing.basis(head, stop.item, half_life)
        count *= ratio * most / ageing.basis(stop.head, here, half_life, 1)
    after = round(min(count, most))
    return after, round(NEXT_PARTS * theirs.just_before / theirs.before) if after else 0


def _more(count: int, step: int, item: int, head: Head) -> int:
    wanted = count + step
    if wanted <= EXACT_COUNT:
        return wanted
    # The scale's steps are wider than 1 up here. Rounding up with matching odds is right on average.
    head.exact, code = False, count_code(wanted)
    below, above = COUNTS[code], COUNTS[min(code + 1, len(COUNTS) - 1)]
    up = above <= head.visits and draw(item, head.visits) * (above - below) < (wanted - below) * DRAWS
    return above if up else below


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
        loads = list(map(heaviness, entries))
        relative = heaviness(newcomer) / (min(loads) or 1)
        if relative <= 1 and not _wins_draw(newcomer.item, head.writers, ADMISSION_ODDS * relative):
            return
        del entries[loads.index(min(loads))]
    head.set_bucket(index, [*entries, newcomer])


def update_segment(
    shape: Shape, segment: Segment, items: Sequence[int], visits: int, weight: int = 1
) -> None:
    """Add `weight` to each item's lifetime count. A full segment keeps its heaviest."""
    counts = segment.counts
    segment.exact &= weight == 1
    newcomers = [item for item in items if item not in counts]
    for item in items:
        counts[item] = counts.get(item, 0) + weight
    if ledger.fits(shape, segment):
        return
    for item in newcomers:
        del counts[item]
    for item in newcomers:
        lightest = min(counts.values(), default=0)
        counts[item] = weight
        if not ledger.fits(shape, segment):
            del counts[item]
            if _wins_draw(item, visits, weight / (lightest + weight)):
                counts[item] = min(lightest + weight, visits)
                shrink_to_fit(shape, segment)
    segment.exact = False
    shrink_to_fit(shape, segment)


def shrink_to_fit(shape: Shape, segment: Segment) -> None:
    while not ledger.fits(shape, segment):
        del segment.counts[min((count, item) for item, count in segment.counts.items())[1]]
        segment.exact = False
