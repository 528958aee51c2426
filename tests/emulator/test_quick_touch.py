from dataclasses import replace

import pytest

from emulator import demo_venue
from emulator.field import Tear, touch
from emulator.quick_touch import QuickTouches
from emulator.store import Tags
from reader import History, Reader, UnusableTagError, Venue
from reader.core.settings import Settings
from tagformat.chips import CHIPS


def lock_a_page(tags):
    tag = touch(tags[1])
    tag.unlock(tags.venue.tag_secrets(tag.uid)[0])
    assert tags[1].receive(bytes((0xA2, tag.chip.lock_page, 0x02, 0, 0, 0))) == b"\x0a"


def leave_a_page_weak(tags):
    Reader(tags.venue).tap(touch(tags[1], pull_after=0, tear=Tear.UNSTABLE), History(seed=1))


def wear_out(tags):
    tags[1].wear[:] = type(tags[1].wear)("I", [tags[1].chip.endurance - 3] * len(tags[1].wear))


def stop_keeping_writes(tags):
    tags[1].ignores_writes = True


def change_the_passwords(tags):
    tags.update({number: tags[number] for number in range(8)})
    tags.venue = replace(tags.venue, generations=(7,))


@pytest.mark.parametrize(
    ("chip", "settings", "trouble"),
    [
        *((chip, Settings(), None) for chip in ("ntag213", "ntag215", "ntag216", "slix2")),
        ("ntag216", Settings(half_life=None), None),
        ("ntag216", Settings(open=True), None),
        *(
            ("ntag216", Settings(), trouble)
            for trouble in (
                lock_a_page,
                leave_a_page_weak,
                wear_out,
                stop_keeping_writes,
                change_the_passwords,
            )
        ),
    ],
)
def test_taps_and_tags_are_the_same_as_by_commands(chip, settings, trouble):
    venue, results = Venue.create(demo_venue.items(), CHIPS[chip], settings), []
    for touching in (touch, QuickTouches()):
        tags, taps = Tags(venue), []
        if trouble:
            trouble(tags)
        reader = Reader(tags.venue)
        for seed, stops in enumerate(demo_venue.visits(20, 1)):
            history = History(seed=seed)
            for number in (*stops[:4], 1, stops[0]):
                try:
                    taps.append(reader.tap(touching(tags[number]), history))
                except UnusableTagError as error:
                    taps.append(error.state)
        results.append((taps, {number: tag.dump_state() for number, tag in tags.items()}))
    assert results[0] == results[1]
