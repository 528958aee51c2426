"""Months of a venue, by commands and an emulated PN532, with staff who break off, repeat and forget."""

import errno
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from emulator.ordinary_phone import read_as_phone
from reader import History, Reader, Snapshot, Venue
from reader.storage.place import Place
from tagformat.image import find_layout
from tests.support.cli import TAGTRAIL, invoke, run
from tests.support.clock import set_clock
from tests.support.staff import counts, equipped
from tools.history.opening import reading
from tools.staff.progress import Waiting
from tools.staff.terminal import Terminal


class Museum:
    """Three items, written on 5 January. Every borrower sees them all, and goes back to the first."""

    def __init__(self, rig, clock, monkeypatch):
        self.rig, self.clock, self.tags, self._queue = rig, clock, equipped(Path("v"), visitors=0), []
        self.refresh_device()
        show = Terminal._show

        def present_next_tag(terminal, event):
            show(terminal, event)
            if isinstance(event, Waiting):
                if not self._queue:
                    raise KeyboardInterrupt
                rig.place(self._queue.pop(0))

        monkeypatch.setattr(Terminal, "_show", present_next_tag)

    def refresh_device(self):
        run("pack", "v", "--out", "pack")
        run("join", "pack", "device")

    def on(self, day, hour=17):
        self.clock.set(f"{day if len(day) > 5 else '2026-' + day} {hour:02}:00")
        return self

    def lend(self, visitors):
        venue = Venue.load("device")
        reader = Reader(venue, snapshot=Snapshot(venue, "device"))
        for _ in range(visitors):
            visit = History()
            for tag in (*self.tags, self.tags[0]):
                reader.tap(touch(tag), visit)
        reader.snapshot.close()

    def at_reader(self, tags, *words):
        """Presents these tags, and presses Ctrl-C if the command wants more."""
        self._queue[:] = tags
        result = invoke(*words, "--reader", self.rig.path, "--json")
        self.rig.remove()
        return json.loads(result.stdout) if result.stdout else result.output

    def round(self, *numbers, words=()):
        return self.at_reader([self.tags[n] for n in numbers or range(3)], "backup", "v", *words)

    def replace(self, number, folder="v"):
        self.tags[number] = new_tag(self.tags[number].chip, serial=50 + number)
        self.at_reader([self.tags[number]], "restore", folder, "--latest", f"{number:03}")

    def damage(self, number):
        tag = self.tags[number]
        for offset in find_layout(tag.chip, tag.user_area()).heads:
            tag.memory[offset : offset + 12] = bytes(12)


def month(name, folder="v"):
    return run("report", folder, "--month", name if name == "latest" else f"2026-{name}", "--json")


def by_item(found):
    return [row["period_visits"] for row in sorted(found["items"], key=lambda row: row["item"])]


def is_plain(found, taps):
    return f"made {taps} taps" in found["summary"][0]


@pytest.fixture
def museum(tmp_path, monkeypatch, pn532):
    monkeypatch.chdir(tmp_path)
    with set_clock() as clock:
        museum = Museum(pn532, clock, monkeypatch)
        museum.on("01-20").lend(10)
        yield museum


def test_a_mended_tag_that_is_checked_again_after_a_full_round(museum):
    museum.damage(1)
    assert museum.on("01-31").round()["damaged"] == ["001"]
    museum.at_reader([museum.tags[1]], "restore", "v", "--latest", "001")
    assert {row["condition"] for row in month("01")["tags"]} == {"sound"}, "it leaves the lists at once"
    assert museum.round(1)["unfinished"]
    museum.on("02-14").lend(12)
    museum.on("02-28").round()
    assert is_plain(month("02"), 36)


def test_checking_one_named_tag_begins_no_round(museum):
    museum.on("01-31").round()
    checked = museum.round(1, words=["001"])
    assert (checked["unfinished"], checked["missed"], checked["saved"]) == (False, [], 1)
    assert "found nothing wrong" in month("01")["summary"][-1]


