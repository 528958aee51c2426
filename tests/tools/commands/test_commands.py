import errno
import json
import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from emulator import demo_venue

FIRST, SECOND, THIRD = (item.id for item in demo_venue.items()[:3])
INIT = ("init", "v", "--items", "items.csv", "--chip", "ntag216")


def start(*words):
    return subprocess.Popen(
        [sys.executable, "-m", "tools", *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def visits(cli, item=FIRST):
    return cli("inspect", "v", item, "--json")["visits"]


def test_the_main_job(cli):
    cli(*INIT, "--url", "https://example.org/{item}")
    summary = cli("replay", "v", "visits.csv", "--taps", "taps.jsonl", "--json")
    taps = [json.loads(line) for line in Path("taps.jsonl").read_text().splitlines()]
    assert len(taps) == summary["taps"] == len(Path("visits.csv").read_text().splitlines()) - 1
    counted = [one for one in taps if one["counted"] and int(one["visitor"]) >= 60 // 5]
    hits = []
    for place, one in enumerate(counted):
        if later := {other["item"] for other in counted[place + 1 :] if other["visitor"] == one["visitor"]}:
            hits.append(any(found["item"] in later for found in one["recommendations"]))
    assert summary["hit"] == pytest.approx(sum(hits) / len(hits)) and summary["modelled"]
    tap = cli("tap", "v", FIRST, "--visitor", "me", "--top", 4, "--json")
    assert tap.keys() == taps[0].keys() >= {"visitor", "item", "counted", "first_ms", "commands", "writes"}
    fields = ["item", "name", "score", "reason", "why", "keyword"]
    assert [list(found) for found in tap["recommendations"]] == [fields] * 4
    found = cli("inspect", "v", FIRST, "--json")
    assert (found["state"], found["links"]) == ("ours", [f"https://example.org/{FIRST}"])
    assert found["visits"] == 1 + sum(one["item"] == FIRST and one["counted"] for one in taps)
    assert "Modelled" in cli("tap", "v", SECOND, "--visitor", "me")


@pytest.mark.parametrize("suffix", ["bin", "nfc", "json"])
def test_an_image_shows_the_same_counts_by_number(cli, suffix):
    cli(*INIT)
    cli("replay", "v", "visits.csv")
    cli("image", "v", THIRD, "--out", f"tag.{suffix}")
    live, dump = cli("inspect", "v", THIRD, "--json"), cli("inspect", f"tag.{suffix}", "--json")
    assert (dump["item"], dump["uid"], dump["before"]["0"]) == ("2", live["uid"], live["before"][FIRST])
    assert cli("inspect", f"tag.{suffix}", "--venue", "v", "--json") == live


def test_every_real_dump_gets_a_state(cli, dumps_dir):
    for path in dumps_dir.glob("*-*.*"):
        found = cli("inspect", path, "--json")
        expected = "blank" if "blank" in path.name else "damaged" if "misread" in path.name else "foreign"
        assert found["state"] == expected, path.name
        assert not (expected == "damaged" and found["links"])


def test_a_history_lasts_between_commands_until_a_new_visit(cli):
    cli(*INIT)
    me = ("--visitor", "../me", "--json")
    assert cli("tap", "v", FIRST, *me)["counted"]
    assert FIRST not in [found["item"] for found in cli("tap", "v", SECOND, *me)["recommendations"]]
    assert not cli("tap", "v", FIRST, *me)["counted"]
    assert cli("tap", "v", FIRST, "--new-visit", *me)["counted"]
    (path,) = Path("v/visits").iterdir()
    os.utime(path, (0, time.time() - 4 * 3600))
    assert cli("tap", "v", FIRST, *me)["counted"]
    assert visits(cli) == 3


@pytest.mark.parametrize("writes", range(7))
def test_pulling_away_is_an_ordinary_event(cli, writes):
    cli(*INIT)
    cli("tap", "v", SECOND, "--visitor", "me")
    cut = cli("tap", "v", FIRST, "--visitor", "me", "--pull-after", writes, "--json")
    retry = cli("tap", "v", FIRST, "--visitor", "me", "--json")
    assert len(cut["recommendations"]) == 3 and cut["counted"] + retry["counted"] == 1
    assert (visits(cli), cli("inspect", "v", FIRST, "--json")["before"]) == (1, {SECOND: 1})


def test_processes_at_once_lose_no_count(cli):
    cli(*INIT)
    running = [start("tap", "v", FIRST, "--visitor", name) for name in "abcdaa"]
    assert [(process.communicate()[1], process.returncode) for process in running] == [(b"", 0)] * 6
    assert visits(cli) == 4


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_replay_changes_nothing(cli, how):
    cli(*INIT)
    cli("tap", "v", FIRST, "--visitor", "me")
    rows = (f"{who},{item}" for who in range(100_000) for item in (FIRST, SECOND))
    Path("long.csv").write_text("\n".join(["visitor,item", *rows]))
    process, taps = start("replay", "v", "long.csv", "--taps", "taps.jsonl"), Path("taps.jsonl")
    while process.poll() is None and not (taps.exists() and taps.stat().st_size):
        time.sleep(0.02)
    process.send_signal(how)
    assert b"Traceback" not in process.communicate()[1] and process.returncode
    assert visits(cli) == 1 and cli("tap", "v", FIRST, "--visitor", "you", "--json")["counted"]


def test_update_adds_renames_and_retires_without_reflashing(cli):
    cli(*INIT)
    cli("replay", "v", "visits.csv")
    before = cli("inspect", "v", THIRD, "--json")
    Path("new.csv").write_text(f"item,name\n{THIRD},Third\n077,Added\n{FIRST},Renamed\n")
    changes = cli("update", "v", "--items", "new.csv", "--half-life", 50, "--yes", "--json")
    assert (changes["added"], changes["reflash"], len(changes["retired"])) == (["077"], [], 28)
    assert cli("inspect", "v", THIRD, "--json")["before"] == before["before"]
    found = cli("tap", "v", THIRD, "--visitor", "me", "--json")["recommendations"]
    assert {one["name"] for one in found} == {"Added", "Renamed"}
    cli("image", "v", "077", "--out", "tag.bin")
    assert cli("inspect", "tag.bin", "--json")["item"] == "30"
    assert "did you mean '077'" in cli("tap", "v", "77", fails=True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (INIT, "a venue already"),
        (("init", "items.csv", *INIT[2:]), "not an empty folder"),
        (
            ("init", "w", *INIT[2:4], "--chip", "ntag213", "--url", "https://example.org/" + "x" * 100),
            "no room",
        ),
        (("init", "w", *INIT[2:], "--url", "javascript:{item}"), "http"),
        (("init", "w", *INIT[2:], "--window", "0"), "range"),
        (("tap", "nowhere", "1"), "not a venue"),
        (("tap", "v"), "Name the ITEM"),
        (("replay", "v", "items.csv"), "visitor"),
        (("replay", "v", "visits.csv", "--taps", "visits.csv"), "overwrite"),
        (("inspect", "items.csv"), "items.csv"),
        (("image", "v", FIRST, "--out", "no/such/folder.bin"), "no/such/folder.bin: No such"),
        (("image", "v", FIRST, "--out", "v/venue.json"), "own files"),
        (("replay", "v", "visits.csv", "--taps", "v/visits/../key"), "own files"),
        (("update", "v", "--url", "https://example.org/our items/{item}"), "%20"),
        (("inspect", "items.csv", FIRST), "no ITEM"),
        (("inspect", "items.csv", "--reader", "pcsc"), "no --reader"),
        (("inspect", "v", FIRST, "--venue", "v"), "for a dump"),
    ],
)
def test_mistakes_get_a_message(cli, words, message):
    cli(*INIT)
    key = Path("v/key").read_text()
    assert message in cli(*words, fails=True)
    assert Path("v/key").read_text() == key and not Path("w").exists()


@pytest.mark.parametrize("name", ["venue.json", "key", "tags.sqlite"])
def test_a_damaged_file_in_the_folder_is_named(cli, name):
    cli(*INIT)
    Path("v", name).write_bytes(b"\xff nonsense" * 100)
    assert name in cli("tap", "v", FIRST, fails=True)


def test_a_new_algorithm_brings_its_defaults_and_keeps_what_was_chosen(cli):
    def updated(algorithm):
        settings = cli("update", "v", "--algorithm", algorithm, "--json")["settings"]
        return settings["window"], settings["half_life"]

    cli(*INIT, "--window", 9)
    assert [updated("alg"), updated("prob"), updated("trail")] == [(9, None), (9, None), (9, 200)]


def test_names_in_any_script_on_a_terminal_with_one_code_page(cli, monkeypatch):
    Path("items.csv").write_text("item,name\ncafe\u0301,Café\nb,日本\n", encoding="utf-8")
    cli(*INIT)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    out, errors = start("tap", "v", "cafe\u0301").communicate()
    assert not errors and "At Café" in out.decode("cp1252") and b"Counted" in out


def test_a_full_disk_leaves_no_half_of_a_venue_or_an_image(cli, monkeypatch):
    def fill_disk_after(files):
        room = iter(range(files))

        def sync(handle):
            if stat.S_ISREG(os.fstat(handle).st_mode) and next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", sync)

    cli(*INIT)
    Path("tag.bin").write_bytes(b"earlier")
    fill_disk_after(0)
    assert "tag.bin: No space" in cli("image", "v", FIRST, "--out", "tag.bin", fails=True)
    assert Path("tag.bin").read_bytes() == b"earlier"
    Path("here").mkdir()
    monkeypatch.chdir("here")
    fill_disk_after(1)
    assert "No space" in cli("init", ".", "--items", "../items.csv", "--chip", "ntag216", fails=True)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("algorithm", ["trail", "alg", "prob"])
@pytest.mark.parametrize("ids", ["a", "ab"])
def test_the_smallest_venues_with_the_longest_list(cli, algorithm, ids):
    Path("items.csv").write_text("\n".join(["item,name", *(f"{one},Thing {one}" for one in ids)]))
    cli(*INIT, "--algorithm", algorithm)
    lists = [cli("tap", "v", one, "--top", 100, "--json")["recommendations"] for one in ids]
    assert [found["item"] for one in lists for found in one] == list(ids[1:])


def test_secrets_and_histories_are_for_the_owner_only(cli):
    cli(*INIT)
    cli("tap", "v", FIRST)
    for path in (Path("v/key"), *Path("v/visits").iterdir()):
        assert path.stat().st_mode & 0o077 == 0


def test_chips_lists_what_each_holds_and_its_modelled_times(cli):
    chips = {row["chip"]: row for row in cli("chips", "--json")}
    assert len(chips) == 11 and chips["ntag216"]["entries"] >= 51
    assert chips["desfire-8k"]["exact_items"] >= 4000 and chips["desfire-32k"]["exact_items"] >= 16_000
    assert chips["ntag213"]["first_ms"] < chips["ntag216"]["first_ms"] < chips["st25dv64k"]["first_ms"]
    assert "modelled" in cli("chips")
