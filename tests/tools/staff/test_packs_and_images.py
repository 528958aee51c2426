"""Files that leave the master folder: packs for lent devices, and images for a supplier."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from reader import Venue
from reader.core.catalogue import Content
from reader.folder import change_venue
from reader.storage.place import Place
from reader.storage.snapshot import SavedSnapshot
from tests.support.cli import invoke, run
from tests.support.staff import back_up, counts, equipped, flash, make_venue, walk
from tools.dumps import read_dump

FILES = ("media/a1.webp", "media/a1.small.webp", "media/b2.mp3", "media/plan.webp", "languages/cy.json")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pack():
    def with_media(venue):
        first, *rest = venue.catalogue.items
        items = [first._replace(content=(Content(picture="a1.webp", audio="b2.mp3"),)), *rest]
        return replace(venue, catalogue=venue.catalogue.with_items(items), plans={"": "plan.webp"})

    make_venue(Path("v"))
    change_venue(Path("v"), with_media)
    for name in FILES:
        Path("v", name).parent.mkdir(exist_ok=True)
        Path("v", name).write_text(name * 9)
    run("pack", "v", "--out", "pack")
    return Path("pack")


def test_a_device_gets_media_and_languages_and_loses_a_withdrawn_language(pack):
    run("join", pack, "lent")
    assert [Path("lent", name).read_text() for name in FILES] == [name * 9 for name in FILES]
    Path("v/languages/cy.json").unlink()
    Path("v/media/b2.mp3").unlink()
    assert "lacks 1 picture or audio file" in run("pack", "v", "--out", pack)
    run("join", pack, "lent")
    assert not Path("lent/languages/cy.json").exists()


def test_a_damaged_pack_is_refused_or_joins_whole(pack):
    whole, refused = pack.read_bytes(), 0
    for at in range(0, len(whole), 41):
        for kind, data in enumerate((whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])):
            pack.write_bytes(data)
            lent = Path(f"lent-{at}-{kind}")
            if invoke("join", pack, lent).exit_code:
                refused += 1
                assert not lent.exists()
            else:
                assert [(lent / name).read_text() for name in FILES] == [name * 9 for name in FILES]
    assert refused > len(whole) / 41


def test_a_pack_carries_the_recorded_tags_and_the_masters_snapshot():
    tags = equipped(Path("v"), "desfire-8k", 2)
    back_up(Path("v"), *tags)
    run("flash", "v", "000", "--replace")
    run("pack", "v", "--out", "pack")
    run("join", "pack", "lent")
    lent = Venue.load("lent")
    assert lent.recorded_tags[1] == ((tags[1].uid, False, False),)
    assert SavedSnapshot(Place(Path("lent"))).rows()[1].head.get(0).before == 2
    assert run("tap", "lent", "000", "--json")["counted"]


@pytest.mark.parametrize("chip, kind", [("ntag215", "nfc"), ("st25ta64k", "bin"), ("slix2", "json")])
def test_a_suppliers_tags_need_only_to_be_presented_once(chip, kind):
    venue = make_venue(Path("v"), chip)
    run("tap", "v", "001")
    assert run("image", "v", "--all", "--out", "order", "--format", kind, "--json")["items"] == 3
    with Path("order/tags.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["item"], row["link"]) for row in rows] == [(f"00{n}", venue.link(n)) for n in range(3)]
    tags = [new_tag(venue.chip, serial=serial) for serial in range(3)]
    for tag, row in zip(tags, rows, strict=True):
        touch(tag).format()
        tag.load_user_area(read_dump(Path("order", row["file"])).user_area)
    assert [served.item.id for served in flash(Path("v"), *tags[::-1])] == ["002", "001", "000"]
    assert all(touch(tag).is_protected() for tag in tags) and all(walk(Path("v"), tags))
    assert counts(tags[1]) == (1, 1, {0: 1})
    assert "not an empty folder" in run("image", "v", "--out", "order", code=1)
