import pytest

from reader import Reason
from reader.core.catalogue import Catalogue, Item
from reader.core.ranking.evidence import Evidence
from reader.core.ranking.guide_rows import add_rows, guide_rows
from reader.core.ranking.totals import Totals
from reader.core.settings import Settings
from tagformat.head_arrays import EMPTY
from tools.evidence.pairs import LearntVisit, count_pairs

ALONE = [LearntVisit([item], group=group) for item in (4, 17) for group in range(5)]


def partners(visits, item):
    row = count_pairs(30, [*ALONE, *visits]).paired[item]
    return {int(entry["item"]): float(entry["straight"]) > 0 for entry in row if entry["item"] != EMPTY}


def test_a_pair_needs_three_different_people():
    assert partners([LearntVisit([4, 17], group=group) for group in (1, 2) * 8], 4) == {}
    assert partners([LearntVisit([4, 17], group=group) for group in (1, 2, 63)], 4) == {17: True}
    assert partners([LearntVisit([4, 17])] * 2, 4) == {}


def test_so_does_a_step_and_a_basket_has_none():
    one_way = [LearntVisit([4, 17], group=1)] * 8 + [LearntVisit([17, 4], group=group) for group in (2, 3)]
    assert partners(one_way, 4) == partners([LearntVisit([4, 17], ordered=False)] * 9, 4) == {17: False}


def test_so_does_popularity():
    assert count_pairs(30, [LearntVisit([4, 17], group=1)] * 50) is None
    assert count_pairs(30, []) is None and count_pairs(30, [LearntVisit([])]) is None


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        ("sales", Reason.BOUGHT_TOGETHER),
        ("loans", Reason.BORROWED_TOGETHER),
        ("visits", Reason.SEEN_TOGETHER),
    ],
)
def test_the_guide_says_what_kind_of_log_it_was(kind, why):
    visits = [LearntVisit([n, (n + 13) % 26], False, kind) for n in range(26)] * 10
    catalogue = Catalogue(Item(str(n), "") for n in range(30))
    guide = guide_rows(catalogue, Settings(), Totals(30), Evidence(learnt=count_pairs(30, visits)))
    assert add_rows(guide, [4])[0][:2] == (17, why)


def test_old_sales_fade():
    uses = count_pairs(30, [LearntVisit([1])] * 30_000 + [LearntVisit([2])] * 15_000).uses
    assert uses[2] > 2 * uses[1]