def test_a_round_that_is_stopped_at_once(museum):
    museum.on("01-31").round()
    museum.on("02-14").lend(12)
    museum.on("02-28").round()
    assert museum.at_reader([], "backup", "v")["unfinished"]
    found = month("latest")
    assert is_plain(found, 36) and "is unfinished, with 3 tags left" in found["summary"][-1]
    assert "missing" not in {row["condition"] for row in found["tags"]}


def test_only_ending_a_round_calls_its_other_tags_missing(museum):
    museum.on("01-31").round(0)
    assert museum.on("02-10").round(1, words=["--go-on"])["missed"] == ["002"]
    assert not museum.at_reader([], "backup", "v", "--finish")["unfinished"]
    assert [row["condition"] for row in run("report", "v", "--json")["tags"]] == ["sound", "sound", "missing"]
    assert museum.round(2, words=["002"])["missed"] == []


def test_half_a_round_in_the_evening_and_the_rest_next_morning(museum):
    museum.on("01-31").round()
    museum.on("02-14").lend(8)
    museum.on("02-28", 18).round(0)
    assert not museum.on("03-01", 9).round(1, 2)["unfinished"]
    assert by_item(month("02")) == [8, 8, 8] and is_plain(month("latest"), 24)


def test_a_tag_that_the_round_missed_is_replaced_and_snapshots_come_months_later(museum):
    museum.on("01-25").lend(15)
    run("snapshot", "device", "--out", "january.snapshot")
    museum.on("01-31").round(0, 2)
    museum.on("02-01").replace(1)
    for name, end, visitors in (("02", "02-28", 6), ("03", "03-31", 7)):
        museum.on(f"{name}-14").lend(visitors)
        museum.on(end).round()
        assert by_item(month(name)) == [visitors] * 3
    museum.on("04-14").lend(20)
    run("snapshot", "device", "--out", "april.snapshot")
    museum.on("04-30")
    run("merge", "v", "april.snapshot", "january.snapshot")
    found = month("04")
    assert by_item(found) == [20] * 3 and "rose most" not in " ".join(found["summary"])
    assert sum(row["visits"] for row in found["trend"]) == found["visits"] == 3 * 58


def test_a_tag_is_replaced_on_a_copy_of_the_folder(museum):
    museum.on("01-31").round()
    shutil.copytree("v", "copy")
    museum.on("02-05").replace(1, "copy")
    museum.on("02-14").lend(5)
    museum.at_reader(museum.tags, "backup", "copy", "--out", "copy.backup")
    for _ in range(2):
        run("merge", "v", "copy.backup")
    assert museum.at_reader(museum.tags, "restore", "v")["outcomes"] == {"unchanged": 3}
    assert counts(museum.tags[1])[1] == 15 and run("report", "v", "--json")["visits"] == 45


def test_borrowers_who_go_back_are_no_phones_even_with_no_merge(museum):
    museum.on("01-31").round()
    found = month("01")
    assert (found["visits"], found["phones"], found["phones_most"]) == (30, 0, 0)


def test_phones_are_a_range_until_the_devices_have_reported(museum):
    museum.on("01-25").lend(10)
    for _ in range(100):
        read_as_phone(museum.tags[0])
    museum.on("01-31").round()
    assert "touched the tags about 80 to 100 times" in month("01")["summary"][0]
    run("snapshot", "device", "--out", "s")
    run("merge", "v", "s")
    assert "touched the tags about 100 times" in month("01")["summary"][0]


def test_mending_a_damaged_tag_makes_no_phones(museum):
    museum.on("01-31").round()
    museum.on("02-14").lend(9)
    museum.damage(1)
    museum.on("02-28").round()
    museum.at_reader([museum.tags[1]], "restore", "v", "--latest", "001")
    found = month("02")
    assert found["phones"] == 0 and "phones touched" not in " ".join(found["summary"])
    assert "at least 18 taps" in found["summary"][0]


