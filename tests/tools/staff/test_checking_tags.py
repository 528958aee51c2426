"""What a backup round finds out about tags that read well, and the phones that it counts."""

import itertools
from random import Random

import pytest

from emulator.chips import load_state, new_tag
from emulator.field import Tear, touch
from emulator.ordinary_phone import read_as_phone
from reader import Venue
from reader.storage.counts import encode_counts
from reader.storage.place import Place
from tagformat.chips import CHIPS
from tagformat.head import Entry
from tagformat.image import encode_image, find_layout
from tests.support.cli import run
from tests.support.staff import Known, back_up, counters, counts, equipped, flash, restore, serve, walk
from tools.history.facts import OldReading
from tools.history.opening import recording
from tools.staff.backing_up import CheckJob


def listed(backup):
    return Known(backup).listed


def rewrite(folder, tag, change):
    change((found := counters(tag)).head)
    frame, _ = Venue.load(folder).blank_tag(found.label.item)
    tag.load_user_area(encode_image(tag.chip, frame, found))


@pytest.mark.parametrize("chip", ["ntag216", "st25ta64k", "desfire-8k", "slix2"])
def test_the_test_write_changes_nothing_and_a_cut_in_it_loses_nothing(chip, tmp_path):
    first, tag = equipped(folder := tmp_path / "v", chip, 2)
    state, at_rest = tag.dump_state(), tag.user_area()
    assert not listed(back_up(folder, first, tag)) and tag.user_area() == at_rest
    for cut, tear in itertools.product(range(4), Tear):
        tag = load_state(state)
        serve(folder, CheckJob, touch(tag, pull_after=cut, tear=tear, seed=cut))
        assert walk(folder, [first, tag]) == [True, True] and counts(tag) == (1, 3, {0: 3})


def test_locked_worn_copied_and_open_tags_are_listed(tmp_path):
    locked, worn, copied, opened, sound = tags = equipped(folder := tmp_path / "v", count=5)
    back_up(folder, *tags)
    (contact := touch(locked)).unlock(Venue.load(folder).tag_secrets(locked.uid)[0])
    contact._write_page(locked.chip.lock_page, b"\xff\xff\x00\x00")
    worn.ignores_writes = True
    (copy := new_tag(copied.chip, copied.uid_bytes)).load_user_area(copied.user_area())
    rewrite(folder, copy, lambda head: setattr(head, "visits", 150))
    flash(folder, opened, open=True)
    backup = back_up(folder, locked, worn, copy, opened, sound)
    assert listed(backup) == {"locked": [0], "worn": [1], "unproven": [2]}
    assert Known(backup).visits[2] == 2
    assert "may be a copy" in flash(folder, copy)[0].note and not copy.writes
    restore(folder, backup, copy, force=True)
    assert counts(copy)[1] == 2 and touch(copy).is_protected()


