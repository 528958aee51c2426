"""Past sales and loans, in Chromium."""

from playwright.sync_api import expect

from tests.support.console import give, press, see
from tools.staff.learning import learnt_logs


def sales(orders):
    rows = (f"A{n},{item},2026-03-{n + 13}\n" for n in orders for item in ("000", "002", "untagged"))
    return "order,item,date\n" + "".join(rows)


def test_logs_are_learnt_listed_and_taken_out_again(open_console, folder, tmp_path):
    page = open_console(folder, screen="Learn", timezone_id="America/Los_Angeles")
    see(page, "Nothing yet.")
    give(page, tmp_path / "march.csv", sales(range(6)))
    see(page, "Learnt march.csv: 6 baskets of sales, from 13 March 2026 to 18 March 2026, with 2 items.")
    see(page, "skipped 6 of 18 rows")
    give(page, tmp_path / "later.csv", sales(range(4, 9)))
    see(page, "2 of them were known already")
    assert [log.name for log in learnt_logs(folder)] == ["march.csv", "later.csv"]
    press(page, "Take it out: march.csv", "Take it out")
    see(page, "march.csv is taken out.")
    expect(page.locator(".rows li")).to_have_count(1)
    assert [log.name for log in learnt_logs(folder)] == ["later.csv"]


def test_a_log_is_read_again_with_other_choices(open_console, folder, tmp_path):
    page = open_console(folder, screen="Learn")
    rows = (f"P{n},{item},0{n + 1}/02/2026\n" for n in range(4) for item in ("000", "001"))
    give(page, tmp_path / "export.csv", "Zork,item,date\n" + "".join(rows))
    see(page, "can't be read in this way")
    page.get_by_label("Column for: Order, borrower or visitor").select_option(label="Zork")
    see(page, "choose the order of dates")
    page.get_by_label("Order of dates").select_option("day-first")
    see(page, "from 1 February 2026")
    page.get_by_label("What the file holds").select_option("loans")
    see(page, "Learnt export.csv: 4 baskets of loans")
    assert [(log.kind, log.visits) for log in learnt_logs(folder)] == [("loans", 4)]
    press(page, "Done")
    expect(page.get_by_label("What the file holds")).to_be_hidden()
