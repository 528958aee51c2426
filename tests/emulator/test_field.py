"""The virtual clock, and what a cut leaves behind."""

import subprocess
import sys
from itertools import pairwise

import ndef
import pytest

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch, touch_nfcpy
from reader.links.tag import TagLostError
from tagformat.chips import CHIPS


def formatted(name):
    firmware = new_tag(CHIPS[name])
    firmware.load_user_area(b"\x0f" * 144)
    return firmware


def cost(name, act):
    tag = touch(formatted(name))
    commands, ms = tag.meter.commands, tag.meter.elapsed_ms
    act(tag)
    return tag.meter.commands - commands, tag.meter.elapsed_ms - ms


@pytest.mark.parametrize(
    "name, offset, length, commands, ms",
    [
        ("ntag216", 0, 16, 1, 2 + (4 + 18) * 0.085 + 0.09),
        ("ntag216", 0, 480, 2, 2 * (2 + (5 + 242) * 0.085 + 0.09)),
        ("ntag-i2c-2k", 888, 16, 3, 6 + (4 + 1 + 6 + 4 + 18) * 0.085 + 2 * 0.09 + 1),
        ("st25ta64k", 3, 240, 1, 2 + (8 + 245) * 0.085 + 0.09),
        ("desfire-8k", 0, 118, 2, 2 * (2 + (8 + 64) * 0.085 + 0.09)),
        ("st25dv64k", 0, 240, 1, 2 + (6 + 243) * 0.302 + 1),
        ("m24lr64e", 124, 8, 2, 2 * (2 + (6 + 7) * 0.302 + 1)),
    ],
)
def test_the_cost_of_a_read(name, offset, length, commands, ms):
    assert cost(name, lambda tag: tag.read(offset, length)) == (commands, pytest.approx(ms))


@pytest.mark.parametrize(
    "name, length, commands, ms",
    [
        ("ntag216", 4, 1, 2 + (8 + 1) * 0.085 + 0.09 + 4.1),
        ("st25ta64k", 16, 1, 2 + (24 + 5) * 0.085 + 0.09 + 5),
        ("st25ta64k", 48, 2, 4 + (56 + 4 + 4 + 5) * 0.085 + 2 * 0.09 + 15),
        ("desfire-8k", 32, 1, 2 + (40 + 5) * 0.085 + 0.09 + 5),
        ("st25dv64k", 16, 1, 2 + (22 + 3) * 0.302 + 1 + 20),
        ("m24lr64e", 4, 1, 2 + (10 + 3) * 0.302 + 1 + 5.75),
    ],
)
def test_the_cost_of_a_write(name, length, commands, ms):
    assert cost(name, lambda tag: tag.write(0, bytes(length))) == (commands, pytest.approx(ms))


@pytest.mark.parametrize("name", ["st25ta64k", "st25dv64k"])
def test_the_read_gap_is_where_a_second_command_starts_to_pay(name):
    gap = CHIPS[name].read_gap_bytes
    two_reads = 2 * cost(name, lambda tag: tag.read(0, 8))[1]
    assert cost(name, lambda tag: tag.read(0, 16 + gap - gap % 4))[1] < two_reads
    assert cost(name, lambda tag: tag.read(0, 16 + gap + 1))[1] > two_reads


@pytest.mark.parametrize(
    "name, names",
    [
        ("ntag216", "ACTIVATE, GET_VERSION"),
        ("st25ta64k", "ACTIVATE, RATS, SELECT, SELECT"),
        ("desfire-32k", "ACTIVATE, RATS, SELECT, SELECT, READ BINARY, SELECT"),
        ("slix2", "INVENTORY, SELECT"),
        ("st25dv64k", "INVENTORY, SELECT, SYSTEM INFO"),
        ("m24lr64e", "INVENTORY, SELECT, SYSTEM INFO"),
    ],
)
def test_connecting_sends_only_what_it_needs_and_the_trace_has_no_gaps(name, names):
    tag = touch(formatted(name), trace=(trace := []))
    assert ", ".join(step[2] for step in trace) == names
    assert (trace[0][0], trace[-1][1], len(trace)) == (0, tag.meter.elapsed_ms, tag.meter.commands)
    assert all(earlier[1] == later[0] for earlier, later in pairwise(trace))


