"""What goes together, counted from learnt logs. Nothing is kept that rests on fewer than three people.

Older visits fade by how much has been learnt since, as counts on a tag do. So a busy shop follows its
seasons, a quiet library keeps the little that it has, and a log needs no dates.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from reader.core.ranking.evidence import PAIRED, Bond, Learnt, empty_table
from reader.core.ranking.item_table import Floats, Ints
from tools.evidence.sparse_rows import places_in_rows, row_blocks, strongest

FEWEST_PEOPLE = 3
GROUPS = 64
"""People are told apart only by a group number below this."""
NOBODY = -1
WIDTH = 32
_HALF_LIFE_STOPS_PER_ITEM, _SHORTEST_HALF_LIFE_STOPS = 20, 10_000
_PAIRS_LAST_LONGER = 4
"""What goes together changes more slowly than what is popular, and takes more visits to tell."""
_LONGEST_VISIT = 200
"""A longer one is cut into parts, since its pairs grow with the square of its length."""
_PRIOR_VISITS = 5
_STRAIGHT_COUNTS = 4
"""In choosing a row's entries, a step straight to an item counts as this many visits that merely had it."""
Kind = Literal["sales", "loans", "visits"]
_BONDS: dict[Kind, Bond] = {"sales": Bond.SALES, "loans": Bond.LOANS, "visits": Bond.VISITS}


class LearntVisit(NamedTuple):
    items: Sequence[int]
    ordered: bool = True
    """False for a basket."""
    kind: Kind = "visits"
    group: int = NOBODY
    """The same for all of one person's visits. Each visit of NOBODY is taken for another person's."""


class _Stops(NamedTuple):
    """Columns with a row for each stop of each visit."""

    item: Ints
    visit: Ints
    bond: Ints
    group: Ints
    age: Floats
    """In half-lives."""
    steps: Ints
    """The rows from which the visitor went straight to the next row."""


def count_pairs(items: int, visits: Iterable[LearntVisit]) -> Learnt | None:
    """`items` is the length of the catalogue, and `visits` come oldest first. None if they tell nothing."""
    stops = _flattened(items, list(visits))
    known = _people_by_item(items, stops) >= FEWEST_PEOPLE
    if not known.any():
        return None
    fade = 0.5 ** (stops.age / _PAIRS_LAST_LONGER)
    shape = (int(stops.visit[-1]) + 1, items)

    def by_visit(values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values.astype(np.float32), (stops.visit, stops.item)), shape)

    # A long visit says less about any two of its items.
    say = fade / np.sqrt(np.bincount(stops.visit)[stops.visit])
    visits_of, had = by_visit(say).T.tocsr(), by_visit(known[stops.item].astype(float))
    ends = (stops.item[stops.steps], stops.item[stops.steps + 1])
    straight = sparse.csr_array((fade[stops.steps].astype(np.float32), ends), (items, items))
    mean_say = np.bincount(stops.item, say, items) / np.bincount(stops.item, fade, items).clip(1e-30)
    out_of = np.bincount(stops.item, fade, items) + _PRIOR_VISITS
    people = _People(items, stops)
    table = empty_table(PAIRED, items, WIDTH)
    for block in row_blocks(items):
        together = (
            sparse.diags_array(1 / mean_say[block].clip(1e-30), dtype=np.float32) @ visits_of[block] @ had
        )
        strength = together + _STRAIGHT_COUNTS * straight[block]
        # Twice as many as are kept, since some will rest on too few people.
        rows, others = strongest(strength, block.start, 2 * WIDTH)
        if not len(rows):
            continue
        bonds, may_step = people.of_pairs(rows + block.start, others)
        counts, steps = together[rows, others], straight[block][rows, others] * may_step
        places = places_in_rows(rows, others, (counts + _STRAIGHT_COUNTS * steps) * (bonds != NOBODY))
        kept, rows = (places < WIDTH) & (bonds != NOBODY), rows + block.start
        columns = others, counts / out_of[rows], steps / out_of[rows], bonds
        for name, column in zip(PAIRED.names or (), columns, strict=True):
            table[name][rows[kept], places[kept]] = column[kept]
    uses = np.bincount(stops.item, 0.5**stops.age, items) * known
    return Learnt(table, uses.astype(np.float32))