def test_a_round_with_the_clock_a_year_ahead_is_asked_about_and_can_be_put_right(museum):
    museum.on("01-31").round()
    museum.on("02-14").lend(4)
    assert "history ends on 31 January 2026" in museum.on("2027-02-28").round()
    assert month("latest")["month"] == "2026-01", "nothing was recorded"
    museum.round(words=["--confirm-date"])
    museum.on("03-10")
    assert month("latest")["month"] == "2026-03"
    assert "today is 10 March 2026" in museum.round()
    assert "pass those of 31 January" in run("redate", "v", "2027-02-28", "2026-01-15", fails=True)
    run("redate", "v", "2027-02-28", "2026-02-28")
    assert month("latest")["month"] == "2026-02" and is_plain(month("02"), 12)
    museum.on("03-14").lend(2)
    museum.on("03-31").round()
    assert is_plain(month("latest"), 6)


def test_confirming_an_earlier_date_keeps_the_order_of_the_facts(museum):
    museum.on("2027-01-31").round(words=["--confirm-date"])
    museum.on("02-14").lend(4)
    found = museum.on("02-28").round(words=["--confirm-date"])
    assert not found["unrestored"] and month("latest")["visits"] == 42


@pytest.mark.parametrize("full_at", ["backups.write_atomically", "lists.write_atomically"])
def test_a_merge_that_a_full_disk_cut_is_completed_by_repeating_it(museum, monkeypatch, full_at):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    museum.on("01-25").lend(10)
    run("snapshot", "device", "--out", "s")
    Path("v/evidence.npz").unlink(missing_ok=True)
    with monkeypatch.context() as patch:
        patch.setattr(f"tools.history.{full_at}", full)
        assert "No space left" in run("merge", "v", "s", fails=True)
    run("merge", "v", "s")
    [kept] = Path("v/backups/real").iterdir()
    assert month("latest")["visits"] == run("report", kept, "--json")["visits"] == 60
    assert Path("v/evidence.npz").exists() and Snapshot(Venue.load("v"), "v").totals.rows[0].head.visits == 20


@pytest.mark.parametrize("file", ["file", "kept"])
def test_a_lost_laptop_gets_its_months_back_from_one_backup(museum, file):
    for name, end, visitors in (("01", "01-31", 0), ("02", "02-28", 6), ("03", "03-31", 7)):
        museum.on(f"{name}-22").lend(visitors)
        saved = museum.on(end).round(words=["--out", "b"])
    museum.at_reader(museum.tags, "restore", "found", saved[file], "--key", "v/key")
    assert [by_item(month(name, "found")) for name in ("01", "02", "03")] == [[10] * 3, [6] * 3, [7] * 3]
    if file == "file":
        assert month("02", "found")["flows"] == month("02")["flows"]


def phones(found):
    return found["period"]["phones"], found["period"]["phones_most"]


def take_in_snapshot():
    run("snapshot", "device", "--out", "s", "--real")
    run("merge", "v", "s")


def test_borrowers_at_a_worn_tag_are_no_phones(museum):
    museum.on("01-31").round()
    museum.tags[1].ignores_writes = True
    museum.on("02-14").lend(40)
    museum.on("02-28").round()
    assert phones(month("02"))[0] == 0
    take_in_snapshot()
    assert phones(month("02")) == (0, 0)


def test_a_device_that_missed_a_change_of_passwords_is_no_phone(museum):
    museum.lend(10)
    museum.on("01-31").round()
    take_in_snapshot()
    museum.on("02-01").at_reader(museum.tags, "rekey", "v")
    museum.on("02-14").lend(25)
    museum.on("02-28").round()
    take_in_snapshot()
    assert phones(month("02")) == (0, 0)
    for _ in range(30):
        read_as_phone(museum.on("03-10").tags[0])
    museum.on("03-31").round()
    assert phones(month("03")) == (30, 30)


