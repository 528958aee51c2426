"""Logs through the commands, as far as the list on a visitor's phone."""

import os
import zlib
from pathlib import Path

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.ordinary_phone import read_as_phone
from emulator.store import flashed_tag
from reader import History, Reader, Snapshot, Venue
from reader.storage.place import Place
from tagformat.chips import CHIPS
from tests.support.cli import run
from tests.support.guide import Host, hosting, ids, phone
from tests.support.staff import go_round
from tools.history.opening import reading

NAMES = ["Anvil", "Broom", "Candle", "Drum", "Egg", "Flute", "Glove", "Harp", "Ink", "Jug", "Kite", "Lamp"]
ITEMS = "abcdefghijkl"
BOUGHT, BORROWED, NEXT = "Often bought together", "Often borrowed together", "often choose it next"


@pytest.fixture(autouse=True)
def venue(tmp_path, monkeypatch):
    """Its key is fixed, so that the same people always fall into the same groups."""
    monkeypatch.chdir(tmp_path)
    Path("items.csv").write_text("\n".join(["item,name", *map(",".join, zip(ITEMS, NAMES, strict=True))]))
    with monkeypatch.context() as patch:
        patch.setattr(os, "urandom", bytes)
        patch.setattr("secrets.token_bytes", bytes)
        run("init", "v", "--items", "items.csv", "--chip", "ntag216", "--guide", "https://example.org/g/")


