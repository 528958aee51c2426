"""Whole taps: the vectors and long random walks, by our reader and by one written from the format's page."""

import ast
import json
import re
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

import pytest

from emulator.chips import load_state, new_tag
from emulator.chips.firmware import Tear
from emulator.field import touch
from reader import History, Reader, Venue, keys
from reader.core.catalogue import Catalogue, Item
from reader.core.settings import Settings
from reader.core.update import shrink_to_fit
from reader.links.tag import TagLostError
from reader.storage.recorded_tags import RecordedTag
from tagformat.chips import CHIPS
from tagformat.framing import frame
from tagformat.head import Entry, Head
from tagformat.image import Counters, decode_image, encode_image
from tagformat.layout import Label, Shape
from tagformat.ledger import Segment
from tests.support import page_reader
from tests.support.cli import run
from tests.support.page_reader import chips as page_chips
from tests.support.page_reader import pack as page_pack
from tests.support.page_reader import tap as page_tap
from tests.support.page_reader.chance import draw
from tests.support.world import World

DOCS = Path(__file__).parents[2] / "docs" / "reference"
VECTORS = json.loads((DOCS / "tag-format-taps.json").read_text())
KEY = bytes.fromhex(VECTORS["key"])


def by_name(vectors):
    return pytest.mark.parametrize("vector", vectors, ids=[vector["name"] for vector in vectors])


def raw(firmware, **cut):
    """The tag at the end of a plain pipe for commands, in the hands of the page's reader."""
    link = touch(firmware, **cut)._link
    link.reselect()
    return page_chips.CHIPS[firmware.chip.name](link)


def pages_written(firmware):
    """A list that grows by the offset and the bytes of each page as it is programmed."""
    written, program, size = [], firmware._program, firmware.chip.page_bytes

    def record(offset, data, **how):
        written.extend([offset + at, data[at : at + size].hex()] for at in range(0, len(data), size))
        program(offset, data, **how)

    firmware._program = record
    return written


def tags_of(vector):
    """A tag that is not to be trusted is a copy, with another password."""
    tags = []
    for given in vector["tags"]:
        firmware = new_tag(CHIPS[vector["chip"]], bytes.fromhex(given["uid"]))
        touch(firmware).format()
        firmware.load_user_area(bytes.fromhex(given["user_area"]))
        if given["trust"] != "uid":
            tap_key = keys.tap_key(KEY if given["trust"] else bytes(32), 0)
            touch(firmware).protect(keys.tag_secret(tap_key, firmware.uid))
        tags.append(firmware)
    return tags


def open_tags_of(vector):
    return {given["item"]: given["uid"] for given in vector["tags"] if given["trust"] == "uid"}


def tap_by_our_reader(vector, tags):
    items = [Item(str(n), "") for n in range(1 + max(given["item"] for given in vector["tags"]))]
    recorded = {item: (RecordedTag(uid, False),) for item, uid in open_tags_of(vector).items()}
    settings, chip = Settings(**vector["settings"]), CHIPS[vector["chip"]]
    venue = Venue(keys.venue_id(KEY), chip, Catalogue(items), settings, key=KEY, recorded_tags=recorded)
    reader, visit = Reader(venue), History(vector["seed"])
    return [reader.tap(touch(tag), visit).counted for tag in tags][-1]


def tap_by_the_page(vector, tags):
    recorded = {item: {uid: False} for item, uid in open_tags_of(vector).items()}
    secrets = page_pack.venue_id(KEY), [page_pack.tap_key(KEY, 0)]
    pack, visit = (
        page_pack.Pack(*secrets, **vector["settings"], tags=recorded),
        page_tap.Visit(vector["seed"]),
    )
    return [page_tap.tap(raw(tag), visit, pack) for tag in tags][-1]


def test_the_pages_reader_imports_nothing_of_ours():
    files = Path(page_reader.__file__).parent.glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level != 1}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert imported - sys.stdlib_module_names == {"cbor2"}


def test_the_pages_example_of_a_draw():
    a, b, result = re.search(
        r"draw\((\d+), (\d+)\) is (\w+)", (DOCS / "tag-format.md").read_text("utf-8")
    ).groups()
    assert draw(int(a), int(b)) == int(result, 16)


