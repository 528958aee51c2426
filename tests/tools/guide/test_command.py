import csv
import json
from base64 import b64encode

import pytest
from PIL import Image

from reader.venue import Venue
from tests.support.cli import run
from tests.support.guide import pictured_venue
from tools.guide import download, notes
from tools.guide import folder as folder_module
from tools.guide.build import make_guide
from tools.guide.download import Kept
from tools.guide.folder import differing_files
from tools.guide.site import site_files

ITEMS = [
    ("id", "name", "room"),
    *((f"i{number}", f"Item {number}", "AB"[number % 2]) for number in range(12)),
]


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def rehearsed(museum, visitors, route=("i0", "i9", "i5")):
    """A backup of the rehearsal's tags, after these visitors."""
    rows = [(f"v{visitor}", item) for visitor in visitors for item in route]
    run("replay", museum, write_table(museum.with_name("visits.csv"), [("visitor", "item"), *rows]))
    # Replay also learns its log, which would shape every guide.
    run("learn", museum, "--forget", "visits.csv")
    run("backup", museum, "--out", backup := museum.with_name(f"{len(rows)}.backup"))
    return backup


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
    built = run("guide", museum, rehearsed(museum, range(20)), "--out", out, "--json")
    assert differing_files(make_guide(museum).site, out)
    # The rows and what each language keeps, and then the page and the edition.
    renamed = 1 + len(built["languages"])
    assert (built["counts"], built["written"], built["removed"]) == ("emulated", renamed + 2, renamed)
    assert len(stamps(out)) == len(before)
    assert (out / "CNAME").exists()


def test_a_backup_gives_the_counts_of_its_day_and_a_rehearsal_counts_only_if_named(museum, out):
    def edition(*backup):
        return run("guide", museum, *backup, "--out", out, "--json")["edition"]

    first_day = edition()
    then = edition(backup := rehearsed(museum, range(20)))
    later = edition(rehearsed(museum, range(20, 60), ("i0", "i3")))
    assert (edition(), edition(backup)) == (first_day, then)
    assert len({first_day, then, later}) == 3


def test_two_visitors_leave_no_trace_in_the_site(museum, out):
    run("guide", museum, "--out", out)
    assert "is up to date" in run("guide", museum, rehearsed(museum, range(2)), "--out", out)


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


def test_staff_are_told_what_the_log_shows_of_a_venue_that_is_too_large(tmp_path, monkeypatch):
    venue = pictured_venue(tmp_path, 40)

    def built(most_bytes):
        monkeypatch.setattr(download, "MOST_UNASKED_BYTES", most_bytes)
        site = site_files(venue, tmp_path, None)
        assert site.kept_bytes <= most_bytes or site.kept == Kept.NOTHING
        return site, " ".join(notes.host_log(site))

    whole, said = built(10**7)
    assert (whole.kept, "need a connection" in said) == (Kept.EVERYTHING, False)
    # The thumbnails go first, since lists can do without them.
    assert (lean := built(whole.kept_bytes - 100_000)[0]).kept == Kept.EVERYTHING
    assert "some pictures need a connection" in built(lean.kept_bytes - 60_000)[1]
    assert "some texts need a connection" in built(1000)[1]


def test_only_what_is_on_show_is_published_through_two_changes_of_show(tmp_path, out):
    def show(*rows):
        for name, *_ in rows:
            Image.new("RGB", (40, 30), (len(name) * 9, ord(name[0]), 0)).save(tmp_path / f"{name}.png")
        header = ("id", "name", "description", "room", "closed", "picture")
        cells = [
            (f"id-{name}", name, f"Text of {name}", f"Place of {name}", closed, f"{name}.png")
            for name, closed in rows
        ]
        return write_table(tmp_path / "items.csv", [header, *cells])

    def published():
        run("guide", museum, "--out", out)
        text = b"".join(path.read_bytes() for path in files_in(out).values())
        forms = [form.format(name) for name in names for form in ("{}", "id-{}", "Text of {}", "Place of {}")]
        assert not list(out.glob("**/.*"))
        return {form for form in forms if form.encode() in text}, len(list(out.glob("media/*")))

    def all_of(*shown):
        return {form.format(name) for name in shown for form in ("{}", "id-{}", "Text of {}", "Place of {}")}

    museum, names = tmp_path / "museum", ("Astrolabe", "Bellows", "Corslet", "Dulcimer", "Ewer5")
    first = show(("Astrolabe", ""), ("Bellows", ""), ("Corslet", "yes"), ("Dulcimer", ""), ("Ewer5", ""))
    run("init", museum, "--items", first, "--chip", "ntag216")
    run("labels", museum, "--out", tmp_path / "labels.html", "id-Astrolabe")
    run(
        "update",
        museum,
        "--yes",
        "--items",
        show(("Astrolabe", ""), ("Bellows", ""), ("Corslet", "yes"), ("Ewer5", "")),
    )
    assert published() == (all_of("Astrolabe", "Bellows", "Ewer5"), 3)
    loan = sorted(out.glob("media/*"))[0]
    loan.with_name(f".{loan.name}.k1ll3d.webp").write_bytes(loan.read_bytes())
    run("update", museum, "--yes", "--items", show(("Astrolabe", "yes"), ("Corslet", ""), ("Ewer5", "")))
    assert published() == (all_of("Corslet", "Ewer5") | {"Astrolabe", "Bellows"}, 2)
