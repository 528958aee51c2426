"""Visitors and staff take turns at one tag, and any of them may be cut short."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from emulator.field import Tear, touch
from reader import UnusableTagError
from reader.core.settings import Settings
from reader.storage.place import Place
from tagformat.chips import CHIPS
from tests.support.world import World
from tools.history.store import store_in_memory
from tools.staff.assigning import AssigningOptions
from tools.staff.flashing import Flash
from tools.staff.restore_job import Restore
from tools.staff.venue_tags import RealTags

HERE, VISITORS = 0, 5
LINKS = ("", "https://a.example/{item}")


def play_day(chip, half_life, seed):
    """Each visitor comes from an item of their own, so the tag's counts tell who was counted."""
    chance = Random(f"{chip} {half_life} {seed}")
    world = World(chip, VISITORS + 1, Settings(window=None, half_life=half_life, open=True))
    histories = {who: world.walk(who) for who in range(1, VISITORS + 1)}
    tag, told = world.tags[HERE], []

    def cut(writes):
        after = chance.randrange(writes)
        return {"pull_after": after, "tear": chance.choice(list(Tear)), "seed": chance.randrange(999)}

    def staff(restoring, **cut):
        real = RealTags(Place(Path()), world.venue, store)
        job = Restore(real, AssigningOptions()) if restoring else Flash(real, AssigningOptions(item=HERE))
        return real.serve(job, touch(tag, **cut))

    with store_in_memory() as store:
        flashing = False
        staff(False)
        for _ in range(25):
            if chance.random() < 0.2:
                world.use(
                    replace(world.venue, settings=world.venue.settings._replace(url=chance.choice(LINKS)))
                )
                outcome = staff(chance.random() < 0.5, **cut(30))
                assert outcome.outcome != "refused", outcome.note
                flashing = outcome.outcome == "cut"
                continue
            who = chance.randint(1, VISITORS)
            is_return = tag.uid in histories[who].finished
            try:
                tap = world.tap(HERE, histories[who], **cut(4 if tag.chip.tag_type == 4 else 10))
            except UnusableTagError:
                assert flashing
                continue
            told += [who] * tap.counted
            if not tap.pulled_away and not flashing and not is_return:
                assert world.is_at_rest(HERE)
        assert staff(False).outcome in ("flashed", "unchanged")
    told += [who for who, history in histories.items() if world.tap(HERE, history).counted]
    counters = world.counters(HERE)
    assert world.is_at_rest(HERE) and len(told) == len(set(told))
    assert set(counters.before.values()) == {1} and counters.head.visits == len(counters.before)
    assert set(told) <= set(counters.before)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("half_life", [200, None])
def test_nobody_is_lost_or_counted_twice(chip, half_life):
    for seed in range(3):
        play_day(chip, half_life, seed)


def test_a_day_with_a_reflash_over_a_weak_page():
    play_day("desfire-32k", None, 69)


@pytest.mark.parametrize("day", [("st25ta64k", 200, 36), ("m24lr64e", None, 57), ("ntag215", 200, 156)])
def test_a_weak_page_from_an_earlier_cut_does_not_undo_a_later_tap(day):
    play_day(*day)
