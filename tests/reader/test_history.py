import os
import time

import pytest

from reader import HistoryFile, Status, TagtrailError
from reader.storage.visit_files import drop_ended_visits
from tests.support.world import World


def idle_for(history, seconds):
    os.utime(history.path, (0, time.time() - seconds))


def test_a_saved_visit_comes_back_whole(tmp_path):
    world, history = World(), HistoryFile(tmp_path, "me")
    world.tap(1, history)
    world.tap(2, history, pull_after=0)
    again = HistoryFile(tmp_path, "me")
    assert again.encode() == history.encode()
    assert [again.status(item) for item in again.items] == [Status.COUNTED, Status.NOT_COUNTED]


def test_every_flipped_bit_is_reported(tmp_path):
    history = HistoryFile(tmp_path, "me")
    World("ntag213").tap(1, history)
    data = history.encode()
    for bit in range(8 * len(data)):
        with pytest.raises(TagtrailError, match=r"damaged|newer"):
            history.restore((int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)))


def test_each_visit_ends_after_its_own_pause(tmp_path):
    world = World()
    short, usual, long = (HistoryFile(tmp_path, str(idle), idle) for idle in (60, 3 * 3600, 86_400))
    for history in (short, usual, long):
        world.tap(1, history)
        idle_for(history, 120)
    assert sorted(drop_ended_visits(tmp_path)) == sorted([usual.path, long.path])
    for history in (usual, long):
        idle_for(history, 4 * 3600)
    assert drop_ended_visits(tmp_path) == list((tmp_path / "visits").iterdir()) == [long.path]
    assert HistoryFile(tmp_path, "86400", 3600).items == []