@by_name(VECTORS["passwords"])
def test_passwords(vector):
    uid, generation = bytes.fromhex(vector["uid"]), vector["generation"]
    tap_key, secret = bytes.fromhex(vector["tap_key"]), bytes.fromhex(vector["secret"])
    assert keys.venue_id(KEY) == page_pack.venue_id(KEY) == VECTORS["venue_id"]
    assert keys.tap_key(KEY, generation) == page_pack.tap_key(KEY, generation) == tap_key
    assert keys.tag_secret(tap_key, vector["uid"]) == page_pack.secret(tap_key, uid) == secret
    firmware = new_tag(CHIPS[vector["chip"]], uid)
    touch(firmware).protect(secret)
    assert commands_that_offer(secret, firmware) == vector["commands"]


def commands_that_offer(secret, firmware):
    chip, commands = raw(firmware), []
    exchange = chip.link.exchange

    def record(command):
        commands.append([command.hex(), (reply := exchange(command)).hex()])
        return reply

    chip.link.exchange = record
    assert chip.offer(secret)
    return commands


@pytest.mark.parametrize("genuine", [True, False], ids=["from 0.1.0", "takes any password"])
def test_an_ntag_with_no_pack(genuine):
    firmware, secret = new_tag(CHIPS["ntag216"]), bytes(range(16))
    if genuine:
        chip = raw(firmware)
        chip.link.exchange(bytes([0xA2, firmware.chip.lock_page + 3]) + secret[:4])
        chip.link.exchange(bytes([0xA2, firmware.chip.lock_page + 1, 4, 0, 0, 2]))
    else:
        receive = firmware.receive
        firmware.receive = lambda frame: bytes(2) if frame[0] == 0x1B else receive(frame)
    assert raw(firmware).offer(secret) == touch(firmware).unlock(secret) == genuine


@by_name(VECTORS["taps"])
@pytest.mark.parametrize("tap", [tap_by_our_reader, tap_by_the_page])
def test_a_tap_gives_its_vector(tap, vector):
    tags = tags_of(vector)
    written = pages_written(tags[-1])
    assert tap(vector, tags) == vector["counted"]
    assert tags[-1].user_area().hex().startswith(vector["after"])
    assert written == vector["writes"]