def test_a_retired_items_tag_can_be_checked_by_name(museum):
    Path("items.csv").write_text("item,name\n000,A\n001,B\n")
    run("update", "v", "--items", "items.csv", "--yes")
    assert museum.on("01-31").round(2, words=["002"])["outcomes"] == {"read": 1}


def test_a_device_can_not_say_which_tags_are_the_venues(museum):
    (copy := new_tag(museum.tags[0].chip, serial=66)).load_user_area(museum.tags[0].user_area())
    museum.at_reader([copy], "backup", "device", "--out", "b")
    run("merge", "v", "b")
    assert museum.round()["outcomes"] == {"read": 3}


def test_a_round_on_a_device_with_a_slow_clock_counts_nobody_twice(museum):
    museum.on("01-31").round()
    museum.on("02-14").lend(5)
    museum.on("01-10").at_reader(museum.tags, "backup", "device", "--out", "b")
    museum.rig.place(museum.tags[0])
    run("inspect", "device", "--reader", museum.rig.path)
    museum.rig.remove()
    run("snapshot", "device", "--out", "s")
    museum.on("02-28")
    run("merge", "v", "b", "s")
    museum.round()
    assert is_plain(month("01"), 30) and is_plain(month("02"), 15) and month("02")["phones_most"] == 0


@pytest.mark.parametrize("wrong_day", ["01-25", "06-10"])
def test_a_copys_backup_with_a_wrong_date_is_refused_until_it_is_put_right(museum, wrong_day):
    shutil.copytree("v", "copy")
    museum.on("01-31").round()
    museum.on("02-14").lend(5)
    museum.on(wrong_day).at_reader(museum.tags, "backup", "copy", "--out", "b")
    museum.on("03-01")
    assert "clock was wrong" in run("merge", "v", "b", fails=True) and month("latest")["visits"] == 30
    run("redate", "copy", f"2026-{wrong_day}", "2026-02-28")
    run("snapshot", "copy", "--out", "put-right")
    run("merge", "v", "put-right")
    assert is_plain(month("02"), 15)


def test_visits_that_no_device_ever_reports_leave_later_phones_alone(museum):
    museum.on("01-25").lend(30)
    museum.on("01-31").round()
    Path("device/device.sqlite").write_bytes(b"damaged" * 999)
    for number in ("02", "03"):
        museum.on(f"{number}-14").lend(20)
        for _ in range(25):
            read_as_phone(museum.tags[0])
        run("snapshot", "device", "--out", number)
        museum.on(f"{number}-28" if number == "02" else "03-31").round()
        run("merge", "v", number)
    february, march = (month(number)["period"] for number in ("02", "03"))
    # The first report's taps could be January's, and February's visits another device's.
    assert february["phones"] < 25 == february["phones_most"]
    assert (march["phones"], march["phones_most"]) == (25, 25)


def test_no_taps_are_shared_out_to_months_in_which_an_item_was_closed(museum):
    museum.on("01-31").round()
    run("update", "v", "--close", "001")
    museum.on("02-28").round(0, 2)
    museum.on("03-10")
    run("update", "v", "--reopen", "001")
    museum.on("03-14").lend(20)
    museum.on("03-31").round()
    assert by_item(month("02")) == [0, 0, 0] and by_item(month("03")) == [20, 20, 20]


def test_a_month_is_not_compared_with_a_lower_bound(museum):
    museum.on("01-31").round()
    museum.on("02-14").lend(28)
    museum.damage(1)
    museum.on("02-28").round()
    museum.at_reader([museum.tags[1]], "restore", "v", "--latest", "001")
    museum.on("03-14").lend(31)
    museum.on("03-31").round()
    assert "used as much as in the period before" in month("03")["summary"][1]


