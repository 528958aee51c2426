"""The format's page and its vectors, against the code and against a reader written from the page alone."""

import json
import re
from dataclasses import astuple
from pathlib import Path

import pytest

from tagformat.chips import CHIPS
from tagformat.errors import UnusableTagError
from tagformat.image import decode_image, encode_image, frame_end
from tagformat.layout import VERSION
from tests.support.page_reader.layout import Head, Segment
from tests.support.page_reader.tap import Copies

DOCS = Path(__file__).parents[2] / "docs" / "reference"
PAGE = (DOCS / "tag-format.md").read_text(encoding="utf-8")
VECTORS = {vector["name"]: vector for vector in json.loads((DOCS / "tag-format-vectors.json").read_text())}
SOUND = [name for name, vector in VECTORS.items() if "error" not in vector]


def test_the_page_shows_this_version_and_real_bytes():
    assert f"Format version {VERSION}." in PAGE
    lines = re.search(r"```hex\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    assert bytes.fromhex("".join(line[:48] for line in lines)).hex() == VECTORS["typical"]["user_area"]
    assert re.search(r"`(58 d0[^`]*)`", PAGE)[1].replace(" ", "") in VECTORS["ledger"]["user_area"]


@pytest.mark.parametrize("name", VECTORS)
def test_the_decoder_gives_each_vector(name):
    vector = VECTORS[name]
    chip, area = CHIPS[vector["chip"]], bytes.fromhex(vector["user_area"])
    if "error" in vector:
        with pytest.raises(UnusableTagError) as caught:
            decode_image(chip, area)
        assert caught.value.state == vector["error"]
        return
    counters = decode_image(chip, area)
    head = counters.head
    assert counters.label[:3] == (vector["venue_id"], vector["item"], vector["cluster"])
    clock = [vector[key] for key in ("visits", "epoch", "pace")]
    assert [head.visits, head.epoch, head.recent_writers] == clock
    assert [list(entry) for entry in head.entries()] == vector["entries"]
    assert ({str(item): n for item, n in counters.before.items()}, counters.exact) == (
        vector["before"],
        vector["exact"],
    )
    assert (encode_image(chip, area[: frame_end(chip.tag_type, area)], counters) == area) == vector["at_rest"]


class Image:
    """A chip, for the page's reader, that only has bytes to read."""

    def __init__(self, chip, area):
        self.type, self.page, self.rated, self.area = chip.tag_type, chip.page_bytes, chip.endurance, area

    def read(self, offset, size):
        return self.area[offset : offset + size]

    def read_page(self, offset):
        return self.read(offset, self.page)


@pytest.mark.parametrize("name", SOUND)
def test_a_reader_written_from_the_page_gives_each_vector(name):
    vector = VECTORS[name]
    copies = Copies(Image(CHIPS[vector["chip"]], bytes.fromhex(vector["user_area"])))
    label, head = copies.label, Head(copies.label, copies.whole)
    found = label.venue, label.item, label.cluster, head.F, head.epoch, head.R
    assert found == tuple(vector[key] for key in ("venue_id", "item", "cluster", "visits", "epoch", "pace"))
    assert [[item, *astuple(entry)] for item, entry in sorted(head.entries.items())] == vector["entries"]
    segments = [Segment(label, index, data) for index, data in enumerate(label.split(copies.whole))]
    counts = {str(item): count for segment in segments for item, count in segment.counts.items()}
    assert not segments or counts == vector["before"]
