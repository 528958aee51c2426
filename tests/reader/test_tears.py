"""The power goes at every write of a tap, in every way, and again during the next tap."""

import copy
from functools import cache
from random import Random

import pytest

from emulator.field import Tear, touch
from reader import History, Status, UnusableTagError
from reader.contact import Contact
from reader.core.settings import Settings
from reader.links.tag import tag_left
from tagformat.framing import read_frame
from tagformat.head import Entry
from tests.support.world import EXACT, FAMILIES, World

HERE = 0


def counts(counters):
    return counters.head.visits, counters.head.entries(), counters.before


def read(world):
    """As a reader finds them, weak bits and all."""
    return counts(Contact(touch(world.tags[HERE]), world.venue.id).read_all())


def inserts(chip):
    world = World(chip)
    world.walk(1, 2, HERE)
    return world, world.walk(2, 5, 9)


def evictions(chip):
    world = World(chip, 400)
    counters = world.counters(HERE)
    head = counters.head
    head.visits = 40
    for index in range(head.shape.buckets):
        head.set_bucket(
            index, [Entry(index + head.shape.buckets * way, 1) for way in range(1, head.shape.ways + 1)]
        )
    world.load(HERE, counters)
    for _ in range(3):
        world.walk(HERE, 300, 301)
    history = world.walk(300, 301)
    after = world.fork(HERE)
    after.tap(HERE, copy.deepcopy(history))
    assert set(world.counters(HERE).before) - set(after.counters(HERE).before)
    return world, history


def growing_varints(chip):
    """F_r takes a second byte, and N_ir in the ledger grows from one digit to two and from two to three."""
    world = World(chip, 12, EXACT._replace(url="https://a.example/{item}" if chip != "ntag213" else ""))
    counters = world.counters(HERE)
    counters.head.visits = 127
    for item, count in {1: 6, 2: 62, 3: 6, 7: 100, 10: 3}.items():
        counters.segments[item % len(counters.segments)].counts[item] = count
    world.load(HERE, counters)
    return world, world.walk(1, 2, 3)


def ageing(chip):
    world = World(chip, settings=Settings(half_life=4))
    for _ in range(3):
        world.walk(1, 2, 3, HERE)
    return world, world.walk(3, 4)


@cache
def prepared(case, chip):
    """The world and the visitor before the tap, the world after it, and how many writes it took."""
    world, history = case(chip)
    after = world.fork(HERE)
    return world, history, after, after.tap(HERE, copy.deepcopy(history)).writes


def cut_taps(case, chip, tear):
    world, history, _, writes = prepared(case, chip)
    for point in range(writes):
        torn, visitor = world.fork(HERE), copy.deepcopy(history)
        tap = torn.tap(HERE, visitor, pull_after=point, tear=tear, seed=point + len(chip))
        assert tap.pulled_away and len(tap.recommendations) == 3
        yield torn, visitor, tap


every_cut = pytest.mark.parametrize(
    ("case", "chip", "tear"),
    [
        (c, chip, tear)
        for c in (inserts, evictions, growing_varints, ageing)
        for chip in FAMILIES
        for tear in Tear
    ],
)


@every_cut
def test_a_cut_leaves_before_or_after_and_a_retry_counts_once(case, chip, tear):
    world, _, after, _ = prepared(case, chip)
    link = read_frame(world.venue.chip.tag_type, world.tags[HERE].user_area())
    for torn, visitor, cut in cut_taps(case, chip, tear):
        assert read(torn) in ([read(after)] if cut.counted else [read(world), read(after)])
        assert read_frame(world.venue.chip.tag_type, torn.tags[HERE].user_area()) == link
        retry = torn.tap(HERE, visitor)
        assert cut.counted + retry.counted == 1 or cut.status == retry.status == Status.UNSURE
        assert torn.tags[HERE].user_area() == after.tags[HERE].user_area()
        assert not torn.tap(HERE, visitor).counted


@every_cut
def test_a_second_cut_during_the_retry(case, chip, tear):
    world, _, after, _ = prepared(case, chip)
    states, chance = [read(world), read(after)], Random(0)
    for torn, visitor, _ in cut_taps(case, chip, tear):
        for point in range(torn.fork(HERE).tap(HERE, copy.deepcopy(visitor)).writes):
            twice, again = torn.fork(HERE), copy.deepcopy(visitor)
            twice.tap(
                HERE, again, pull_after=point, tear=chance.choice(list(Tear)), seed=chance.randrange(99)
            )
            assert read(twice) in states
            twice.tap(HERE, again)
            assert twice.tags[HERE].user_area() == after.tags[HERE].user_area()


@every_cut
def test_another_visitor_between_a_cut_and_its_retry(case, chip, tear):
    visits = prepared(case, chip)[0].counters(HERE).head.visits
    for torn, visitor, _ in cut_taps(case, chip, tear):
        assert torn.tap(HERE, History()).counted
        assert torn.is_at_rest(HERE)
        torn.tap(HERE, visitor)
        torn.tap(HERE, visitor)
        assert torn.counters(HERE).head.visits - visits in (1, 2)
        assert torn.is_at_rest(HERE)


