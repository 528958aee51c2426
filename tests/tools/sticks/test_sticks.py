"""A stick between a master and its devices, with folders for sticks."""

import errno
import hashlib
import hmac
import json
import os
import shutil
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from reader import Venue
from reader.core.catalogue import Catalogue
from tests.support.staff import Known, items, make_venue
from tools.history.merging import merge_snapshots
from tools.staff.packs import join, make_pack
from tools.sticks import names, receiving, sending
from tools.sticks.layout import Stick
from tools.sticks.ports import MountFolder
from tools.sticks.receiving import Receiver, StickOutcome
from tools.sticks.sending import erase_pack, latest_reports, put_pack, take_snapshots
from tools.sticks.signature import Signature
from tools.sticks.watching import StickWatcher


class Museum:
    """A master, and a device that has had one stick."""

    def __init__(self, home):
        self.home, self.master, self.folder = home, home / "master", home / "pi" / "venue"
        make_venue(self.master)
        self.device = Receiver(self.folder)
        self.first = self.stick("first")
        assert self.device.receive(self.first).outcome is StickOutcome.DONE

    def stick(self, name, master=None):
        (root := self.home / "sticks" / name).mkdir(parents=True, exist_ok=True)
        put_pack(master or self.master, stick := Stick(root))
        return stick

    def add_item(self):
        venue = Venue.load(self.master)
        replace(venue, catalogue=Catalogue(items(len(venue.catalogue) + 1))).save(self.master)

    @property
    def items_on_device(self):
        return len(Venue.load(self.folder).catalogue)

    def refuses(self, stick):
        """The outcome of a stick that must get and change nothing."""
        before = contents(self.home)
        outcome = self.device.receive(stick).outcome
        assert contents(self.home) == before
        return outcome


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def museum(tmp_path):
    return Museum(tmp_path)


def change_signature(stick, **changes):
    signature = msgspec.json.decode(stick.signature.read_bytes(), type=Signature)
    stick.signature.write_bytes(msgspec.json.encode(msgspec.structs.replace(signature, **changes)))


def test_a_newer_pack_updates_the_device_and_earns_one_snapshot(museum):
    museum.add_item()
    stick = museum.stick("second")
    shutil.copytree(stick.root, copy := museum.home / "copy")
    assert museum.device.receive(stick).outcome is StickOutcome.DONE
    assert museum.items_on_device == 4
    assert museum.refuses(stick) is museum.refuses(Stick(copy)) is StickOutcome.HAD_IT
    assert take_snapshots(museum.master, stick).devices == [museum.device.name]
    assert stick.snapshots() == []


def test_no_stick_but_the_masters_gets_or_changes_anything(museum, tmp_path):
    (holiday := tmp_path / "holiday").mkdir()
    (holiday / "beach.jpg").write_bytes(b"sand")
    assert museum.refuses(Stick(holiday)) is StickOutcome.NOT_OURS
    make_venue(tmp_path / "other")
    assert museum.refuses(museum.stick("other", tmp_path / "other")) is StickOutcome.NOT_OURS

    stick = museum.stick("stolen keys")
    tap_key = Venue.load(museum.folder).tap_keys[0]
    signed = Signature.of(stick.pack, tap_key, datetime.now(UTC), after=0)
    stick.signature.write_bytes(msgspec.json.encode(signed))
    assert museum.refuses(stick) is StickOutcome.NOT_OURS
    change_signature(stick, public_key=sending.public_key(Venue.load(museum.master).key))
    assert museum.refuses(stick) is StickOutcome.NOT_OURS


@pytest.mark.parametrize(
    "change",
    [{"order": 2**62}, {"made": datetime(2099, 1, 1, tzinfo=UTC)}, {"size": 1}, {"sha256": "0" * 64}],
)
def test_the_signature_covers_every_field(museum, change):
    change_signature(stick := museum.stick("second"), **change)
    assert museum.refuses(stick) is StickOutcome.NOT_OURS


@pytest.mark.parametrize("data", [b"", b"[]", b"\xff\xfe", b'{"version": 1}', b"[" * 100_000], ids=len)
def test_a_signature_that_is_nonsense_is_refused(museum, data):
    (stick := museum.stick("second")).signature.write_bytes(data)
    assert museum.refuses(stick) is StickOutcome.NOT_OURS


def test_a_stick_of_a_later_format_is_called_so(museum):
    change_signature(stick := museum.stick("second"), version=2)
    assert museum.refuses(stick) is StickOutcome.NEWER_FORMAT


def test_a_pack_that_was_changed_cut_short_or_erased_is_refused(museum):
    stick = museum.stick("second")
    whole = stick.pack.read_bytes()
    for data in (whole[:-1], whole[:-1] + b"\x01", whole + b"\0"):
        stick.pack.write_bytes(data)
        assert museum.refuses(stick) is StickOutcome.DAMAGED
    os.link(stick.pack, left_on_the_disk := museum.home / "sectors")
    erase_pack(stick)
    assert not stick.pack.exists() and not any(left_on_the_disk.read_bytes())
    assert museum.refuses(stick) is StickOutcome.DAMAGED


