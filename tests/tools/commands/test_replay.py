import json
import os
import signal
from pathlib import Path

import pytest

from emulator.store import Tags
from reader.storage.snapshot import SavedSnapshot
from tests.support.staff import Known

INIT = ("init", "v", "--items", "items.csv", "--chip", "ntag216")


def total(cli):
    return sum(tag["visits"] for tag in cli("inspect", "v", "--json"))


def part_of_log(name, visitors):
    heading, *rows = Path("visits.csv").read_text().splitlines()
    Path(name).write_text("\n".join([heading, *(row for row in rows if int(row.split(",")[0]) in visitors)]))
    return name


def test_a_log_is_counted_once_unless_asked(cli):
    cli(*INIT)
    taps = cli("replay", "v", "visits.csv", "--json")["counted"]
    assert "Left out 60 visits" in cli("replay", "v", "visits.csv") and total(cli) == taps
    assert cli("replay", "v", "visits.csv", "--again", "--json")["played_before"] == 0
    assert total(cli) == 2 * taps


@pytest.mark.parametrize(("first", "second"), [(range(3), range(60)), (range(40), range(28, 60))])
def test_exports_that_overlap_count_each_visit_once(cli, first, second):
    cli(*INIT)
    cli("replay", "v", part_of_log("first.csv", first))
    assert cli("replay", "v", part_of_log("second.csv", second), "--json")["visitors"] == 60 - len(first)
    assert total(cli) == len(Path("visits.csv").read_text().splitlines()) - 1


def test_a_visit_that_two_logs_share_by_chance_is_counted_in_both(cli):
    cli(*INIT)
    for month in (2, 3):
        rows = ["1,001", *(f"{visitor},00{month}" for visitor in range(2, 9))]
        Path("month.csv").write_text("\n".join(["visitor,item", *rows]))
        assert cli("replay", "v", "month.csv", "--json")["played_before"] == 0


def test_ctrl_c_during_the_commit_is_too_late_to_fail_it(cli, monkeypatch):
    cli(*INIT)
    save = Tags.save
    monkeypatch.setattr(Tags, "save", lambda tags: (save(tags), os.kill(os.getpid(), signal.SIGINT)))
    assert cli("replay", "v", "visits.csv", "--json")["counted"] == total(cli)


def test_returns_in_a_log_do_not_pass_for_phones(cli):
    cli(*INIT)
    rows = (f"{visitor},{item}" for visitor in range(6) for item in ("001", "002", "001"))
    Path("returns.csv").write_text("\n".join(["visitor,item", *rows]))
    cli("replay", "v", "returns.csv")
    cli("backup", "v", "--out", "b")
    assert Known("b").phones(0) == (0, 0)


def test_an_emptied_store_is_not_a_venue_with_no_visits(cli):
    cli(*INIT)
    cli("inspect", "v", "001")
    assert not Path("v/tags.sqlite").exists()
    cli("replay", "v", "visits.csv")
    Path("v/tags.sqlite").write_bytes(b"")
    for words in (
        ("inspect", "v", "001"),
        ("tap", "v", "001"),
        ("report", "v"),
        ("backup", "v", "--out", "b"),
    ):
        assert "tags.sqlite is empty" in cli(*words, fails=True)


def test_a_snapshot_that_cannot_be_saved_does_not_fail_what_the_tags_kept(cli, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    cli(*INIT)
    with monkeypatch.context() as patch:
        patch.setattr(SavedSnapshot, "add", refuse)
        cli("replay", "v", "visits.csv")
    assert cli("report", "v", "--json")["visits"] == total(cli) > 60


@pytest.mark.parametrize("share", [0, 30, 100])
def test_those_who_borrow_no_device_touch_with_their_phones(cli, share):
    cli(*INIT)
    played = cli("replay", "v", "visits.csv", "--lent-share", share, "--json")
    assert played["visitors"] == pytest.approx(60 * share / 100, rel=0.4)
    assert played["visitors"] + played["phone_visitors"] == 60
    assert played["taps"] + played["phone_touches"] == len(Path("visits.csv").read_text().splitlines()) - 1
    cli("backup", "v")
    found = cli("report", "v", "--emulated", "--json")
    assert (found["visits"], found["phones"]) == (played["counted"], played["phone_touches"])
    assert cli("replay", "v", "visits.csv", "--json")["played_before"] == 60


def test_the_scores_are_the_same_whether_or_not_every_list_is_written(cli):
    figures = []
    for folder, more in (("v", ()), ("w", ("--taps", "taps.jsonl"))):
        cli("init", folder, *INIT[2:])
        figures.append(
            cli("replay", folder, "visits.csv", *more, "--json") | {"processor_ms": 0, "learnt": 0}
        )
    assert figures[0] == figures[1]
    assert all(
        json.loads(line)["recommendations"] for line in Path("taps.jsonl").read_text().splitlines()[:9]
    )