@pytest.mark.parametrize("chip", FAMILIES)
@pytest.mark.parametrize("settings", [None, EXACT], ids=["default", "exact"])
def test_a_long_run_of_cuts_by_many_visitors(chip, settings):
    world, chance = World(chip, 12, settings), Random(chip)
    visitors = [world.walk(*chance.sample(range(1, 12), 3)) for _ in range(120)]
    counted = set()
    for turn in range(360):
        who = min(119, turn // 3 + chance.randrange(3))
        cut = {"pull_after": chance.randrange(14), "tear": chance.choice(list(Tear)), "seed": turn}
        if world.tap(HERE, visitors[who], **cut).counted:
            assert who not in counted
            counted.add(who)
        assert len(counted) <= read(world)[0] <= min(120, turn // 3 + 3)
    world.walk(HERE)
    assert world.is_at_rest(HERE)


def test_a_visitor_cut_early_is_counted_even_after_others():
    world, history = inserts("ntag216")
    world.tap(HERE, history, pull_after=1)
    world.walk(HERE)
    assert world.tap(HERE, history).counted
    assert world.counters(HERE).head.visits == 3


def test_a_weak_page_that_goes_unnoticed_is_healed_by_later_taps():
    for torn, _, _ in cut_taps(inserts, "ntag216", Tear.UNSTABLE):
        for _ in range(100):
            torn.walk(HERE)
        tag = touch(torn.tags[HERE])
        assert {tag.read(0, 888) for _ in range(30)} == {torn.tags[HERE].user_area()}


def test_a_count_is_kept_when_the_only_copy_that_has_it_reads_wrong_once(monkeypatch):
    world, history, _, writes = prepared(inserts, "ntag216")
    world = world.fork(HERE)
    assert world.tap(HERE, copy.deepcopy(history), pull_after=writes // 2, tear=Tear.OLD).counted
    tag = touch(world.tags[HERE])
    first, steady_read, noise = Contact(tag, world.venue.id).layout.heads[0], tag.read, iter([0, 1])

    def weak_read(offset, length):
        data = steady_read(offset, length)
        return data[:-1] + bytes([data[-1] ^ next(noise, 0)]) if offset == first else data

    monkeypatch.setattr(tag, "read", weak_read)
    assert world.reader.tap(tag, History()).counted and next(noise, None) is None
    assert world.counters(HERE).head.visits == 3 and world.is_at_rest(HERE)


@pytest.mark.parametrize("side", [0, 1])
def test_a_page_that_rots_in_one_copy_is_mended_from_the_other(side):
    world, _ = inserts("ntag216")
    layout = Contact(touch(world.tags[HERE]), world.venue.id).layout
    world.tags[HERE].memory[layout.heads[side] + 200] ^= 0x10
    for _ in range(16):
        world.walk(HERE)
    assert world.is_at_rest(HERE)
    assert world.counters(HERE).head.visits == 17


def test_writes_that_are_acknowledged_and_lost_are_noticed():
    world, history = inserts("ntag216")
    world.tags[HERE].ignores_writes = True
    tap = world.tap(HERE, history)
    assert not tap.counted and "worn out" in tap.note and tap.recommendations


def test_both_copies_damaged_is_reported_and_left_alone():
    world, history = inserts("ntag216")
    for offset in Contact(touch(world.tags[HERE]), world.venue.id).layout.heads:
        world.tags[HERE].memory[offset + 20] ^= 1
    before = world.tags[HERE].user_area()
    with pytest.raises(UnusableTagError, match="damaged"):
        world.tap(HERE, history)
    assert world.tags[HERE].user_area() == before


@pytest.mark.parametrize("tear", list(Tear))
@pytest.mark.parametrize("earlier", [(), (1, 2)])
def test_two_visitors_with_the_same_stops_never_claim_more_than_the_tag_holds(tear, earlier):
    start = World()
    twins = start.walk(*earlier), start.walk(*earlier)
    writes = start.fork(HERE).tap(HERE, copy.deepcopy(twins[0])).writes
    for first_cut in range(writes):
        for second_cut in [*range(writes), None]:
            world, (one, other) = start.fork(HERE), copy.deepcopy(twins)
            world.tap(HERE, one, pull_after=first_cut, tear=tear)
            world.tap(HERE, other, pull_after=second_cut, tear=tear)
            taps = [world.tap(HERE, visitor) for visitor in (one, other, one, other)]
            statuses = [tap.status for tap in taps]
            assert statuses[:2] == statuses[2:] and Status.NOT_COUNTED not in statuses
            assert statuses[:2].count(Status.COUNTED) <= world.counters(HERE).head.visits <= 2
            assert all("may not have been counted" in tap.note for tap in taps if tap.status is Status.UNSURE)


def test_a_cut_in_the_deciding_write_is_counted_when_another_seal_shows_that_it_failed():
    world, history = World(), History()
    assert world.tap(HERE, history, pull_after=0, tear=Tear.OLD).status is Status.UNSURE
    world.walk(1, HERE)
    assert world.tap(HERE, history).counted and world.counters(HERE).head.visits == 2


def test_a_cut_after_the_tag_acknowledged_is_known_to_have_counted(monkeypatch):
    world, history = World(), History()
    tag = touch(world.tags[HERE])
    read = tag.read

    def read_until_written(offset, length):
        if tag.meter.writes:
            raise tag_left()
        return read(offset, length)

    monkeypatch.setattr(tag, "read", read_until_written)
    assert world.reader.tap(tag, history).status is Status.UNSURE
    world.walk(HERE)
    assert world.tap(HERE, history).counted and world.counters(HERE).head.visits == 2