def test_an_older_stick_changes_nothing_and_gets_no_snapshot(museum):
    older = museum.stick("older")
    museum.add_item()
    museum.device.receive(museum.stick("newer"))
    before = contents(museum.folder)
    assert museum.device.receive(older).outcome is StickOutcome.OLDER
    assert (contents(museum.folder), older.snapshots()) == (before, [])


def test_a_laptop_whose_clock_was_years_ahead_locks_no_device(museum, monkeypatch):
    class Ahead(datetime):
        now = staticmethod(lambda zone: datetime.now(zone) + timedelta(days=3000))

    with monkeypatch.context() as patch:
        patch.setattr(sending, "datetime", Ahead)
        assert museum.device.receive(museum.stick("usual")).outcome is StickOutcome.DONE
    assert museum.device.receive(museum.stick("usual")).outcome is StickOutcome.DONE
    # Another stick knows nothing of that pack, until a device has refused it once.
    assert museum.device.receive(museum.stick("spare")).outcome is StickOutcome.OLDER
    assert museum.device.receive(museum.stick("spare")).outcome is StickOutcome.DONE


def test_a_master_that_was_made_again_from_the_key_is_trusted_after_a_change_of_passwords(museum, tmp_path):
    (recovered := tmp_path / "recovered").mkdir()
    Venue.load(museum.master).with_generation(1).save(recovered)
    assert museum.device.receive(museum.stick("second", recovered)).outcome is StickOutcome.DONE
    assert Venue.load(museum.folder).generations == (1, 0)
    assert museum.refuses(museum.stick("from the old laptop")) is StickOutcome.PACK_REFUSED


def test_neither_a_stick_nor_its_device_learns_where_the_master_is(museum):
    files = [
        path for top in (museum.first.folder, museum.folder) for path in top.rglob("*") if path.is_file()
    ]
    assert museum.first.pack in files
    assert not [path for path in files if bytes(museum.master) in path.read_bytes()]


def test_a_device_that_was_joined_by_hand_waits_for_a_stick_of_its_own_venue(museum, tmp_path):
    make_pack(museum.master, tmp_path / "pack")
    join(folder := tmp_path / "old", tmp_path / "pack")
    make_venue(tmp_path / "other")
    device = Receiver(folder)
    assert device.receive(museum.stick("other", tmp_path / "other")).outcome is StickOutcome.PACK_REFUSED
    assert device.name is None
    assert device.receive(museum.first).outcome is StickOutcome.DONE


def test_copies_of_one_card_get_names_of_their_own(museum, tmp_path, monkeypatch):
    monkeypatch.setattr(names, "_SERIAL_NUMBERS", [card := tmp_path / "cid"])
    fresh = Receiver(tmp_path / "fresh")
    fresh.receive(museum.first)
    found = {museum.device.name, fresh.name}
    card.write_text("the number of another card")
    assert len(found | {museum.device.name}) == 3
    assert len(museum.first.snapshots()) == 2


def test_a_stick_from_a_drawer_does_not_pass_for_a_devices_latest_report(museum, monkeypatch):
    class Later(datetime):
        now = staticmethod(lambda zone: datetime.now(zone) + timedelta(hours=1))

    monkeypatch.setattr(sending, "datetime", Later)
    museum.device.receive(second := museum.stick("second"))
    take_snapshots(museum.master, second)
    [report] = latest_reports(museum.master, Venue.load(museum.master))
    assert take_snapshots(museum.master, museum.first).devices == [museum.device.name]
    assert latest_reports(museum.master, Venue.load(museum.master)) == [report]


def test_a_snapshot_that_cannot_be_used_stays_and_holds_up_no_other(museum):
    stick = museum.first
    (bad := stick.folder / "AAA-000.20270101T000000Z.snapshot").write_text("Dear")
    (stick.folder / f"._{bad.name}").write_text("What a Mac adds")
    put_pack(museum.master, stick)
    taken = take_snapshots(museum.master, stick)
    assert (taken.devices, stick.snapshots()) == ([museum.device.name], [bad])
    assert [bad.name in message for message in taken.refused] == [True]