def torn(name, tear, seed=0, pages=1, pull_after=0):
    firmware = formatted(name)
    tag = touch(firmware, pull_after=pull_after, tear=tear, seed=seed)
    with pytest.raises(TagLostError):
        tag.write(0, b"\x3c" * pages * tag.chip.page_bytes)
    with pytest.raises(TagLostError):
        tag.read(0, 4)
    assert tag.meter.writes == pull_after + 1
    return firmware


@pytest.mark.parametrize("name", CHIPS)
def test_each_outcome_of_a_cut(name):
    size = CHIPS[name].page_bytes
    old, new = b"\x0f" * size, b"\x3c" * size
    left = {tear: touch(torn(name, tear)).read(0, 2 * size) for tear in Tear}
    assert all(pages[size:] == old for pages in left.values())
    assert (left[Tear.OLD][:size], left[Tear.NEW][:size]) == (old, new)
    assert left[Tear.ERASED][:size] in (bytes(size), b"\xff" * size)
    assert left[Tear.MIXED][:size] not in (old, new, left[Tear.ERASED][:size])
    assert left[Tear.MIXED] == touch(torn(name, Tear.MIXED)).read(0, 2 * size)


@pytest.mark.parametrize("name", ["ntag213", "st25ta64k", "desfire-8k", "slix2"])
def test_weak_bits_waver_until_the_page_is_written_again(name):
    size = CHIPS[name].page_bytes
    firmware = load_state(torn(name, Tear.UNSTABLE).dump_state())
    twin = touch(load_state(firmware.dump_state()))
    tag = touch(firmware)
    readings = [tag.read(0, size) for _ in range(60)]
    assert len(set(readings)) > 1
    assert b"\x3c" * size in readings
    assert readings == [twin.read(0, size) for _ in range(60)]
    tag.write(0, b"\x55" * size)
    assert {tag.read(0, size) for _ in range(60)} == {b"\x55" * size}


@pytest.mark.parametrize("name", ["st25ta64k", "st25dv64k"])
def test_a_cut_in_a_long_write_leaves_earlier_pages_new_and_later_ones_old(name):
    size = CHIPS[name].page_bytes
    firmware = torn(name, Tear.ERASED, seed=2, pages=4)
    assert firmware.user_area()[: 4 * size] == b"\x3c" * 2 * size + b"\xff" * size + b"\x0f" * size
    assert list(firmware.wear[:4]) == [1, 1, 1, 0]


def test_the_cut_comes_after_the_given_number_of_writes():
    assert torn("ntag215", Tear.OLD, pages=5, pull_after=3).user_area()[:16] == b"\x3c" * 12 + b"\x0f" * 4


@pytest.mark.parametrize("name", ["ntag213", "ntag-i2c-2k", "st25ta64k", "desfire-32k"])
def test_stock_nfcpy_writes_and_reads_ndef_on_the_same_clock(name):
    firmware = new_tag(CHIPS[name])
    firmware.load_user_area(b"\x03\x00\xfe" if firmware.chip.tag_type == 2 else b"")
    records = [ndef.TextRecord("tagtrail " * 13)]
    tag, meter = touch_nfcpy(firmware)
    tag.ndef.records = records
    assert meter.elapsed_ms > 2 * meter.commands + firmware.chip.program_ms * sum(firmware.wear)
    assert touch_nfcpy(firmware)[0].ndef.records == records


def test_a_type_5_touch_does_not_load_nfcpy():
    program = (
        "import sys; from emulator.chips import new_tag; from emulator.field import touch;"
        "from tagformat.chips import CHIPS; touch(new_tag(CHIPS['slix2'])); print('nfc' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
