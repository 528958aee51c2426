import csv
from datetime import datetime
from itertools import groupby

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tools.tables.errors import TableError, quoted
from tools.tables.options import TableOptions
from tools.tables.visits import read_visits

ROWS = [
    ("1", "007", datetime(2024, 3, 1, 13, 5)),
    ("01", "a", datetime(2024, 2, 13, 12, 30)),
    ("1", "7", datetime(2024, 3, 1, 9, 10)),
    ("01", "b", datetime(2024, 2, 13, 0, 30)),
    ("01", "b", datetime(2025, 1, 2, 0, 0)),
]
VISITS = [("01", ["b", "a", "b"]), ("1", ["7", "007"])]


def log(spell, header="visitor;item;time"):
    return header + "\n" + "".join(f"{visitor};{item};{spell(time)}\n" for visitor, item, time in ROWS)


def unix(time):
    return int((time - datetime(1970, 1, 1)).total_seconds())


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%dT%H:%M:%S+05:30", "%Y/%m/%d %H:%M UTC",
        "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%Y, %H:%M:%S", "%d-%b-%y %H:%M", "%B %d, %Y %I:%M%p",
        "%a %b %d %H:%M:%S %Y", "%a, %d %b %Y %H:%M:%S -0500", "%a %b %d %Y %H:%M:%S GMT+0100 (Berlin)",
        "%H:%M %d/%m/%Y", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ",
    ],
)  # fmt: skip
def test_ways_of_writing_dates(saved, pattern):
    assert read_visits(saved(log(lambda time: time.strftime(pattern)))).visits == VISITS


@pytest.mark.parametrize(
    "spell",
    [
        unix,
        lambda time: unix(time) * 1000,
        lambda time: unix(time) - 1_709_000_000,
        lambda time: f"{unix(time)},25",
        lambda time: f"{unix(time):,}",
        lambda time: f"{unix(time) / 86400 + 25569:.5f}",
    ],
)
def test_ways_of_writing_numbers(saved, spell):
    assert read_visits(saved(log(spell))).visits == VISITS


@pytest.mark.parametrize(
    "pattern", ["%d/%m/%Y;%H:%M", "%Y%m%d;%I:%M %p", "%Y-%m-%d;%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M;%H:%M"]
)
def test_a_date_column_and_a_time_column(saved, pattern):
    text = log(lambda time: time.strftime(pattern), "Session ID;Exhibit;Date;Time (local)")
    assert read_visits(saved(text)).visits == VISITS


def test_a_workbook_with_real_dates(workbook):
    assert read_visits(workbook(Log=[("Visitor", "Item", "When"), *ROWS])).visits == VISITS


def test_time_zones_are_honoured(saved):
    text = "visitor,item,time\n1,b,2024-10-27T02:10+01:00\n1,a,2024-10-27 02:50 CEST\n1,c,2024-10-27T01:20Z\n"
    assert read_visits(saved(text)).visits == [("1", ["a", "b", "c"])]


def test_a_late_change_of_form_keeps_the_earlier_times(saved):
    text = "visitor,item,time\n" + "1,b,2024-03-01T10:00\n" * 300 + "1,a,1 March 2024 9:00\n"
    assert read_visits(saved(text)).visits == [("1", ["a"] + ["b"] * 300)]


