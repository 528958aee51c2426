"""Completing a tag's counters from all the other tags."""

from collections import defaultdict
from collections.abc import Iterable

from reader.core.ageing import busier_by
from reader.core.stop import Stop
from reader.core.update import forward_counts
from tagformat.head import Entry
from tagformat.image import Counters
from tagformat.scales import ratio_position
from tools.history.fitting import filled_head


class ForwardCounts:
    """Where visitors went next from each item, as the other tags of a round counted it.

    Visitors carry these figures themselves, but only against the flow: where everybody walks one way,
    nobody does.
    """

    def __init__(self, round_: Iterable[Counters], half_life: int | None) -> None:
        self._half_life = half_life
        self._visits: dict[int, int] = {}
        self._later: dict[int, list[tuple[Stop, int]]] = defaultdict(list)
        for counters in round_:
            stop = Stop(counters.label.item, counters.head)
            self._visits[stop.item] = stop.head.visits
            for earlier, count in counters.before.items():
                self._later[earlier].append((stop, count))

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
        return counters._replace(head=filled_head(head, entries.values(), exact=head.exact))
