import wave
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from emulator import demo_venue
from reader.media import thumbnail_name
from reader.venue import Venue
from tagformat.chips import CHIPS
from tests.support.cli import run

MEDIA = Path("v/media")


def draw(name, colour="red", size=(40, 30), mode="RGB", **options):
    Path(name).parent.mkdir(exist_ok=True)
    Image.new(mode, size, colour).save(name, **options)


def contents():
    return [item.content[0] for item in Venue.load("v").catalogue.items]


def test_a_photograph_is_turned_scaled_and_stripped(sheet, init):
    photo, exif = Image.new("RGB", (2400, 1200), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 1200, 1200))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Private Name"
    photo.save("photo.jpg", exif=exif, xmp=b"Private Name", comment="Private Name")
    init(*sheet("item,picture", "a,photo.jpg"))
    name = contents()[0].picture
    with Image.open(MEDIA / name) as picture, Image.open(MEDIA / thumbnail_name(name)) as small:
        assert (picture.size, small.size) == ((600, 1200), (240, 240))
        assert picture.getpixel((300, 100))[0] > 200 and not picture.getexif()
    assert not any(b"Private" in path.read_bytes() for path in MEDIA.iterdir())


@pytest.mark.parametrize(
    ("name", "mode", "colour", "grey"),
    [
        ("a.tif", "I;16", 0x8080, 128),
        ("a.png", "RGBA", (0, 0, 0, 0), 255),
        ("a.jpg", "CMYK", (0, 0, 0, 255), 0),
    ],
)
def test_scans_keep_their_tones(sheet, init, name, mode, colour, grey):
    draw(name, colour, mode=mode)
    init(*sheet("item,picture", f"a,{name}"))
    with Image.open(MEDIA / contents()[0].picture) as picture:
        assert picture.getpixel((5, 5)) == pytest.approx((grey,) * 3, abs=3)


def test_paths_as_people_type_them(sheet, init):
    draw("Pictures/Cafe\u0301 1.JPG")
    cells = ["pictures\\café 1.jpg", ".\\PICTURES/Café 1.JPG", "café 1.jpg", "café 1.jpg|other.jpg"]
    cells += [Path("Pictures/Café 1.JPG").resolve(), "Pictures/../Pictures//Café 1.JPG"]
    made = init(*sheet("item,picture", *(f"i{n},{cell}" for n, cell in enumerate(cells))), "--json")
    assert made["file_problems"] == [] and len({content.picture for content in contents()}) == 1


def test_unusable_files_are_named_and_the_rest_is_built(sheet, init):
    draw("good.png")
    draw("../outside.png", "blue")
    draw("whole.jpg", size=(400, 300))
    Path("cut.jpg").write_bytes(Path("whole.jpg").read_bytes()[:-900])
    Path("text.jpg").write_text("no picture")
    Path("link.png").symlink_to("../outside.png")
    Path("up").symlink_to("..")
    Path("loop").symlink_to("loop")
    causes = {
        "gone.jpg": "not found", "loop": "not found", "cut.jpg": "damaged", "text.jpg": "not a JPEG",
        "https://example.org/a.jpg": "not fetched", "../outside.png": "outside", "..\\outside.png": "outside",
        "link.png": "outside", "up/outside.png": "outside", "C:\\outside.png": "outside",
        str(Path("../outside.png").resolve()): "outside",
    }  # fmt: skip
    items = sheet("item,picture", "good,good.png", *(f"i{n},{cell}" for n, cell in enumerate(causes)))
    problems = {one["file"]: one["cause"] for one in init(*items, "--json")["file_problems"]}
    assert problems.keys() == causes.keys() and all(causes[cell] in problems[cell] for cell in causes)
    assert [bool(content.picture) for content in contents()] == [True] + [False] * len(causes)
    assert len(list(MEDIA.iterdir())) == 2
    assert "'gone.jpg' of item i0 was not found" in run("update", "v", *items)


def test_only_what_changed_is_redone_and_nothing_is_lost(sheet, init):
    for name, colour in (("a.png", "red"), ("b.png", "green"), ("c.png", "black")):
        draw(name, colour)
    items = sheet("item,picture", "a,a.png", "b,b.png", "c,c.png")
    init(*items)
    a, b, c = (content.picture for content in contents())
    written = (MEDIA / a).stat().st_ino
    draw("b.png", "blue")
    Path("c.png").unlink()
    files = set(MEDIA.iterdir())
    assert (
        run("update", "v", *items, "--dry-run", "--json")["changed"] == ["b"]
        and set(MEDIA.iterdir()) == files
    )
    run("update", "v", *items)
    assert (MEDIA / a).stat().st_ino == written and not (MEDIA / b).exists() and contents()[2].picture == c
    assert {path.name for path in MEDIA.iterdir()} == Venue.load("v").media()


def test_audio_is_copied_and_other_files_are_not(sheet, init):
    with wave.open("story.wav", "wb") as audio:
        audio.setparams((1, 1, 8000, 0, "NONE", ""))
        audio.writeframes(bytes(800))
    assert "is not MP3" in init(*sheet("item,audio", "a,story.wav", "b,items.csv"))
    assert [path.read_bytes() for path in MEDIA.iterdir()] == [Path("story.wav").read_bytes()]


def test_plans_are_set_and_removed_by_floor(sheet, init):
    draw("plan.png", size=(3000, 1500))
    init(*sheet("item,floor", "a,Ground", "b,1"), "--plan", "Ground=plan.png")
    with Image.open(MEDIA / Venue.load("v").plans["Ground"]) as plan:
        assert plan.size == (2000, 1000)
    assert "no item is on it" in run("update", "v", "--plan", "Roof=plan.png")
    assert "not found" in run("update", "v", "--plan", "Ground=gone.png", "--plan", "Roof=")
    assert [*Venue.load("v").plans] == ["Ground"]


def test_the_exported_museum_is_the_built_in_one(init):
    run("demo", "--export", ".")
    assert init("--items", "items.csv", "--plan", "plan.webp", "--json")["file_problems"] == []
    built_in, made = demo_venue.create(CHIPS["ntag216"]), Venue.load("v")

    def described(venue):
        return [(item[:13], [content[:5] for content in item.content]) for item in venue.catalogue.items]

    assert described(made) == described(built_in)
    assert made.media() == {path.name for path in MEDIA.iterdir()}
    assert built_in.media() <= {path.name for path in demo_venue.MEDIA.iterdir()}
