"""Logs as tills, loan systems and web statistics export them."""

import random

import click
import pytest

from tests.support.cli import invoke
from tools.tables.errors import TableError
from tools.tables.options import TableOptions, log_options
from tools.tables.ratings import read_ratings
from tools.tables.visits import read_visits

KNOWN = {"mug", "pen", "cap", "map"}
PER_ROW = TableOptions(visit_per_row=True)


def stops(path, options=None, known=KNOWN):
    return [visit.items for visit in read_visits(path, options, known).visits]


def test_shopify_orders(cases_dir):
    log = read_visits(
        cases_dir / "02-shopify-orders" / "orders.csv", known={"Owl Mug", "Fern Pen", "Moth Cap"}
    )
    assert log.visits == [("#1001", ["Fern Pen", "Owl Mug"]), ("#1002", ["Owl Mug", "Moth Cap"])]


def test_typed_headings(cases_dir):
    assert stops(cases_dir / "06-typed-headings" / "log.inter") == [["mug", "pen"], ["mug"]]


def test_a_visit_is_preferred_to_the_customer_who_made_it(saved):
    assert stops(saved("CustomerID,InvoiceNo,StockCode\n9,1,mug\n9,1,cap\n9,2,pen\n")) == [
        ["mug", "cap"],
        ["pen"],
    ]


def test_an_empty_time_column_gives_way_to_the_date(saved):
    assert stops(saved("user,item,time,date\n1,mug,,2025-01-02\n1,cap,,2025-01-01\n")) == [["cap", "mug"]]


def test_the_column_that_the_catalogue_knows_is_the_item(saved):
    assert stops(saved("order,sku,product name\n1,M-1,mug\n1,C-1,cap\n")) == [["mug", "cap"]]


@pytest.mark.parametrize("known", [KNOWN, None])
def test_a_basket_to_a_row(cases_dir, known):
    path = cases_dir / "04-basket-per-row" / "baskets.csv"
    with pytest.raises(TableError, match="--visit-per-row"):
        read_visits(path, known=known)
    assert stops(path, PER_ROW, known) == [
        ["mug", "pen"],
        ["map"],
        ["cap", "mug", "map", "pen"],
        ["pen", "cap"],
    ]


@pytest.mark.parametrize("columns", [(), (("item", "pageTitle (actionDetails 0)"), ("time", "5"))])
def test_matomo(cases_dir, columns):
    path = cases_dir / "05-matomo-wide" / "visits.csv"
    assert stops(path, TableOptions(columns)) == [["mug", "pen"], ["cap", "map"]]


@pytest.mark.parametrize("known", [KNOWN, None])
@pytest.mark.parametrize(
    "text",
    [
        "visitor,Stop 1,Stop 2,Stop 3\na,pen,mug,cap\nb,map\n",
        "Item1;Item2;Item3\npen;mug;cap\nmap;;\n",
        "session,item_1,time_1,item_2,time_2,item_3,time_3\nb,map,9,,,,\na,cap,3,mug,2,pen,1\n",
        "date,product #1,product #2,product #3\n2025-01-02,map,,\n2025-01-01,pen,mug,cap\n",
    ],
)
def test_numbered_stops_need_no_option(saved, text, known):
    assert stops(saved(text), known=known) == [["pen", "mug", "cap"], ["map"]]


@pytest.mark.parametrize("known", [KNOWN, None])
@pytest.mark.parametrize(
    "text",
    [
        "visitor,items\na,pen;mug;cap\nb,map\n",
        "visitor,path,time\nb,map,9\na,pen > mug > cap,1\n",
        "basket,products\n1,\"['pen', 'mug', 'cap']\"\n2,['map']\n",
        "visitor,item\na,pen,mug,cap\nb,map\n",
        "visitor,first,second,third\na,pen,mug,cap\nb,map,,\n",
        "pen\tmug\tcap\nmap\n",
    ],
)
def test_listed_stops_are_refused_until_the_option_is_given(saved, text, known):
    with pytest.raises(TableError, match="--visit-per-row"):
        stops(saved(text), known=known)
    assert stops(saved(text), PER_ROW, known) == [["pen", "mug", "cap"], ["map"]]


def test_naming_the_first_stop_does_not_drop_the_others(saved):
    with pytest.raises(TableError, match=r"'second' seems to hold further stops"):
        stops(saved("visitor,first,second\na,pen,mug\nb,map,cap\n"), TableOptions((("item", "first"),)))


