"""Waiting for tags: who counts as an arrival, and what the operator hears."""

import json
from threading import Event, Thread

import pytest

from emulator.chips import new_tag
from reader.links import devices
from reader.links.devices import Device, open_device
from reader.links.tag import ReaderError, TagLostError, tag_left
from tagformat.chips import CHIPS
from tests.support.rigs import watchdog

A, B = bytes.fromhex("E004010800000001"), bytes.fromhex("E004010800000002")
UNPLUGGED = ReaderError("gone")


class ScriptedReader:
    """Each poll takes a quarter of a second and finds the next thing in the script."""

    name = "scripted"
    tag_types = (2, 4, 5)

    def __init__(self, script):
        self.script = list(script)
        self.now = 0.0
        self.done = Event()

    def poll(self):
        self.now += 0.25
        self.uid = self.script.pop(0)
        if not self.script:
            self.done.set()
        if isinstance(self.uid, Exception):
            raise self.uid
        return self.uid

    def connect(self):
        self.tag_type = 5 if len(self.uid) == 8 else 4
        return self

    def exchange(self, command, timeout_s):
        if self.uid == B[::-1]:
            raise tag_left()
        return b"\x00"

    def close(self):
        pass


@pytest.fixture
def watch(monkeypatch):
    def run(*script):
        reader, heard = ScriptedReader(script), []
        monkeypatch.setattr(devices, "monotonic", lambda: reader.now)
        monkeypatch.setattr(devices, "_POLL_S", 0)
        monkeypatch.setattr(devices, "_REOPEN_S", 0)
        for tag in Device(lambda: reader).arrivals(notify=lambda n: heard.append(n.kind), stop=reader.done):
            heard.append(bytes.fromhex(tag.uid))
        return heard

    return run


def test_a_resting_tag_comes_once(watch):
    assert watch(None, *[A] * 40) == [A]


def test_missed_polls_are_not_a_departure(watch):
    assert watch(*[A, None, None, None] * 5) == [A]


def test_a_tag_comes_again_after_a_sustained_absence(watch):
    assert watch(A, *[None] * 5, A, A) == [A, A]


def test_two_stacked_tags_come_once_each(watch):
    assert watch(*[A, B] * 10) == [A, B]


def test_a_tag_that_rests_through_an_unplugging_does_not_come_again(watch):
    assert watch(A, None, *[UNPLUGGED] * 20, A, B) == [A, "unplugged", "plugged-in", B]


def test_a_new_reason_why_the_reader_does_not_work_is_reported(watch):
    forbidden = ReaderError("no permission")
    assert watch(*[UNPLUGGED] * 3, *[forbidden] * 3, A) == ["unplugged", "unplugged", "plugged-in", A]


def test_a_phone_is_reported_once_and_never_becomes_a_tag(watch):
    assert watch(*(bytes([8, 1, 2, n]) for n in range(9)), A) == ["unsupported", A]


def test_a_tag_at_the_edge_of_the_field_is_reported_once(watch):
    assert watch(*[B[::-1]] * 9, A) == ["lost", A]


def test_waiting_can_be_stopped_from_another_thread(pn532):
    seen = []
    with open_device(pn532.path) as device:
        waiter = Thread(target=lambda: seen.extend(device.arrivals()))
        waiter.start()
        device.stop()
        waiter.join()
    assert seen == []


def test_a_reader_that_is_missing_at_the_start_can_be_waited_for(pn532):
    pn532.place(firmware := new_tag(CHIPS["ntag213"]))
    pn532.unplug()
    heard = []
    with open_device(pn532.path, wait=True) as device, watchdog(device):
        tag = next(device.arrivals(notify=lambda notice: (heard.append(notice), pn532.plug_in())))
    assert tag.uid == firmware.uid
    assert [notice.kind for notice in heard] == ["unplugged", "plugged-in"]
    assert "not plugged in" in heard[0].message and "PN532" in device.name
    with pytest.raises(ReaderError, match="names no reader"), open_device("bluetooth", wait=True):
        pass


def test_a_reader_without_iso_15693_says_so_instead_of_waiting(pn532):
    with open_device(pn532.path) as device, pytest.raises(ReaderError, match=r"ISO 15693.*ACR1552U"):
        next(device.arrivals(hint=CHIPS["slix2"]))


def test_an_unsupported_tag_is_reported_and_the_next_one_served(pn532):
    classic, good = new_tag(CHIPS["ntag213"]), new_tag(CHIPS["ntag213"], serial=1)
    classic.SAK = b"\x08"
    pn532.place(classic)
    heard = []
    with open_device(pn532.path) as device, watchdog(device):
        tag = next(device.arrivals(notify=lambda notice: (heard.append(str(notice)), pn532.place(good))))
    assert tag.uid == good.uid
    assert len(heard) == 1
    assert "MIFARE Classic" in heard[0]


def test_a_write_never_lands_on_a_tag_that_took_the_place_of_ours(pn532):
    pn532.place(new_tag(CHIPS["ntag213"]))
    with open_device(pn532.path) as device, watchdog(device):
        tag = next(device.arrivals())
        other = pn532.place(new_tag(CHIPS["ntag213"], serial=1))
        with pytest.raises(TagLostError):
            tag.write(0, b"lost")
    assert other.writes == 0


@pytest.mark.parametrize(
    "path, message",
    [
        ("bluetooth", "names no reader"),
        ("pn532:{tmp}/none", "not plugged in"),
        ("pn532:{tmp}", "not a serial"),
    ],
)
def test_a_reader_that_cannot_be_opened_is_explained(path, message, tmp_path):
    with pytest.raises(ReaderError, match=message), open_device(path.format(tmp=tmp_path)):
        pass


@pytest.mark.parametrize("name", ["ntag213", "ntag216", "st25ta64k"])
def test_a_trace_holds_every_command_and_error_but_no_password(name, pn532, tmp_path, monkeypatch):
    secret = bytes(range(0xC1, 0xD1))
    monkeypatch.setenv("TAGTRAIL_TRACE", str(trace := tmp_path / "trace.jsonl"))
    pn532.place(new_tag(CHIPS[name]))
    with open_device(pn532.path) as device, watchdog(device):
        tag = next(device.arrivals())
        tag.protect(secret)
        pn532.remove()
        with pytest.raises(TagLostError):
            tag.read(0, 4)
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    assert (lines[0]["uid"], len(lines)) == (tag.uid, tag.meter.commands)
    assert "left the reader" in lines[-1]["error"]
    assert secret[:4].hex() not in trace.read_text()
