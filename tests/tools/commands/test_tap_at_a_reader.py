import json
import subprocess

from emulator.store import flashed_tag
from reader import HistoryFile
from reader.history import TimedHistory
from tests.support.cli import TAGTRAIL, run
from tests.support.rigs import wait_until
from tests.support.staff import make_venue
from tests.support.world import World


def test_strangers_are_not_taken_for_one_visitor(tmp_path, pn532):
    pn532.place(flashed_tag(make_venue(tmp_path / "v"), 0))
    words = ("tap", tmp_path / "v", "--reader", pn532.path, "--count", 1, "--json")
    assert [run(*words)["counted"] for _ in range(2)] == [True, True]
    assert not list(tmp_path.glob("v/visits/*"))
    assert [run(*words, "--visitor", "me")["counted"] for _ in range(2)] == [True, False]


def test_a_pause_ends_a_strangers_visit(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.time", lambda: now[0])
    world, history, counted = World(), TimedHistory(60), []
    for now[0] in (0, 50, 100, 170):
        counted.append(world.tap(0, history.for_next_tap()).counted)
    assert counted == [True, False, False, True]


def test_a_waiting_reader_deletes_a_trail_when_it_ends(tmp_path, pn532):
    pn532.place(flashed_tag(make_venue(tmp_path / "v"), 0))
    command = [*TAGTRAIL, "tap", "v", "--reader", pn532.path, "--visitor", "me", "--idle", "2", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["counted"]
            wait_until(lambda: not list(tmp_path.glob("v/visits/*")))
        finally:
            process.terminate()
    assert process.returncode == 0


def test_any_command_deletes_an_ended_trail(tmp_path):
    make_venue(tmp_path / "v")
    history = HistoryFile(tmp_path / "v", "me", 0)
    history.save()
    run("pack", tmp_path / "v", "--out", tmp_path / "pack")
    assert not history.path.exists()


def test_a_waiting_reader_goes_on_deleting_trails_after_one_could_not_be(tmp_path, pn532):
    make_venue(tmp_path / "v")
    errors, obstacle = tmp_path / "errors", tmp_path / "v/visits/stuck-0"
    command = [*TAGTRAIL, "tap", "v", "--reader", pn532.path]
    with errors.open("w") as file, subprocess.Popen(command, cwd=tmp_path, stderr=file) as process:
        try:
            wait_until(lambda: "Hold a tag" in errors.read_text())
            obstacle.mkdir(parents=True)
            wait_until(lambda: obstacle.name in errors.read_text())
            obstacle.rmdir()
            assert "could not be erased" in errors.read_text()
            (trail := obstacle.with_name("ended-0.cbor")).touch()
            wait_until(lambda: not trail.exists())
        finally:
            process.terminate()