def test_a_table_of_ticks(saved):
    path = saved("visitor,pen,mug,cap,map\na,1,1,0,0\nb,0,,0,1\n")
    assert stops(path, PER_ROW) == [["pen", "mug"], ["map"]]


def test_a_row_without_a_visitor(cases_dir):
    notes = []
    assert stops(cases_dir / "09-log-with-a-gap" / "loans.csv", TableOptions(note=notes.append)) == [
        ["mug", "pen"],
        ["cap", "map"],
    ]
    assert "1 with no visitor (first on row 4)" in notes[0]


def test_up_to_a_twentieth_of_the_rows_are_skipped(saved):
    text = "visitor,item,time\n" + "a,mug,1\n" * 95 + ",mug,\nNULL,pen,2\nb,,3\nb,hat,4\nb,hat,5\n"
    notes = []
    log = read_visits(saved(text), TableOptions(note=notes.append), KNOWN)
    assert (log.rows, log.items, len(log.visits)) == (95, ["mug"], 1)
    assert all(
        part in notes[0] for part in ("5 of 100", "2 with no visitor", "1 with no item", "2 with an item")
    )
    with pytest.raises(TableError, match=r"6 of 101.*--skip-incomplete.*--column item="):
        stops(saved(text + "c,hat,6\n"))
    assert stops(saved(text + "c,hat,6\n"), TableOptions(skip_incomplete=True)) == [["mug"] * 95]


def test_ratings_may_have_gaps_too(saved):
    text = "user,item,rating\n" + "".join(f"{n},a,4\n" for n in range(40)) + ",a,5\n7,b,\n"
    assert read_ratings(saved(text)).summary() == "40 ratings: 40 users, 1 items"


def test_sorted_baskets(cases_dir):
    in_order, shuffled = (cases_dir / "18-sorted-baskets" / name for name in ("sorted.csv", "shuffled.csv"))
    with pytest.raises(TableError, match="--baskets"):
        read_visits(in_order)
    assert read_visits(shuffled).rows == read_visits(in_order, TableOptions(baskets=False)).rows
    one, other = (read_visits(path, TableOptions(baskets=True)).visits for path in (in_order, shuffled))
    assert one == other
    firsts = [visit.items[0] == min(visit.items) for visit in one if len(visit.items) == 2]
    assert 0.4 < sum(firsts) / len(firsts) < 0.6


@pytest.mark.parametrize(
    ("heading", "time", "refused"),
    [
        ("Order ID", None, True),
        ("visitor", None, False),
        ("patron", lambda visit, line: visit, True),
        ("Order ID", lambda visit, line: 100 * visit + line, False),
    ],
)
def test_which_sorted_logs_are_taken_for_baskets(saved, heading, time, refused):
    rng = random.Random(1)
    rows = [
        f"{visit},{item}" + (f",{time(visit, line)}" if time else "")
        for visit in range(20)
        for line, item in enumerate(sorted(rng.sample(range(200), 4)))
    ]
    path = saved("\n".join([f"{heading},item" + (",time" if time else ""), *rows]))
    if refused:
        with pytest.raises(TableError, match="--baskets"):
            read_visits(path)
    else:
        assert read_visits(path).rows == 80


@pytest.mark.parametrize(
    "times",
    [
        ("2025-01-13", "2025-01-13", "2025-01-14", "2025-03-01"),
        ("13/01/2025 10:00", "13/01/2025 11:00", "14/01/2025 10:00", "01/03/2025 10:00"),
        (1736762400000, 1736766000000, 1736848800000, 1740823200000),
        (20250113, 20250113, 20250114, 20250301),
        (20250113100000, 20250113110000, 20250114100000, 20250301100000),
    ],
)
def test_a_borrowers_months_are_split_into_visits(saved, times):
    @click.command()
    @click.argument("file")
    @log_options
    def command(file, table):
        click.echo([tuple(visit) for visit in read_visits(file, table).visits])

    path = saved("patron,item,time\np,b,{}\np,a,{}\nq,c,{}\np,d,{}\n".format(*times))
    split = invoke(path, "--split-visits", "12h", command=command).stdout
    assert split == "[('p', ['b', 'a']), ('q', ['c']), ('p (2)', ['d'])]\n"
    assert "such as 30m" in invoke(path, "--split-visits", "12", command=command).stderr