def test_day_or_month_first_is_asked_only_if_it_changes_the_order(saved):
    assert read_visits(saved("visitor,item,time\n1,b,01/02/2024 10:00\n1,a,01/02/2024 9:00\n")).visits
    path = saved("visitor,item,time\n1,a,01/02/2024\n1,b,02/01/2024\n")
    with pytest.raises(TableError, match=r"row 2: the time '01/02/2024' .*--dates"):
        read_visits(path)
    assert read_visits(path, TableOptions(dates="day-first")).visits == [("1", ["b", "a"])]
    assert read_visits(path, TableOptions(dates="month-first")).visits == [("1", ["a", "b"])]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(-2, 2)), min_size=1), st.booleans())
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_the_order_of_play(saved, rows, timed):
    text = "visitor,item,time\n" + "".join(f"{who},{at},{time}\n" for at, (who, time) in enumerate(rows))
    expected = {}
    for at, (who, _) in sorted(enumerate(rows), key=lambda row: row[1][1] if timed else 0):
        expected.setdefault(who, []).append(str(at))
    options = TableOptions(columns=() if timed else (("time", ""),), baskets=False)
    assert read_visits(saved(text), options).visits == list(expected.items())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,5\n" * 300 + "1,b,soon", "row 302: the time 'soon' is not a number"),
        ("1,a,5\n1,b,", "row 3: the time is empty.*--column time="),
        ("1,a,2024-02-30", "row 2: .*not a date"),
        ("1,a,13/01/2024\n1,b,01/13/2024", "row 3: .*one order"),
        ("1,a,24/01/15\n1,b,23/01/16", "year-first"),
        ("1,a,2024-01-01 10:00\n1,b,11:00", "row 3: .*has no date"),
        ("1,a,2024-01-01 10:00Z\n1,b,2024-01-01 11:00", "row 3: .*time zone"),
        ("1,a,2024-01-01 10:00 IST", "unknown time zone"),
        ("1,a,March 2024", "not a date"),
        ("1,a," + "9" * 40 + " m", "not a date"),
        ("1,a,45:12.3", "not a time of day"),
        ('1,a,"1,234"\n1,b,5', "--decimal"),
        ("1,a,1.70925E+09\n1,b,1.70925E+09", "rounded"),
        ("1,a,5\nNULL,b,6", "row 3: the visitor 'NULL' stands for a missing value"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_fault_is_named_with_its_row(saved, rows, message):
    with pytest.raises(TableError, match=message):
        read_visits(saved(f"visitor,item,time\n{rows}\n"))


@pytest.mark.parametrize(
    ("headings", "pattern"), [("Beeped", "%Y-%m-%d %H:%M"), ("Beeped;Date", "%H:%M;%Y-%m-%d")]
)
def test_times_under_an_unknown_heading_are_not_passed_over(saved, headings, pattern):
    path = saved(log(lambda time: time.strftime(pattern), f"visitor;item;{headings}"))
    with pytest.raises(TableError, match=r"column 3 has .*--column time=HEADING"):
        read_visits(path)
    assert read_visits(path, TableOptions(columns=(("time", "3"),))).visits == VISITS


def test_a_log_without_a_header_never_loses_its_first_row(saved):
    path = saved(log(unix, "").lstrip())
    for options in (None, TableOptions(columns=(("visitor", "1"), ("item", "2")))):
        with pytest.raises(TableError, match="--header visitor,item"):
            read_visits(path, options)
    assert read_visits(path, TableOptions(header=("visitor", "item", "time"))).visits == VISITS


def test_totals_and_unknown_items(saved):
    found = read_visits(saved(log(unix)))
    assert found.summary() == "5 rows: 2 visitors, 4 items, 1 returns to an item"
    with pytest.raises(TableError, match=r"row 4: the item '7' .* which has '007'.*3 of 5"):
        read_visits(saved(log(unix)), known=["007", "a", "8"])


@pytest.mark.parametrize("name", ["museum-hecht", "city-melbourne", "park-epcot"])
def test_real_logs_are_already_in_the_order_of_play(data_dir, name):
    with (data_dir / name / "visits.csv").open() as file:
        _, *rows = csv.reader(file)
    expected = [(who, [row[1] for row in group]) for who, group in groupby(rows, lambda row: row[0])]
    assert read_visits(data_dir / name / "visits.csv").visits == expected


@pytest.mark.parametrize(
    ("events", "items"),
    [
        ("issue return renew issue", "ad"),
        ("Book Book DVD Book", "abcd"),
        ("checkin checkin like like", "abcd"),
    ],
)
def test_only_the_loans_of_a_librarys_log_are_stops(saved, events, items):
    rows = (f"7,{event},{item}" for event, item in zip(events.split(), "abcd", strict=True))
    assert read_visits(saved("\n".join(["borrowernumber,type,barcode", *rows]))).visits == [("7", [*items])]


def test_a_quoted_cell_is_as_it_was_typed_but_for_what_a_terminal_would_act_on():
    assert quoted(r"C:\Photos\new.jpg") == r"'C:\Photos\new.jpg'"
    assert quoted("Ship's\x1b[2J\u202e") == r'''"Ship's\x1b[2J\u202e"'''
