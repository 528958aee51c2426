import csv
import json
from base64 import b64encode

import pytest

from reader.core.catalogue import Item
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.cli import run
from tools.guide import folder as folder_module
from tools.guide import notes
from tools.guide import site as site_module
from tools.guide.build import make_guide
from tools.guide.folder import differing_files
from tools.guide.site import Kept, site_files

ITEMS = [
    ("id", "name", "room"),
    *((f"i{number}", f"Item {number}", "AB"[number % 2]) for number in range(12)),
]


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def replay(museum, visitors, route=("i0", "i9", "i5")):
    rows = [(f"v{visitor}", item) for visitor in visitors for item in route]
    run("replay", museum, write_table(museum.with_name("visits.csv"), [("visitor", "item"), *rows]))


def rename(museum, name):
    items = write_table(museum.with_name("items.csv"), [*ITEMS[:-1], ("i11", name, "B")])
    run("update", museum, "--items", items)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def stamps(folder):
    return {name: (path.stat().st_ino, path.stat().st_mtime_ns) for name, path in files_in(folder).items()}


@pytest.fixture
def museum(tmp_path):
    items = write_table(tmp_path / "items.csv", ITEMS)
    run(
        "init",
        tmp_path / "museum",
        "--items",
        items,
        "--chip",
        "ntag216",
        "--guide",
        "https://example.org/guide/",
    )
    return tmp_path / "museum"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "public" / "site"


def test_building_again_changes_only_what_changed(museum, out):
    assert differing_files(make_guide(museum).site, out)
    assert "No tag has counts yet" in run("guide", museum, "--out", out)
    (out / "CNAME").write_text("example.org")
    before = stamps(out)
    assert "is up to date" in run("guide", museum, "--out", out)
    assert stamps(out) == before
    assert not differing_files(make_guide(museum).site, out)
    replay(museum, range(20))
    assert differing_files(make_guide(museum).site, out)
    built = run("guide", museum, "--out", out, "--json")
    # Only the page, which holds the rows, and the edition.
    assert (built["counts"], built["written"], built["removed"]) == ("emulated", 2, 0)
    assert len(stamps(out)) == len(before)
    assert (out / "CNAME").exists()


def test_a_backup_gives_the_counts_of_its_day(museum, out, tmp_path):
    replay(museum, range(20))
    run("backup", museum, "--out", tmp_path / "then")
    edition = run("guide", museum, "--out", out, "--json")["edition"]
    replay(museum, range(20, 60), ("i0", "i3"))
    assert run("guide", museum, tmp_path / "then", "--out", out, "--json")["edition"] == edition
    assert run("guide", museum, "--out", out, "--json")["edition"] != edition


def test_two_visitors_leave_no_trace_in_the_site(museum, out):
    run("guide", museum, "--out", out)
    replay(museum, range(2))
    assert not differing_files(make_guide(museum).site, out)


def test_the_site_holds_no_key_and_anyone_can_read_it(museum, out):
    run("guide", museum, "--out", out)
    venue, files = Venue.load(museum), files_in(out).values()
    everything = b"".join(path.read_bytes() for path in files)
    for key in (venue.key, *venue.tap_keys):
        assert not any(form in everything for form in (key, key.hex().encode(), b64encode(key)[:16]))
    assert all(path.stat().st_mode & 0o004 for path in files)
    assert venue.reserved == 12


def test_a_folder_that_is_not_its_own_is_refused_untouched(museum, venue, folder, out, tmp_path):
    run("guide", folder, "--out", out)
    before = stamps(tmp_path)
    assert "guide of another venue" in run("guide", museum, "--out", out, fails=True)
    for other in (museum, tmp_path, out / "data"):
        assert "not a guide that tagtrail built" in run("guide", museum, "--out", other, fails=True)
    assert stamps(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [({"files": ["data/../../../items.csv"]}, "is damaged"), ({"version": 2}, "newer tagtrail")],
)
def test_a_strange_record_deletes_nothing(museum, out, tmp_path, change, message):
    run("guide", museum, "--out", out)
    record = out / folder_module.RECORD_FILE
    record.write_text(json.dumps(json.loads(record.read_bytes()) | change))
    assert message in run("guide", museum, "--out", out, fails=True)
    assert (tmp_path / "items.csv").exists()


def test_a_build_that_is_cut_short_leaves_the_old_guide_and_is_tidied_by_the_next(museum, out, monkeypatch):
    run("guide", museum, "--out", out)
    before = {
        name: path.read_bytes() for name, path in files_in(out).items() if name != folder_module.RECORD_FILE
    }
    rename(museum, "Loom")
    write = folder_module.write_atomically

    def fail_at_the_page(path, *given, **options):
        if path.name == "index.html":
            raise OSError(28, "No space left on device")
        write(path, *given, **options)

    with monkeypatch.context() as patch:
        patch.setattr(folder_module, "write_atomically", fail_at_the_page)
        run("guide", museum, "--out", out, fails=True)
    assert {name: (out / name).read_bytes() for name in before} == before
    rename(museum, "Mask")
    run("guide", museum, "--out", out)
    assert len(files_in(out)) == len(before) + 1


def test_a_lost_picture_is_named_and_the_rest_is_built(venue, folder, out):
    (folder / "media" / "mask.webp").unlink()
    said = run("guide", folder, "--out", out)
    assert "lacks mask.webp" in said
    assert "tags do not link to the guide" in said
    assert {name for name in files_in(out) if name.startswith("media")} == {
        "media/loom.webp",
        "media/loom.wav",
        "media/plan.webp",
    }


def test_staff_are_told_what_the_log_shows_of_a_venue_that_is_too_large(venue, folder, monkeypatch):
    def said(site):
        return " ".join(notes.host_log(site))

    whole = site_files(venue, folder, None)
    assert (whole.kept, whole.part_count) == (Kept.EVERYTHING, 1)
    assert "always" not in said(whole)
    monkeypatch.setattr(site_module, "MOST_KEPT_BYTES", whole.kept_bytes - 1)
    assert "always show the picture of the item on screen" in said(site_files(venue, folder, None))
    monkeypatch.undo()
    shop = Venue.create([Item(f"i{n}", f"Item {n} " * 30) for n in range(1000)], CHIPS["ntag216"])
    assert "downloaded the guide, the log will show which group of 125" in said(site_files(shop, None, None))
    monkeypatch.setattr(site_module, "MOST_KEPT_BYTES", 1000)
    assert "always show which group of 125" in said(site_files(shop, None, None))