def _flattened(items: int, visits: list[LearntVisit]) -> _Stops:
    distinct = [dict.fromkeys(visit.items) for visit in visits]
    lengths = np.array([len(each) for each in distinct], np.intp)
    item = np.fromiter(chain.from_iterable(distinct), np.intp)
    about = [(_BONDS[visit.kind], visit.group, visit.ordered) for visit in visits]
    bond, group, ordered = np.array(about, np.intp).reshape(-1, 3).repeat(lengths, 0).T
    ends = lengths.cumsum().repeat(lengths)
    place = np.arange(len(item)) - (ends - lengths.repeat(lengths))
    half_life = max(_HALF_LIFE_STOPS_PER_ITEM * len(np.unique(item)), _SHORTEST_HALF_LIFE_STOPS)
    steps = np.flatnonzero((place[1:] % _LONGEST_VISIT > 0) & (ordered[1:] == 1))
    visit = (place % _LONGEST_VISIT == 0).cumsum() - 1
    return _Stops(item, visit, bond, group, (len(item) - ends) / half_life, steps)


def _person(stops: _Stops) -> Ints:
    """For each stop, a number that is the same for all the stops that may be one person's."""
    return np.where(stops.group == NOBODY, GROUPS + stops.visit, stops.group % GROUPS)


def _different(keys: Ints, person: Ints) -> tuple[Ints, Ints]:
    """Each key once, in order, and how many different people it has."""
    span = person.max(initial=0) + 1
    both = np.sort(keys * span + person)
    return np.unique(both[np.diff(both, prepend=-1) > 0] // span, return_counts=True)


def _people_by_item(items: int, stops: _Stops) -> Ints:
    found, counts = _different(stops.item, _person(stops))
    return np.bincount(found, counts, items).astype(np.intp)


class _People:
    """Tells which pairs rest on enough different people."""

    def __init__(self, items: int, stops: _Stops) -> None:
        self._items, person = items, _person(stops)
        steps = stops.item[stops.steps] * items + stops.item[stops.steps + 1]
        steps, counts = _different(steps, person[stops.steps])
        self._common_steps = steps[counts >= FEWEST_PEOPLE]
        self._parts: list[tuple[int, int, sparse.csr_array, sparse.csr_array]] = []
        """For each kind of log and group of people: visits by item, and items by visit."""
        group = np.minimum(person, GROUPS)
        for bond in np.unique(stops.bond).tolist():
            for number in np.unique(group[stops.bond == bond]).tolist():
                own = (stops.bond == bond) & (group == number)
                cells = np.ones(own.sum(), np.float32), (stops.visit[own], stops.item[own])
                had = sparse.csr_array(cells, (int(stops.visit[-1]) + 1, items))
                self._parts.append((bond, number, had.T.tocsr(), had))

    def of_pairs(self, firsts: Ints, seconds: Ints) -> tuple[Ints, Ints]:
        """The kind of log in which most people, and enough, had both, or NOBODY. Also whether enough of
        them went straight from the first to the second. `firsts` are in order."""
        people, block = np.zeros((len(Bond), len(firsts))), slice(firsts[0], firsts[-1] + 1)
        for bond, group, visits_of, had in self._parts:
            visits = (visits_of[block] @ had)[firsts - block.start, seconds]
            people[bond] += visits if group == GROUPS else visits > 0
        bonds = np.where(people.max(0) >= FEWEST_PEOPLE, people.argmax(0), NOBODY)
        return bonds, np.isin(firsts * self._items + seconds, self._common_steps).astype(np.intp)