def test_a_tag_whose_most_used_page_has_worn_out_is_listed_and_still_reads(tmp_path):
    [tag] = equipped(folder := tmp_path / "v", count=1)
    tag.wear[find_layout(tag.chip, tag.user_area()).heads[0] // 4] = tag.chip.endurance
    assert listed(back_up(folder, tag)) == {"worn": [0]} and counts(tag)[1] == 2


def test_a_tag_that_gains_nothing_among_busy_ones_is_silent_until_it_counts_again(tmp_path):
    tags = equipped(folder := tmp_path / "v", visitors=3)
    back_up(folder, *tags)
    walk(folder, tags[:2])
    assert not listed(back_up(folder, *tags))
    for _ in range(15):
        walk(folder, tags[:2])
    for _ in range(2):
        assert listed(back_up(folder, *tags)) == {"silent": [2]}
    walk(folder, tags)
    assert not listed(back_up(folder, *tags))


@pytest.mark.parametrize("from_before", [False, True])
def test_planted_figures_are_listed_and_mended_and_visits_kept(from_before, tmp_path):
    *busy, quiet = tags = equipped(folder := tmp_path / "v", count=5, visitors=0)
    chance = Random(3)
    for visitor in range(60):
        walk(folder, chance.sample(busy, 3) + [quiet] * (visitor % 20 == 0))
    before = back_up(folder, *tags)
    assert not listed(before)
    planted = Entry(4, after=30, next_parts=31, ratio_code=50)
    for tag in busy[:2]:
        rewrite(folder, tag, lambda head: head.set_bucket(4 % head.shape.buckets, [planted]))
    walk(folder, busy)
    after, visits = back_up(folder, *tags), list(map(counts, tags))
    assert listed(after) == {"inflated": [0, 1]}
    restore(folder, before if from_before else after, *tags)
    assert list(map(counts, tags)) == visits
    assert all((counters(tag).head.get(4) or Entry(4)).after <= 3 for tag in busy)
    assert not listed(back_up(folder, *tags))


def test_impossible_visits_are_listed_and_rolling_them_back_loses_nothing(tmp_path):
    [tag] = equipped(folder := tmp_path / "v", count=1)
    good = back_up(folder, tag)
    rewrite(folder, tag, lambda head: setattr(head, "visits", 40_000))
    for _ in range(2):
        assert listed(back_up(folder, tag)) == {"inflated": [0]} and Known(folder).visits == {0: 2}
    restore(folder, good, tag, force=True)
    backup = back_up(folder, tag)
    assert not listed(backup) and Known(backup).visits[0] == 2


def test_phones_are_counted_apart_from_readers_staff_and_restored_visits(tmp_path):
    [tag] = equipped(folder := tmp_path / "v", count=1, visitors=4)
    assert Known(back_up(folder, tag)).phones(0) == (0, 0)
    for _ in range(7):
        read_as_phone(tag)
    flash(folder, tag, item=0)
    walk(folder, [tag])
    assert [Known(back_up(folder, tag)).phones(0) for _ in range(2)] == [(7, 7), (7, 7)]
    restore(folder, back_up(folder, tag), new := new_tag(tag.chip, serial=9), item=0)
    read_as_phone(new)
    walk(folder, [new])
    backup = back_up(folder, new)
    assert (Known(backup).phones(0), Known(backup).visits[0]) == ((7, 8), 6), (
        "the last visit may hide a failed tap"
    )


def test_a_chip_with_no_touch_counter_gives_no_estimate(tmp_path):
    tags = equipped(folder := tmp_path / "v", CHIPS["st25dv64k"].name, 1)
    assert Known(back_up(folder, *tags)).phones(0) is None


def test_an_old_backup_does_not_undo_the_ways_that_visitors_have_taken_since(tmp_path):
    tags = equipped(folder := tmp_path / "v", visitors=0)
    for _ in range(30):
        walk(folder, tags[:2])
        walk(folder, tags[2:])
    old = back_up(folder, *tags)
    for _ in range(40):
        walk(folder, [tags[0], tags[2]])
        walk(folder, [tags[2], tags[0]])
    areas = [tag.user_area() for tag in tags]
    restore(folder, old, *tags)
    assert [tag.user_area() for tag in tags] == areas


def test_inspecting_a_tag_does_not_pass_for_a_phone(tmp_path, pn532):
    [tag] = equipped(folder := tmp_path / "v", count=1, visitors=0)
    read_as_phone(tag)
    pn532.place(tag)
    run("inspect", folder, "--reader", pn532.path)
    pn532.remove()
    assert Known(back_up(folder, tag)).phones(0) == (1, 1)


def test_a_tag_that_never_sampled_stays_as_worn_as_it_was_found(tmp_path):
    [tag] = equipped(folder := tmp_path / "v", count=1)
    rewrite(folder, tag, lambda head: setattr(head, "visits", 85_000))
    with recording(Place(folder), Venue.load(folder)) as store:
        held = store.keep(encode_counts(tag.chip, counters(tag)))
        store.add(OldReading(0, tag.uid, tag.chip.name, 85_000, held, inherited=0, wear=0.85))
    for _ in range(2):
        assert Known(back_up(folder, tag)).lives[0].wear == pytest.approx(0.85)
