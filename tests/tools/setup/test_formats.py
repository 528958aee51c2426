"""Pictures, plans and recordings in the forms that people have them."""

import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageStat, TiffImagePlugin

from reader.venue import Venue
from tests.support.cli import run
from tools.setup import pictures
from tools.setup.recordings import cleaned
from tools.setup.sources import UnusableFileError

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'
MP3 = b"\xff\xfb\x90\x00" + bytes(range(1, 200))


def stored(name):
    with Image.open(Path("v/media", name)) as picture:
        return picture.convert("RGBA")


@pytest.mark.parametrize("size", [(3000, 1), (1, 3000), (1, 1)])
def test_a_thin_strip_is_a_picture(sheet, init, size):
    Image.new("RGB", size).save("a.png")
    made = init(*sheet("id,picture", "a,a.png"), "--plan", "a.png", "--logo", "a.png", "--json")
    assert not made["file_problems"] and len([*Path("v/media").iterdir()]) == 4


def test_a_large_scan_is_put_together_from_its_bands():
    ramp = np.linspace(0, 255, 3001).astype(np.uint8)[:, None].repeat(2500, 1)
    Image.fromarray(ramp).save("a.bmp")
    column = np.asarray(pictures.prepare(Path("a.bmp"), 1200))[:, 500, 0]
    assert np.abs(column - np.linspace(0, 255, 1200)).max() <= 2


@pytest.mark.parametrize(
    ("dtype", "white", "is_negative"),
    [
        ("u2", 65535, True),
        ("u2", 4095, False),
        ("f4", 1.02, False),
        ("f4", 255, False),
        ("i4", 2**31 - 1, False),
    ],
)
def test_a_deep_grey_scan_is_black_on_white(dtype, white, is_negative):
    values = np.full((20, 20), white, dtype)
    values[5:15, 5:15] = 0
    Image.fromarray(white - values if is_negative else values).save("a.tif")
    if is_negative:
        tag = struct.pack("<HHI", TiffImagePlugin.PHOTOMETRIC_INTERPRETATION, 3, 1)
        Path("a.tif").write_bytes(Path("a.tif").read_bytes().replace(tag + b"\1", tag + b"\0"))
    picture = pictures.prepare(Path("a.tif"), 1200)
    assert (picture.getpixel((0, 0)), picture.getpixel((10, 10))) == ((255,) * 3, (0,) * 3)


def test_a_phones_photograph_and_vector_plans(cases_dir, init):
    case = cases_dir / "32-heic-and-vector-plans"
    plans = ("--plan", case / "plan.svg", "--plan", f"1={case / 'plan.pdf'}")
    assert not init("--items", case / "items.csv", *plans, "--json")["file_problems"]
    venue = Venue.load("v")
    assert venue.catalogue.items[0].content[0].picture
    for plan in map(stored, venue.plans.values()):
        assert max(plan.size) == 2000 and ImageStat.Stat(plan.convert("L")).stddev[0] > 10


@pytest.mark.parametrize("size", ['viewBox="0 0 100 50"', 'width="100mm" height="50mm" viewBox="0 0 100 50"'])
def test_an_svgs_words_are_drawn_in_any_font(size):
    Path("a.svg").write_text(SVG.format(size, '<text y="30" font-family="No Such Font">Hall</text>'))
    plan = pictures.prepare(Path("a.svg"), 400)
    assert plan.size == (400, 200) and plan.getchannel("A").getbbox()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SVG.format("", '<image href="../private.png"/>'), "links to another"),
        (SVG.format("", "<g>"), "can be read"),
        ("<html></html>", "is not a JPEG"),
        ("%PDF-1.7 and no more", "damaged"),
    ],
)
def test_a_drawing_that_cannot_be_used_is_named(text, cause):
    Path("a").write_text(text)
    with pytest.raises(UnusableFileError, match=cause):
        pictures.prepare(Path("a"), 400)


