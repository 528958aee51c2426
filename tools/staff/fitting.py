"""Counters moved to another shape, and completed from the other tags of a round."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from reader.core.ageing import busier_by, weight
from reader.core.stop import Stop
from reader.core.update import forward_counts, heaviness, shrink_to_fit
from tagformat.head import Entry, Head
from tagformat.image import Counters
from tagformat.layout import Label, Shape
from tagformat.ledger import Segment
from tagformat.scales import CARRIED, COUNTS, count_code, ratio_position


def fit_counters(counters: Counters, label: Label, half_life: int | None) -> Counters:
    """The same counts under another label. What its shape cannot hold is dropped, lightest first."""
    if label.shape == counters.label.shape:
        return counters._replace(label=label)
    before = counters.before
    entries = {entry.item: entry for entry in counters.head.entries()}
    for item, count in before.items():
        entries[item] = entries.get(item, Entry(item))._replace(before=count)
    moved = [_rescaled(entry, counters, label.shape, half_life) for entry in entries.values()]
    exact = counters.exact and moved == list(entries.values())
    head = _filled_head(counters.head, label.shape, moved, exact=exact)
    segments = [Segment(exact=counters.exact) for _ in range(label.shape.segments)]
    if segments:
        for item, count in before.items():
            segments[item % len(segments)].counts[item] = count
    for segment in segments:
        shrink_to_fit(label.shape, segment)
    return Counters(label, head, segments)


def _rescaled(entry: Entry, old: Counters, shape: Shape, half_life: int | None) -> Entry:
    """Buckets are halved in turn, so the same share of visitors is another count in another bucket."""
    visits, buckets = old.head.visits, old.head.shape.buckets
    was = visits if old.exact or old.segments else weight(visits, entry.item % buckets, buckets, half_life)
    scale = weight(visits, entry.item % shape.buckets, shape.buckets, half_life) / was if visits else 1
    before, just_before, after = (min(visits, round(count * scale)) for count in entry[1:4])
    return entry._replace(before=before, just_before=just_before, after=after)


def _filled_head(old: Head, shape: Shape, entries: Iterable[Entry], *, exact: bool) -> Head:
    head = Head(shape, old.visits, exact, old.epoch, old.pace_base)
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


class ForwardCounts:
    """Where visitors went next from each item, as the other tags of a round counted it.

    Visitors carry these figures themselves, but only against the flow: where everybody walks one way,
    nobody does.
    """

    def __init__(self, round_: Mapping[int, Counters], half_life: int | None) -> None:
        self._half_life = half_life
        self._visits = {number: counters.head.visits for number, counters in round_.items()}
        self._later: dict[int, list[tuple[Stop, int]]] = defaultdict(list)
        for number, counters in round_.items():
            for earlier, count in counters.before.items():
                self._later[earlier].append((Stop(number, counters.head), count))

    def fill(self, counters: Counters) -> Counters:
        """A tag that has been tapped since the round keeps the figures that it has."""
        here, head = counters.label.item, counters.head
        if not head.visits:
            return counters
        newer = head.visits > self._visits.get(here, 0)
        entries = {entry.item: entry for entry in head.entries()}
        for stop, count in self._later[here]:
            ratio = busier_by(stop.head, head, self._half_life)
            after, next_parts = forward_counts(stop, here, head, ratio, self._half_life)
            if not after and not self._half_life:
                after = count  # From the ledger, which does not tell who came straight.
            entry = entries.get(stop.item) or Entry(stop.item, ratio_code=round(ratio_position(ratio)))
            if after and not (newer and entry.after):
                entries[stop.item] = entry._replace(after=after, next_parts=next_parts)
        return counters._replace(head=_filled_head(head, head.shape, entries.values(), exact=head.exact))


def newest(*candidates: Counters | None) -> Counters | None:
    """The first of those that have counted most visits."""
    return max(filter(None, candidates), key=lambda counters: counters.head.visits, default=None)
