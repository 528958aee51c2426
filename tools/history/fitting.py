"""Counters moved to another shape, or added to an earlier tag's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from reader.core.ageing import basis
from reader.core.update import heaviness, shrink_to_fit
from tagformat.head import MAX_VISITS, Entry, Head
from tagformat.image import Counters
from tagformat.layout import Label, Shape
from tagformat.ledger import Segment
from tagformat.scales import CARRIED, COUNTS, count_code


def fit_counters(counters: Counters, label: Label, half_life: int | None, endurance: int = 0) -> Counters:
    """The same counts under another label. What its shape cannot hold is dropped, lightest first.

    `endurance` is that of the chip that they go to, if it is another.
    """
    if label.shape == counters.label.shape:
        return counters._replace(label=label)
    before = counters.before
    entries = {entry.item: entry for entry in counters.head.entries()}
    for item, count in before.items():
        entries[item] = entries.get(item, Entry(item))._replace(before=count)
    old = counters.head
    empty = Head(label.shape, old.visits, True, old.epoch, endurance=endurance or old.endurance)
    empty.recent_writers = old.recent_writers
    moved = [_rescaled(entry, counters, empty, half_life) for entry in entries.values()]
    exact = counters.exact and moved == list(entries.values())
    head = filled_head(empty, moved, exact=exact)
    return Counters(label, head, filled_ledger(label.shape, before, exact=counters.exact))


def with_earlier_counts(own: Counters, earlier: Counters, visits: int, half_life: int | None) -> Counters:
    """`own`, and so many visits of an earlier tag's, in the larger of their two shapes."""
    shape = max(own.label.shape, earlier.label.shape, key=lambda each: (each.segments, each.slots))
    label = own.label._replace(shape=shape)
    return _added(
        fit_counters(own, label, half_life), fit_counters(earlier, label, half_life), visits, half_life
    )


def filled_ledger(shape: Shape, before: Mapping[int, int], *, exact: bool) -> list[Segment]:
    """As many of these counts as fit. Empty for a shape that has no ledger."""
    segments = [Segment(exact=exact) for _ in range(shape.segments)]
    for item, count in before.items() if segments else ():
        segments[item % len(segments)].counts[item] = count
    for segment in segments:
        shrink_to_fit(shape, segment)
    return segments


def _added(own: Counters, earlier: Counters, visits: int, half_life: int | None) -> Counters:
    """`own`, and the share of `earlier` that stands for so many visits. They have one shape."""
    shape, share = own.label.shape, visits / earlier.head.visits
    latest = own.head if own.head.visits else earlier.head
    total = Head(
        shape, min(MAX_VISITS, own.head.visits + visits), epoch=latest.epoch, endurance=latest.endurance
    )
    total.recent_writers = latest.recent_writers
    entries, exact = [], share == 1 and own.head.exact and earlier.head.exact
    for item in {entry.item for entry in (*own.head.entries(), *earlier.head.entries())}:
        new, old = (each.head.get(item) or Entry(item) for each in (own, earlier))
        out_of = basis(own.head, item, half_life) + share * basis(earlier.head, item, half_life)
        # Counts fade, so the sum has to stand for no more visits than one tag with all of them would keep.
        scale = basis(total, item, half_life) / out_of
        sums = (
            min(total.visits, round((a + share * b) * scale)) for a, b in zip(new[1:4], old[1:4], strict=True)
        )
        before, just_before, after = sums
        entries.append(
            max(new, old, key=heaviness)._replace(before=before, just_before=just_before, after=after)
        )
        exact &= scale == 1
    lifetime = Counter(own.before) + Counter({item: round(share * n) for item, n in earlier.before.items()})
    ledger = filled_ledger(shape, lifetime, exact=share == 1 and own.exact and earlier.exact)
    return Counters(own.label, filled_head(total, entries, exact=exact), ledger)


def _rescaled(entry: Entry, old: Counters, new: Head, half_life: int | None) -> Entry:
    """Buckets are halved in turn, so the same share of visitors is another count in another bucket."""
    visits = old.head.visits
    was = visits if old.exact or old.segments else basis(old.head, entry.item, half_life)
    scale = basis(new, entry.item, half_life) / was if visits else 1
    before, just_before, after = (min(visits, round(count * scale)) for count in entry[1:4])
    return entry._replace(before=before, just_before=just_before, after=after)


def filled_head(old: Head, entries: Iterable[Entry], *, exact: bool) -> Head:
    """A head like `old`, with the heaviest of these entries in place of its own."""
    shape = old.shape
    head = Head(shape, old.visits, exact, old.epoch, old.pace_base, endurance=old.endurance)
    most_carried = max(figure for figure in CARRIED if figure <= old.visits)
    buckets: dict[int, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=heaviness, reverse=True):
        bucket = buckets[entry.item % shape.buckets]
        before = 0
        if entry.item < shape.item_limit and len(bucket) < shape.ways:
            before = COUNTS[count_code(entry.before)]
            just_before, after = min(entry.just_before, before), min(entry.after, most_carried)
            bucket.append(entry._replace(before=before, just_before=just_before, after=after))
        head.exact &= before == entry.before
    for index, bucket in buckets.items():
        head.set_bucket(index, bucket)
    return head