def test_each_page_of_a_pdf_can_be_a_plan(sheet, init):
    pages = [Image.new("RGB", (20, 10), colour) for colour in ("red", "blue")]
    pages[0].save("a.pdf", append_images=pages[1:])
    assert "has 2 pages" in init(*sheet("id,floor", "a,0", "b,1"), "--plan", "0=a.pdf", "--plan", "1=a.pdf#2")
    assert [stored(plan).getpixel((9, 9))[0] > 200 for plan in Venue.load("v").plans.values()] == [
        True,
        False,
    ]
    assert "has no page 3" in run("update", "v", "--plan", "1=a.pdf#3")


@pytest.mark.parametrize(("ink", "ground"), [("black", 0), ("white", 255)])
def test_a_logo_stays_transparent_unless_it_would_vanish_on_white(sheet, init, ink, ground):
    Path("a.svg").write_text(SVG.format('viewBox="0 0 10 10"', f'<circle cx="5" cy="5" r="3" fill="{ink}"/>'))
    init(*sheet("id", "a"), "--logo", "a.svg")
    assert stored(Venue.load("v").settings.logo).getpixel((0, 0))[3] == ground


def box(kind, *content):
    return struct.pack(">I", 8 + sum(map(len, content))) + kind + b"".join(content)


def mp4(*codecs):
    tables = (box(b"stbl", box(b"stsd", bytes(8), box(codec))) for codec in codecs)
    tracks = (box(b"trak", box(b"mdia", box(b"minf", table))) for table in tables)
    movie = box(b"moov", box(b"mvhd", bytes(4), b"Private!"), *tracks, box(b"udta", b"Private"))
    return box(b"ftyp", b"M4A ") + movie + box(b"mdat", b"sound")


def wav(code, bits):
    chunks = {
        b"fmt ": struct.pack("<HHIIHH", code, 1, 8000, 8000, 1, bits),
        b"LIST": b"Private!",
        b"data": b"sound!",
    }
    return b"RIFF\0\0\0\0WAVE" + b"".join(
        kind + struct.pack("<I", len(body)) + body for kind, body in chunks.items()
    )


@pytest.mark.parametrize(
    ("data", "suffix", "sound"),
    [
        (b"ID3\3\0\0\0\0\0\7Private\0\0" + MP3 + b"TAGPrivate".ljust(128), ".mp3", MP3),
        (MP3 + b"Private!" + b"APETAGEX" + struct.pack("<IIII8x", 2000, 40, 1, 0), ".mp3", MP3),
        (mp4(b"mp4a"), ".m4a", box(b"mdat", b"sound")),
        (wav(1, 16) + b"id3 \7\0\0\0Private", ".wav", b"sound!"),
        (b"fLaC\0\0\0\4info\x84\0\0\7Private\xff\xf8sound", ".flac", b"\x80\0\0\4info\xff\xf8sound"),
    ],
    ids=["id3", "ape", "m4a", "wav", "flac"],
)
def test_a_recording_loses_its_metadata_and_keeps_its_sound(data, suffix, sound):
    result, found = cleaned(data)
    assert found == suffix and b"Private" not in result and result.endswith(sound)
    assert cleaned(result)[0] == result and (suffix != ".m4a" or len(result) == len(data))
    for end in range(len(data)):
        with suppress(UnusableFileError):
            cleaned(data[:end])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (mp4(b"alac"), "Apple Lossless"),
        (mp4(b"avc1", b"mp4a"), "video"),
        (wav(17, 4), "kind of WAV"),
        (b"OggS", "iPhones"),
    ],
    ids=["alac", "video", "adpcm", "ogg"],
)
def test_a_recording_that_phones_cannot_play_is_named(data, cause):
    with pytest.raises(UnusableFileError, match=f"{cause}.*MP3 or AAC"):
        cleaned(data)


def test_an_svg_for_light_and_dark_screens_is_drawn_light():
    fill = "light-dark(rgb(255, 0, 0), var(--dark, rgb(9, 9, 9)))"
    shape = f'<rect width="9" height="9" style="fill: {fill}; stroke: light-dark(#f00, #000)"/>'
    Path("a.svg").write_text(SVG.format('viewBox="0 0 9 9"', shape))
    assert pictures.prepare(Path("a.svg"), 90).getpixel((45, 45))[:3] == (255, 0, 0)
