from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from reader.venue import Venue
from tests.support.cli import run
from tools.setup.copies import MOST_LIST_BYTES, MOST_SCREEN_BYTES, list_copies, screen_copies


def noise(name, size=(900, 600)):
    pixels = np.random.default_rng(0).integers(0, 255, (size[1], size[0], 3), np.uint8)
    Image.fromarray(pixels).save(name)
    return Path(name)


@pytest.mark.parametrize("size", [(900, 600), (1200, 1), (20, 30)])
def test_even_noise_fits_its_bytes(size):
    picture = noise("a.webp", size)
    assert screen_copies([picture])[picture].stat().st_size <= MOST_SCREEN_BYTES
    assert list_copies([picture])[picture].stat().st_size <= MOST_LIST_BYTES
    assert [*Path().iterdir()] == [picture]


def test_a_picture_that_cannot_be_read_is_left_out():
    Path("bad.webp").write_text("no picture")
    assert screen_copies([Path("bad.webp"), Path("gone.webp")]) == {}


def test_a_copy_stays_as_long_as_its_picture_is_used(sheet, init):
    noise("a.png", (90, 60))
    init(*sheet("item,picture", "a,a.png"))
    picture = Path("v/media", Venue.load("v").catalogue.items[0].content[0].picture)
    copy = screen_copies([picture])[picture]
    run("update", "v", "--close", "a")
    assert copy.parent == picture.parent and copy.exists()
    run("update", "v", *sheet("item,picture", "a,"), "--yes")
    assert not [*picture.parent.iterdir()]
