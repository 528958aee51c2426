"""Exports of every form, cut anywhere, add up to the visits that there were."""

import random
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import permutations

import pytest

from reader.core.catalogue import Item
from reader.core.settings import Settings
from reader.venue import Venue
from tagformat.chips import CHIPS
from tagformat.errors import TagtrailError
from tools.learning.log import decode_log, encode_log
from tools.learning.reading import log_of, read_log_file
from tools.learning.union import learnt_visits
from tools.tables.options import TableOptions

ITEMS = [Item(f"i{number}", f"Thing {number}") for number in range(40)]
VENUE = Venue.create(ITEMS, CHIPS["ntag216"], Settings())
TODAY = date(2027, 1, 1)


def invented(seed, visits=120, start=datetime(2026, 3, 1, 9), step_minutes=47, walk_minutes=0):
    """Rows of a visit's number, its person, an item's number and the time."""
    chance, rows = random.Random(seed), []
    for visit in range(visits):
        items = dict.fromkeys(
            chance.choices(range(40), [1 / n for n in range(1, 41)], k=chance.randint(1, 6))
        )
        begun, person = start + timedelta(minutes=visit * step_minutes, seconds=7), chance.randrange(30)
        rows += [
            (visit, person, item, begun + timedelta(minutes=n * walk_minutes)) for n, item in enumerate(items)
        ]
    return rows


def by_visit(rows, order=sorted):
    visits = {}
    for visit, _, item, _ in rows:
        visits.setdefault(visit, []).append(item)
    return Counter(tuple(order(items)) for items in visits.values())


def afresh(rows):
    numbers = {}
    return [(numbers.setdefault(visit, len(numbers) + 1), *rest) for visit, *rest in rows]


def one_visit_a_row(rows):
    visits = {}
    for visit, _, item, _ in rows:
        visits.setdefault(visit, []).append(f"i{item}")
    return [";".join(items) for items in visits.values()]


def table(heading, line, prepare=list):
    return lambda rows: [heading, *(line.format(*row) for row in prepare(rows))]


FORMS = {
    "orders with times": table("order,item,time", "{0},i{2},{3}"),
    "orders with days": table("order,item,date", "{0},i{2},{3:%Y-%m-%d}"),
    "orders with customers": table("order,customer,item,time", "{0},c{1},i{2},{3}"),
    "orders alone": table("order,item", "{0},i{2}"),
    "orders sorted by item": table("order,item", "{0},i{2}", lambda rows: sorted(rows, key=lambda r: r[2])),
    "numbered afresh with times": table("order,item,time", "{0},i{2},{3}", afresh),
    "numbered afresh alone": table("order,item", "{0},i{2}", afresh),
    "no ids": one_visit_a_row,
}


@pytest.fixture
def stored(tmp_path):
    def store(lines, venue=VENUE, **given):
        path, options = tmp_path / "log.csv", TableOptions(**given)
        path.write_text("\n".join(lines))
        stops = read_log_file(path, options, venue, exact_times=True)
        return TODAY, encode_log(log_of(path, stops, venue, options.baskets))

    return store


def union(*logs, order=sorted):
    return Counter(tuple(order(dict.fromkeys(visit.items))) for visit in learnt_visits(logs))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("form", FORMS)
def test_overlapping_exports_count_once_wherever_they_are_cut(stored, form, seed):
    rows, chance = invented(seed), random.Random(seed)
    a, b, c, d = (chance.randrange(start, start + 10) for start in (60, 110, 180, 240))
    parts = rows[:b], rows[a:d], rows[c:], rows[a + 7 : c]
    logs = [stored(FORMS[form](part), baskets=True, visit_per_row=form == "no ids") for part in parts]
    assert union(*logs) == by_visit(rows)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("form", FORMS)
def test_months_whose_numbers_start_again_both_count(stored, form, seed):
    months = invented(seed), invented(seed + 100, start=datetime(2026, 4, 1, 9))
    logs = [stored(FORMS[form](rows), baskets=True, visit_per_row=form == "no ids") for rows in months]
    assert union(*logs) == by_visit(months[0]) + by_visit(months[1])


@pytest.mark.parametrize("form", ["orders with times", "orders with days", "orders alone"])
def test_two_tills_with_the_same_sales_on_the_same_day_both_count(stored, form):
    rows = invented(0, visits=8)
    other_till = [(visit + 5000, *rest) for visit, *rest in rows]
    assert union(stored(FORMS[form](rows)), stored(FORMS[form](other_till))).total() == 16


def test_the_same_sales_under_the_same_numbers_a_month_later_both_count(stored):
    months = invented(0), invented(0, start=datetime(2026, 4, 1, 9))
    assert union(*(stored(FORMS["orders with days"](rows)) for rows in months)).total() == 240


@pytest.mark.parametrize("prepare", [list, afresh])
def test_walks_that_are_under_way_when_an_export_ends_keep_their_order(stored, prepare):
    rows = invented(3, step_minutes=2, walk_minutes=9)
    noon, form = datetime(2026, 3, 1, 11), table("visitor,item,time", "{0},i{2},{3}", prepare)
    early = stored(form([row for row in rows if row[3] < noon + timedelta(minutes=20)]))
    late = stored(form([row for row in rows if row[3] > noon]))
    assert union(early, late, order=list) == by_visit(rows, list)


@pytest.mark.parametrize("split_after_s", [None, 1800, 10**8])
def test_a_borrowers_loans_count_once_however_their_visits_are_named(stored, split_after_s):
    rows, form = invented(4), table("borrower,item,time", "{1},i{2},{3}")
    whole, *parts = (
        stored(form(part), baskets=True, split_after_s=split_after_s)
        for part in (rows, rows[:200], rows[100:300], rows[150:])
    )
    assert union(whole, *parts) == union(whole)
    if split_after_s == 1800:
        assert union(*parts) == by_visit(rows)


def test_what_a_borrower_took_on_one_day_is_one_basket(stored):
    rows = ["borrower,item,date", "7,i1,2026-03-20", "7,i2,2026-03-20", "7,i3,2026-03-21"]
    assert union(stored(rows)) == {(1, 2): 1, (3,): 1}


@pytest.mark.parametrize("again", ["00{0},i{2},{3:%Y-%m-%d %H:%M}", "{0},i{2},{3:%Y-%m-%d}"])
def test_an_export_that_a_spreadsheet_saved_again_is_the_same(stored, again):
    rows = invented(5)
    logs = stored(FORMS["orders with times"](rows[:250])), stored(table("order,item,time", again)(rows[150:]))
    assert union(*logs) == by_visit(rows)


def test_visits_gain_the_items_that_the_catalogue_has_gained(stored):
    rows, form = invented(6), FORMS["orders with times"]
    smaller = replace(VENUE, catalogue=VENUE.catalogue.with_items(ITEMS[:20]))
    assert union(stored(form(rows), smaller), stored(form(rows))) == by_visit(rows)


def test_older_visits_come_first_in_whatever_order_logs_were_learnt(stored):
    form = FORMS["orders with days"]
    logs = [stored(form([(1, 0, month, datetime(2026, month, 20))])) for month in (1, 2, 3)]
    for order in permutations(logs):
        dated = [(TODAY + timedelta(days), data) for days, (_, data) in enumerate(order)]
        assert [visit.items for visit in learnt_visits(dated)] == [[1], [2], [3]]


@pytest.mark.parametrize("cut", [0, 10, -1])
def test_a_damaged_log_is_an_error(stored, cut):
    _, data = stored(FORMS["orders alone"](invented(0)))
    with pytest.raises(TagtrailError, match="damaged"):
        decode_log(data[:cut])