@contextmanager
def failing(monkeypatch, error, is_due):
    """Each call that moves a file into place or waits for the disk asks `is_due`, with its arguments."""

    def guarded(real):
        def call(*arguments, **options):
            if is_due(*arguments):
                raise error
            return real(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "fsync"):
            patch.setattr(os, name, guarded(getattr(os, name)))
        yield


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("is_first", [True, False])
def test_after_a_power_cut_at_any_step_the_device_works_and_the_same_stick_finishes(
    museum, tmp_path, monkeypatch, is_first
):
    museum.add_item()
    stick, cuts_told = museum.stick("second"), 0
    for steps in range(100):
        home, left = tmp_path / f"cut-{steps}", iter(range(steps))
        home.mkdir() if is_first else shutil.copytree(museum.folder.parent, home)
        for path in stick.snapshots():
            path.unlink()
        device = Receiver(home / "venue")
        try:
            with failing(monkeypatch, PowerCut, lambda *_, left=left: next(left, None) is None):
                device.receive(stick)
            break
        except PowerCut:
            device = Receiver(home / "venue")
        cuts_told += device.was_cut_off
        assert (is_first and not device.name) or len(Venue.load(home / "venue").catalogue) in (3, 4)
        assert device.receive(stick).outcome in (StickOutcome.DONE, StickOutcome.HAD_IT)
        assert (len(Venue.load(home / "venue").catalogue), len(stick.snapshots())) == (4, 1)
    assert steps - 4 <= cuts_told < steps < 99
    assert not Receiver(home / "venue").was_cut_off


@pytest.fixture
def screen(museum, monkeypatch):
    """Gives what the screen says after one look at the ports, where the stick `second` is."""
    monkeypatch.setattr("tools.sticks.watching._LOOK_EVERY_S", 0)
    shutil.rmtree(museum.first.root)
    museum.add_item()
    museum.stick("second")
    notes = []
    watcher = StickWatcher(MountFolder(museum.home / "sticks"), museum.device, notes.append)

    def look():
        watcher.look()
        return notes[-1] and " ".join([notes[-1].title, *notes[-1].lines])

    return look


@pytest.mark.parametrize("fault, words", [(errno.ENOSPC, "is full"), (errno.EROFS, "read-only")])
def test_a_stick_that_takes_no_snapshot_still_updates_and_can_try_again(
    museum, screen, monkeypatch, fault, words
):
    root, pocket = museum.home / "sticks/second", museum.home / "pocket"
    with failing(monkeypatch, OSError(fault, "no"), lambda path, *_: str(root) in str(path)):
        assert words in screen() and "has the new pack, but its counts are not" in screen()
    assert (museum.items_on_device, Stick(root).snapshots()) == (4, [])
    root.rename(pocket)
    assert screen() is None
    pocket.rename(root)
    assert "its counts are on the stick" in screen()


@pytest.mark.parametrize("step, items_after", [("_chunks", 3), ("export_snapshot", 4)])
def test_a_stick_that_is_pulled_out_early_is_asked_for_again(museum, screen, monkeypatch, step, items_after):
    root, pocket, real = museum.home / "sticks/second", museum.home / "pocket", getattr(receiving, step)
    with monkeypatch.context() as patch:
        patch.setattr(receiving, step, lambda *given, **named: root.rename(pocket) and real(*given, **named))
        assert "came out too soon" in screen() and "came out too soon" in screen()
    assert museum.items_on_device == items_after
    pocket.rename(root)
    assert "its counts are on the stick" in screen()


def test_a_device_whose_own_disk_is_full_says_so(museum, screen, monkeypatch):
    with failing(
        monkeypatch, OSError(errno.ENOSPC, "No space left"), lambda path, *_: "venue.json" in str(path)
    ):
        assert "No space left" in screen() and "is not updated" in screen()
    assert museum.items_on_device == 3
    assert [path.name for path in Path(museum.folder.parent).iterdir()] == ["venue"]


def test_a_device_that_release_0_2_0_joined_brings_its_counts_on_its_first_stick(tmp_path):
    released = shutil.copytree(Path(__file__).parents[2] / "released/0.2.0/museum", tmp_path / "museum")
    by_hand = shutil.copytree(released / "venue", tmp_path / "by hand")
    put_pack(released / "venue", stick := Stick(tmp_path))
    assert Receiver(released / "device").receive(stick).outcome is StickOutcome.DONE
    assert take_snapshots(released / "venue", stick, confirm_date=True).has_news
    merge_snapshots(by_hand, [released / "unmerged.snapshot"], confirm_date=True)
    assert Known(released / "venue").visits == Known(by_hand).visits


def test_a_signature_is_made_as_the_manual_says(museum):
    """Devices keep the public key for good, so neither it nor what is signed may change."""
    found = json.loads(museum.first.signature.read_bytes())
    seed = hmac.digest(Venue.load(museum.master).key, b"tagtrail stick signature", "sha256")
    pack, made = museum.first.pack.read_bytes(), found["made"].replace("Z", "+00:00")
    signed = f"tagtrail stick 1 {found['order']} {made} {len(pack)} {hashlib.sha256(pack).hexdigest()}"
    assert b64decode(found["proof"]) == Ed25519PrivateKey.from_private_bytes(seed).sign(signed.encode())