def random_tag(rng, item, others):
    """In any state that a long life could leave."""
    shape = Shape(rng.choice([1, 2, 3]), 2, *rng.choice([(0, 0), (2, 8)]), rng.choice([0, 0, 2]))
    visits = rng.choice([0, 0, 200, 600, 49_990, 89_990, 209_990, 529_990]) + rng.randrange(1, 200)
    head = Head(shape, visits, True, rng.choice([0, 1, 3, 5, 17, 31]), rng.randrange(1024))
    segments = [Segment() for _ in range(shape.segments)]
    for other in rng.sample(sorted(others), rng.randrange(len(others))):
        before, after = (rng.randint(1, min(visits, rng.choice([4, 600, 9000]))) for _ in range(2))
        entry = Entry(other, before, rng.randint(0, before), after // 2, rng.randrange(32), rng.randrange(64))
        index = other % shape.buckets
        head.set_bucket(index, [*head.bucket(index), entry][: shape.ways])
        if segments:
            segments[other % 2].counts[other] = before
            shrink_to_fit(shape, segments[other % 2])
    chip = CHIPS["ntag216"]
    counters = Counters(Label(keys.venue_id(KEY), item, 0, shape), head, segments)
    image = encode_image(chip, frame(chip, url=None, text="x"), counters)
    trust = rng.choice(["password", "password", "password", "uid", "uid", None])
    return {"item": item, "uid": new_tag(chip, serial=item).uid, "trust": trust, "user_area": image.hex()}


def test_both_readers_write_the_same_pages_whatever_the_tags_hold():
    rng = Random(0)
    for _ in range(200):
        items = rng.sample(range(30), 8)
        settings = rng.choice(["trail", "alg"]), rng.choice([None, 2]), rng.choice([None, 1, 7, 200, 900])
        vector = {
            "chip": "ntag216",
            "settings": dict(zip(("algorithm", "window", "half_life"), settings, strict=True)),
            "seed": next(seed for seed in count(rng.getrandbits(20)) if draw(items[3], seed) < 2**26),
            "tags": [random_tag(rng, item, {*items} - {item}) for item in items[:4]],
        }
        results = []
        for tap in (tap_by_our_reader, tap_by_the_page):
            written = list(map(pages_written, tags := tags_of(vector)))
            results.append((tap(vector, tags), written))
        assert results[0] == results[1], vector


def test_the_packs_vector(tmp_path):
    vector = VECTORS["pack"]
    (tmp_path / "pack").write_bytes(data := bytes.fromhex(vector["file"]))
    tap_keys = [keys.tap_key(KEY, generation) for generation in vector["generations"]]
    tags = {int(item): uids for item, uids in vector["tags"].items()}
    values = vector["settings"] | {"may_be_open": vector["may_be_open"], "tags": tags, "ids": vector["ids"]}
    assert page_pack.read_pack(data) == page_pack.Pack(VECTORS["venue_id"], tap_keys, **values)

    run("join", tmp_path / "pack", tmp_path / "device")
    venue = Venue.load(tmp_path / "device")
    assert (venue.id, list(venue.tap_keys)) == (VECTORS["venue_id"], tap_keys)
    assert [item.id for item in venue.catalogue.items] == vector["ids"]
    assert {n: {tag.uid: tag.has_password for tag in one} for n, one in venue.recorded_tags.items()} == tags


def packed(world, folder):
    """The pack that staff would make."""
    folder.mkdir()
    world.venue.save(folder)
    run("pack", folder, "--out", folder.with_suffix(".pack"))
    return page_pack.read_pack(folder.with_suffix(".pack").read_bytes())


@pytest.mark.parametrize(
    ("chip", "settings", "start"),
    [
        ("ntag213", Settings(half_life=8), 0),
        ("ntag213", Settings("alg", None, None), 0),
        ("ntag216", Settings(window=3, half_life=5), 49_985),
        ("ntag213", Settings(window=2, half_life=None), 89_950),
        ("slix2", Settings(half_life=3, open=True), 0),
        ("slix2", Settings("prob", 4, 20), 209_900),
        ("st25ta64k", Settings(half_life=4), 0),
        ("st25dv64k", Settings(half_life=None), 0),
        ("desfire-8k", Settings(half_life=6), 0),
    ],
)
def test_both_readers_leave_the_same_bytes_through_cut_taps_and_a_rekey(chip, settings, start, tmp_path):
    rng, world = Random(0), World(chip, 400, settings)
    world.use(replace(world.venue, key=KEY, id=keys.venue_id(KEY)))
    numbers = [*range(0, 400, 28), 1, 2, 3][:12]
    for number in numbers:
        framed, counters = world.venue.blank_tag(number)
        counters.head.visits = counters.head.pace_base = start
        counters.head.pace_base %= 1024
        world.tags[number].load_user_area(encode_image(world.venue.chip, framed, counters))
    world.use(world.venue.with_generation(1))
    pack = packed(world, tmp_path / "venue")
    assert pack.ids[3] == "3" and len(pack.tap_keys) == 2
    theirs = {number: load_state(world.tags[number].dump_state()) for number in numbers}
    for _ in range(25):
        seed = rng.getrandbits(32)
        ours, visit = History(seed), page_tap.Visit(seed)
        for number in rng.choices(numbers, range(len(numbers), 0, -1), k=rng.randint(1, 8)):
            assert world.tap(number, ours).counted == page_tap.tap(raw(theirs[number]), visit, pack)
            assert world.tags[number].user_area() == theirs[number].user_area()
        tear = rng.choice([Tear.OLD, Tear.NEW, Tear.ERASED, Tear.MIXED])
        world.tap(number := rng.choice(numbers), History(seed), pull_after=rng.randrange(3), tear=tear)
        theirs[number].load_user_area(world.tags[number].user_area())
    assert world.counters(0).head.visits > start


@pytest.mark.parametrize("tear", Tear)
def test_a_cut_in_any_write_of_the_pages_reader_loses_nothing(tear):
    (vector,) = (one for one in VECTORS["taps"] if one["name"] == "a ledger")
    pack = page_pack.Pack(page_pack.venue_id(KEY), [page_pack.tap_key(KEY, 0)], **vector["settings"])
    chip = CHIPS[vector["chip"]]
    images = bytes.fromhex(vector["tags"][-1]["user_area"]), bytes.fromhex(vector["after"])
    for cut in range(len(vector["writes"])):
        (*stops, tag), visit = tags_of(vector), page_tap.Visit(0)
        for stop in stops:
            page_tap.tap(raw(stop), visit, pack)
        with pytest.raises(TagLostError):
            page_tap.tap(raw(tag, pull_after=cut, tear=tear), visit, pack)
        assert decode_image(chip, tag.user_area()).before in [
            decode_image(chip, one).before for one in images
        ]
        if tear is not Tear.UNSTABLE:
            page_tap.tap(raw(tag), visit, pack)
            assert tag.user_area().startswith(images)
