"""All of a venue's learnt logs as one list of visits, in which overlapping exports count once."""

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tools.evidence.pairs import LearntVisit
from tools.learning.log import Log, decode_log
from tools.learning.overlap import same_visits


def learnt_visits(stored: Iterable[tuple[date, bytes]]) -> list[LearntVisit]:
    """Oldest first. The logs may come in any order, each with the day on which it was learnt."""
    dated = [(day.toordinal(), decode_log(data)) for day, data in sorted(stored)]
    if not dated:
        return []
    logs = [log for _, log in dated]
    visits = [
        LearntVisit(items, log.about.ordered, log.about.kind, group)
        for log in logs
        for items, group in zip(log.visits(), log.groups.tolist(), strict=True)
    ]
    oldest_first = np.argsort(np.concatenate([_rough_days(log, day) for day, log in dated]), kind="stable")
    identities, merged = _identities(logs).tolist(), dict[int, LearntVisit]()
    for place in oldest_first.tolist():
        visit, earlier = visits[place], merged.get(identities[place])
        merged[identities[place]] = _joined(earlier, visit) if earlier else visit
    return list(merged.values())


def _rough_days(log: Log, learnt_on: int) -> NDArray[np.float64]:
    """For each visit. What a released version replayed is older than all the rest."""
    if not log.about.days:
        return np.full(len(log), learnt_on if log.about.replayed is None else 0.0)
    first, last = log.about.days
    return np.linspace(first.toordinal(), last.toordinal() + 1, len(log), endpoint=False)


def _identities(logs: Sequence[Log]) -> NDArray[np.int32]:
    """For the visits of each log in turn: a number that is the same wherever the visit is."""
    firsts = np.cumsum([0, *map(len, logs)])
    links, compared = [np.zeros((2, 0), np.intp)], list[int]()
    for index in sorted(range(len(logs)), key=lambda index: -len(logs[index].items)):
        log, is_inside_another = logs[index], False
        for larger in compared:
            own, theirs = same_visits(log, logs[larger])
            links.append(np.array([own + firsts[index], theirs + firsts[larger]]))
            if len(np.unique(own)) == len(log) and np.isin(log.moments, logs[larger].moments).all():
                is_inside_another = True
        # Exports of "this year so far" each hold the one before, and need not all be compared.
        if not is_inside_another:
            compared.append(index)
    ends = np.hstack(links)
    graph = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (firsts[-1], firsts[-1]))
    return np.asarray(connected_components(graph, directed=False)[1])


def _joined(one: LearntVisit, other: LearntVisit) -> LearntVisit:
    """One visit from two exports, of which either may lack its beginning or its end."""
    if one == other:
        return one
    if len(other.items) > len(one.items):
        one, other = other, one
    had = set(one.items)
    common = next((place for place, item in enumerate(other.items) if item in had), 0)
    items = [*other.items[:common], *one.items, *(item for item in other.items[common:] if item not in had)]
    kind = other.kind if one.kind == "visits" else one.kind
    return LearntVisit(items, one.ordered and other.ordered, kind, max(one.group, other.group))
