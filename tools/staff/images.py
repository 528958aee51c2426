"""Tags as files: one emulated tag as it is, or every item's new tag for a supplier to encode."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from emulator.chips import new_tag
from emulator.field import touch
from emulator.store import open_tags
from reader.fit import check_fit
from reader.folder import require_not_a_venues_file, reserve_numbers
from reader.venue import Venue
from tagformat.chips import Chip
from tagformat.errors import TagtrailError
from tagformat.image import encode_image
from tools.dumps import encode_dump, write_dump
from tools.tables.writing import write_csv

LIST_FILE = "tags.csv"
_LONGEST_ID_IN_A_NAME = 40


class TagImage(NamedTuple):
    chip: Chip
    uid: str
    memory: bytes
    """From address 0."""


def write_image(folder: Path, item: str, out: Path) -> TagImage:
    require_not_a_venues_file(out)
    venue = Venue.load(folder)
    number = venue.catalogue.number(item)
    with open_tags(folder, venue, write=False) as tags:
        firmware = tags[number]
    image = TagImage(firmware.chip, firmware.uid, firmware.image(with_password=True))
    write_dump(out, *image)
    if number >= venue.reserved:
        reserve_numbers(folder)
    return image


def write_all_images(
    folder: Path, out: Path, suffix: str = ".bin", chip: Chip | None = None
) -> tuple[Chip, int]:
    """Gives the chip and the number of images. The folder appears whole, or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise TagtrailError(f"{out} exists and is not an empty folder. Choose a new name.")
    venue, rows = reserve_numbers(folder), []
    chip = chip or venue.chip
    check_fit(venue, chip)
    with TemporaryDirectory(dir=out.resolve().parent, prefix=".images.") as scratch:
        (draft := Path(scratch, "images")).mkdir()
        for number, image in _fresh_images(venue, chip):
            item = venue.catalogue.items[number]
            name = f"{number:05}-{re.sub(r'[^A-Za-z0-9-]+', '_', item.id)[:_LONGEST_ID_IN_A_NAME]}{suffix}"
            (draft / name).write_bytes(encode_dump(suffix, *image))
            rows.append((name, item.id, item.name, item.cluster, chip.name, venue.link(number)))
        write_csv(draft / LIST_FILE, ("file", "item", "name", "cluster", "chip", "link"), rows)
        if out.exists():
            out.rmdir()
        draft.rename(out)
    return chip, len(rows)


def _fresh_images(venue: Venue, chip: Chip) -> Iterator[tuple[int, TagImage]]:
    """Each item's tag with no counts and no password, since a password depends on the real tag's UID."""
    touch(firmware := new_tag(chip)).format()
    for number in venue.catalogue.active:
        if number not in venue.catalogue.never_open:
            image = encode_image(chip, *venue.blank_tag(number, chip))
            firmware.load_user_area(image.ljust(chip.user_bytes, b"\0"))
            yield number, TagImage(chip, firmware.uid, firmware.image())