def test_a_learnt_log_leaves_the_laptop_only_sealed_and_stays_out_once_it_is_taken_out(museum):
    Path("sales.csv").write_text("order,item\n" + "".join(f"{n},000\n{n},001\n" for n in range(9)))
    run("learn", "v", "sales.csv", "--baskets")
    with reading(Place(Path("v")), Venue.load("v")) as history:
        [log] = history.logs
    museum.round(words=["--out", "b"])
    assert log.data not in Path("b").read_bytes()
    run("restore", "found", "b", "--key", "v/key")
    assert log.data in Path("found/history.sqlite").read_bytes()
    run("learn", "v", "--forget", log.id)
    run("merge", "v", "b")
    assert log.data not in Path("v/history.sqlite").read_bytes()


def test_a_killed_pack_leaves_no_keys_and_the_next_one_tidies_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    equipped(Path("v"), visitors=0)
    Path("out").mkdir()
    killed = (
        "import os, sys; from tools.cli import main; os.fsync = lambda _: os._exit(9); main(sys.argv[1:])"
    )
    run("pack", "v", "--out", "out/.museum.pack.left_by_0_2.pack")
    assert (
        subprocess.run([TAGTRAIL[0], "-c", killed, "pack", "v", "--out", "out/museum.pack"]).returncode == 9
    )
    [draft] = Path("out").iterdir()
    assert not draft.name.startswith(".") and Venue.load("v").tap_keys[0] not in draft.read_bytes()
    run("pack", "v", "--out", "out/museum.pack")
    assert [path.name for path in Path("out").iterdir()] == ["museum.pack"]


def test_an_item_that_was_never_on_show_gets_a_tag_only_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("items.csv").write_text("id,name,status\na,Amphora,on view\nb,Bowl,in storage\n")
    run("init", "v", "--items", "items.csv", "--chip", "ntag216")
    assert [tag["item"] for tag in run("flash", "v", "--json")["tags"]] == ["a"]
    assert run("image", "v", "--all", "--out", "order", "--json")["items"] == 1
    assert [tag["item"] for tag in run("backup", "v", "--json")["tags"]] == ["a"]
    assert [tag["item"] for tag in run("flash", "v", "b", "--json")["tags"]] == ["b"]
    assert [tag["item"] for tag in run("backup", "v", "--json")["tags"]] == ["a", "b"]


def lend_to(museum, visitors, *numbers, device="device"):
    venue = Venue.load("device")
    reader = Reader(venue, snapshot=Snapshot(venue, device) if device else None)
    for visit in (History() for _ in range(visitors)):
        for number in numbers:
            reader.tap(touch(museum.tags[number]), visit)
    if device:
        reader.snapshot.close()


@pytest.mark.parametrize(
    ("merged_on", "reported", "unreported", "expected"),
    [
        ("02-27", 40, 0, {0}),
        ("03-02", 40, 0, {0}),
        ("02-21", 40, 0, range(10, 14)),  # Only the month's last week is shared out.
        ("02-27", 10, 290, range(27, 31)),  # One device in thirty tells next to nothing.
    ],
)
def test_sticks_in_one_month_and_a_round_in_the_next(museum, merged_on, reported, unreported, expected):
    museum.on("01-31").round()
    lend_to(museum.on("02-14"), unreported, 0, device=None)
    lend_to(museum, reported, 0)
    run("snapshot", "device", "--out", "stick")
    museum.on(merged_on)
    run("merge", "v", "stick")
    lend_to(museum.on("03-14"), 60, 1)
    museum.on("03-31").round()
    february, march = month("02"), month("03")
    assert (taps := by_item(february)[1] or 0) in expected
    assert by_item(march) == [0, 60 - taps, 0]
    assert ("at least 40 taps" in february["summary"][0]) == (not taps)


def test_a_lost_tag_is_named_and_is_not_least_visited(museum):
    museum.on("01-31").round()
    lend_to(museum.on("02-10"), 5, 0, 1, 2)
    lend_to(museum, 5, 0, 2)
    museum.on("02-20").replace(2)
    museum.on("02-28").round()
    summary = " ".join(month("02")["summary"])
    assert "Thing 1 is the least visited, with 5 taps." in summary
    assert "Taps may be missing at Thing 2, whose tag was replaced" in summary