@pytest.fixture
def first_at(chromium):
    """Builds the guide. Gives the first suggestion at an item, and all the words of its list."""

    def look(item, folder="v"):
        run("guide", folder, "--out", site := Path(f"site-of-{folder}"))
        files = {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*.*")}
        with hosting(Host(files.get)) as host, phone(chromium) as context:
            page = context.new_page()
            page.goto(f"{host.url}#{ITEMS.index(item)}")
            page.wait_for_selector("#next > *")
            return ids(page)[0], page.locator("#next").text_content()

    return look


def sales(name, baskets, first=1000, month=1, heading="Order ID,SKU,Date"):
    rows = [
        f"{first + place},{item},2026-{month:02}-{1 + place // 8:02} 1{place % 8}:00"
        for place, basket in enumerate(baskets)
        for item in basket
    ]
    Path(name).write_text("\n".join([heading, *rows]))
    return name


def loans(name, visits, month=1):
    rows = [
        f"{who},{item},2026-{month:02}-{day:02}"
        for day, (who, items) in enumerate(visits, 1)
        for item in items
    ]
    Path(name).write_text("\n".join(["Borrower,Barcode,Date", *rows]))
    return name


def listed():
    return run("learn", "v", "--json")["logs"]


def a_phones_touch_and_a_round(pn532):
    tags = [new_tag(CHIPS["ntag216"], serial=number) for number in range(len(ITEMS))]
    go_round(pn532, tags, "flash", "v")
    read_as_phone(tags[2])
    go_round(pn532, tags, "backup", "v", "--out", "last.backup")


@pytest.mark.parametrize("command", ["learn", "replay"])
def test_sales_stay_in_the_guide_after_a_round_and_are_never_visitors(command, first_at, pn532):
    run(command, "v", sales("jan.csv", ["ah", "ek"] * 20), "--baskets")
    before = first_at("a")
    a_phones_touch_and_a_round(pn532)
    for item, words in (before, first_at("a")):
        assert item == "h" and BOUGHT in words and NEXT not in words
    found = run("report", "v", "--json")
    assert (found["emulated"], found["visits"], found["phones"]) == (False, 0, 1)
    assert not found["visitors"] and not found["flows"]


def test_learning_makes_no_emulated_tap():
    run("learn", "v", sales("jan.csv", ["ah"] * 20))
    assert sum(tag["visits"] for tag in run("inspect", "v", "--json")) == 0


def test_a_second_month_joins_the_first_and_can_be_taken_out_again(first_at):
    run("learn", "v", sales("jan.csv", ["ah"] * 20))
    run("learn", "v", sales("feb.csv", ["cj"] * 20, month=2))
    assert [(log["name"], log["visits"], log["first_day"]) for log in listed()] == [
        ("jan.csv", 20, "2026-01-01"),
        ("feb.csv", 20, "2026-02-01"),
    ]
    assert (first_at("a")[0], first_at("c")[0]) == ("h", "j")
    assert "Took out feb.csv" in run("learn", "v", "--forget", "feb.csv")
    assert BOUGHT not in first_at("c")[1] and first_at("a")[0] == "h"
    run("learn", "v", "feb.csv")
    assert first_at("c")[0] == "j"


def test_two_baskets_in_overlapping_exports_do_not_pass_for_four(first_at):
    baskets = ["ek"] * 10 + ["ah"] * 2
    run("learn", "v", sales("early.csv", baskets))
    later = run("learn", "v", sales("later.csv", [*baskets, *["ek"] * 5]), "--json")
    assert (later["visits"], later["new_visits"]) == (17, 5)
    assert BOUGHT not in first_at("a")[1] and BOUGHT in first_at("e")[1]


def test_a_pair_needs_three_people_also_across_files(first_at):
    for month, visits in enumerate([[("4711", "ah")] * 8, [("004711", "ah")] * 8, [("4712", "ah")] * 3], 1):
        run("learn", "v", loans(f"{month}.csv", visits, month), "--split-visits", "12h", "--baskets")
    assert BORROWED not in first_at("a")[1]
    run("learn", "v", loans("4.csv", [("4713", "ah")], 4), "--split-visits", "12h", "--baskets")
    item, words = first_at("a")
    assert item == "h" and BORROWED in words


@pytest.mark.parametrize("command", ["learn", "replay"])
def test_a_customer_beside_the_order_is_one_person_and_guests_are_several(command, first_at):
    orders = [("c17", "ah")] * 8 + [("", "ek"), ("Guest", "ek"), ("Guest", "ek")] * 3
    rows = [f"{order},{who},{item}" for order, (who, items) in enumerate(orders) for item in items]
    Path("orders.csv").write_text("\n".join(["Invoice No,Customer ID,SKU", *rows]))
    run(command, "v", "orders.csv", "--baskets")
    assert BOUGHT not in first_at("a")[1] and BOUGHT in first_at("e")[1]


@pytest.mark.parametrize("heading", ["Student ID", "Lesernummer", "Account", "Billing Name", "Ref. 2"])
def test_the_person_is_found_or_staff_are_told(heading):
    rows = [f"{order},S77,{item}" for order in range(8) for item in "ah"]
    Path("log.csv").write_text("\n".join([f"Transaction ID,{heading},Barcode", *rows]))
    expected = "--column person=" if heading == "Ref. 2" else "too few people"
    assert expected in run("learn", "v", "log.csv", "--baskets")


def test_a_column_that_names_too_few_people_is_pointed_out():
    rows = [f"{order},Till 1,{item}" for order in range(9) for item in "ah"]
    Path("orders.csv").write_text("\n".join(["Order,Customer,SKU", *rows]))
    assert "too few people" in run("learn", "v", "orders.csv")
    assert run("learn", "v", "orders.csv", "--column", "person=", "--json")["people_column"] is None


def test_no_persons_number_is_kept():
    people = [f"CARD{number:08}" for number in range(31415900, 31415920)]
    run("learn", "v", loans("loans.csv", [(who, "ah") for who in people]), "--split-visits", "12h")
    run("backup", "v", "--out", "v/copy.backup")
    with reading(Place(Path("v")), Venue.load("v")) as history:
        (log,) = history.logs
    kept = [
        zlib.decompress(log.data),
        *(path.read_bytes() for path in Path("v").rglob("*") if path.is_file()),
    ]
    assert not any(b"314159" in data for data in kept)


@pytest.mark.parametrize("command", ["learn", "replay"])
def test_loans_of_books_with_no_tag_are_skipped_and_counted(command):
    log = loans("loans.csv", [(f"p{who}", ["a", "h", f"untagged-{who}"]) for who in range(20)])
    assert "skipped 20 of 60 rows" in run(command, "v", log, "--split-visits", "12h", "--baskets")
    assert [(log["kind"], log["visits"]) for log in listed()] == [("loans", 20)]


def test_a_file_of_another_venue_is_refused():
    assert "No row can be used" in run("learn", "v", sales("other.csv", ["xy"] * 9), fails=True)
    assert listed() == []


def test_the_reason_follows_the_kind_of_log_when_a_file_is_learnt_again(first_at):
    rows = [f"{visitor},{item}" for visitor in range(20) for item in "ah"]
    Path("walks.csv").write_text("\n".join(["visitor,item", *rows]))
    run("learn", "v", "walks.csv")
    assert "have seen this too" in first_at("a")[1]
    again = run("learn", "v", "walks.csv", "--baskets", "--kind", "loans", "--json")
    assert len(again["replaced"]) == len(listed()) == 1
    assert BORROWED in (words := first_at("a")[1]) and NEXT not in words


def test_lines_with_one_time_have_no_order_unless_staff_say_so():
    log = sales("log.csv", ["ah"] * 9, heading="visitor,item,time")
    assert not run("learn", "v", log, "--json")["ordered"]
    assert run("learn", "v", log, "--in-order", "--json")["ordered"]


def test_a_pack_brings_what_was_learnt_to_a_device_but_not_the_log():
    run("learn", "v", sales("jan.csv", ["ah", "ek"] * 20))
    run("pack", "v", "--out", "v.pack")
    run("join", "v.pack", "device")
    device = Venue.load("device")
    tap = Reader(device, snapshot=Snapshot(device, "device")).tap(touch(flashed_tag(device, 0)), History())
    assert tap.recommendations[0].item == "h" and BOUGHT in tap.recommendations[0].reason
    assert run("learn", "device", "--json")["logs"] == []
    assert "master" in run("learn", "device", "jan.csv", fails=True)


def test_clicks_in_the_emulator_never_reach_the_guide(first_at):
    run("replay", "v", sales("jan.csv", ["ah"] * 20), "--baskets")
    before = first_at("c")
    for visitor in range(25):
        for item in "cj":
            run("tap", "v", item, "--visitor", visitor)
    run("backup", "v")
    assert first_at("c") == before


def test_a_backup_brings_back_the_logs_and_what_was_taken_out(first_at, pn532):
    run("learn", "v", sales("jan.csv", ["ah"] * 20))
    run("learn", "v", sales("wrong.csv", ["cj"] * 20, month=2))
    run("learn", "v", "--forget", "wrong.csv")
    a_phones_touch_and_a_round(pn532)
    run("restore", "recovered", "last.backup", "--key", "v/key")
    assert run("learn", "recovered", "--json")["logs"] == listed()
    assert first_at("a", "recovered")[0] == "h"


def test_the_same_file_twice_is_one_log():
    log = sales("jan.csv", ["ah"] * 20)
    assert [run("learn", "v", log, "--json")["new_visits"] for _ in range(2)] == [20, 0]
    assert run("replay", "v", log, "--baskets", "--json")["learnt"] is None
    assert len(listed()) == 1


def test_two_files_of_one_name_are_taken_out_by_id():
    for month in (1, 2):
        run("learn", "v", sales("export.csv", ["ah"] * 5, month=month))
    first, second = listed()
    assert first["id"] in run("learn", "v", "--forget", "export.csv", fails=True)
    assert run("learn", "v", "--forget", first["id"], "--json") == {"forgotten": first}
    assert listed() == [second]
    assert "No log called" in run("learn", "v", "--forget", first["id"], fails=True)


def test_sales_follow_a_renamed_item_and_never_pass_to_a_new_one(first_at):
    run("learn", "v", sales("jan.csv", ["ah", "ek"] * 20))
    Path("items.csv").write_text(Path("items.csv").read_text().replace("k,Kite", "z,Zither"))
    run("update", "v", "--items", "items.csv")
    run("update", "v", "--rename", "h", "harp")
    assert f"Harp{BOUGHT}" in first_at("a")[1] and BOUGHT not in first_at("e")[1]


def test_a_replay_is_not_scored_with_what_it_taught():
    log = sales("jan.csv", ["ah", "ek", "cjb"] * 9)
    run("init", "w", "--items", "items.csv", "--chip", "ntag216")
    run("learn", "v", log)
    scores = [
        run("replay", folder, log, "--baskets", "--taps", f"{folder}.jsonl", "--json") for folder in "vw"
    ]
    assert scores[0]["precision"] == scores[1]["precision"]
    assert BOUGHT not in Path("v.jsonl").read_text()


def test_warm_up_is_gone():
    assert "No such option" in run("restore", "v", "--warm-up", fails=True)


def learnt(text):
    Path("export.csv").write_text(text)
    return run("learn", "v", "export.csv", "--json")


def test_sales_without_the_catalogues_ids_go_by_names(first_at):
    lines = ["Anvil,S1", "KITE - Red,S2", "Gift wrap,S3"]
    rows = [f"#{order},{line}" for order in range(9) for line in lines]
    lesson = learnt("\n".join(["Name,Lineitem name,Lineitem sku", *rows]))
    assert (lesson["visits"], lesson["items"], lesson["skipped_rows"]) == (9, 2, 9)
    first, words = first_at("a")
    assert first == "k" and BOUGHT in words


def test_names_are_not_used_where_ids_serve_or_where_two_items_share_one():
    assert learnt("Order,SKU,Title\n1,a,Anvil\n1,b,Broom\n1,x,Candle\n")["items"] == 2
    Path("items.csv").write_text(Path("items.csv").read_text() + "\nm,Drum")
    run("update", "v", "--items", "items.csv")
    assert learnt("Order,Title\n2,Anvil\n2,Broom\n2,Drum\n")["items"] == 2


@pytest.mark.parametrize(
    ("headings", "row"),
    [
        (
            "borrowernumber,barcode,timestamp,issuedate",
            "7,{item},2026-03-2{line} 09:00,2026-03-14 10:0{line}",
        ),
        ("cardnumber,barcode,issuedate", "7,{item},2026-03-14 10:0{line}"),
        ("TransactionID,PatronID,ItemBarcode,TransactionDate", "{line},7,{item},2026-03-14 10:0{line}"),
        ("Patron Barcode,Copy Barcode,Checked Out,Due", "P 7,{item},3/14/2026,3/28/2026 23:59"),
        ("Member number,Barcode,Date out,Joined", "7,{item},14/03/2026,01/01/2020"),
    ],
)
def test_what_one_borrower_took_on_one_day_is_one_basket_of_loans(headings, row):
    lesson = learnt("\n".join([headings, *(row.format(line=at, item="abc"[at]) for at in range(3))]))
    assert (lesson["kind"], lesson["visits"], lesson["last_day"]) == ("loans", 1, "2026-03-14")
    assert lesson["people_column"]


@pytest.mark.parametrize("order", ["Invoice number", "Order name", "order_id,order_number"])
def test_a_bill_that_falls_due_is_a_sale(order):
    rows = [f"{'1,' * len(order.split(','))}{item},2026-03-14,2026-04-14" for item in "ab"]
    assert learnt("\n".join([f"{order},SKU,Date,Due date", *rows]))["kind"] == "sales"


def test_a_log_that_links_nothing_says_so():
    assert "no two rows belong together" in run("learn", "v", sales("s.csv", ["a", "b", "c"]))
