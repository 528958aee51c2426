import subprocess
import sys

import ndef
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagformat.chips import CHIPS
from tagformat.errors import TagtrailError
from tagformat.framing import FRAME_PEEK, empty_frame, frame, message_end, read_frame

every_chip = pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
LINK = "D1 01 05 55 04 612E6F72"  # https://a.or


def tlv(*records):
    message = b"".join(ndef.message_encoder(records))
    return bytes([3, len(message)]) + message + b"\xfe"


@pytest.mark.parametrize(
    ("name", "linked", "empty"),
    [
        ("ntag213", f"0103A00C34 0309 {LINK} FE", "0103A00C34 0300FE"),
        ("ntag216", f"0309 {LINK} FE", "0300FE"),
        ("st25ta64k", f"0009 {LINK}", "0000"),
        ("slix2", f"E1402700 0309 {LINK} FE", "E1402700 0300FE"),
        ("st25dv64k", f"E2400000000003FF 0309 {LINK} FE", "E2400000000003FF 0300FE"),
    ],
)
def test_the_bytes_of_a_frame(name, linked, empty):
    assert frame(CHIPS[name], url="https://a.or", text="unused") == bytes.fromhex(linked)
    assert empty_frame(CHIPS[name]) == bytes.fromhex(empty)


@every_chip
def test_links_of_every_length_come_back_and_the_counters_start_after_them(chip):
    for size in (0, 90, *range(235, 250), 980):
        if size + 40 < chip.user_bytes:
            url = "https://例え.jp/é" + "x" * size
            framed = frame(chip, url=url, text="")
            found = read_frame(chip.tag_type, framed.ljust(chip.user_bytes, b"\x5a"))
            assert found[:4] == ("message", [url], [], len(framed))
            assert message_end(chip, framed[:FRAME_PEEK]) == len(framed)


@every_chip
def test_without_a_link_a_text_names_the_item(chip):
    assert read_frame(chip.tag_type, frame(chip, url=None, text="青銅器"))[:3] == ("message", [], ["青銅器"])


@every_chip
def test_an_empty_frame_is_empty_and_has_no_counters_after_it(chip):
    area = empty_frame(chip).ljust(chip.user_bytes, b"\0")
    assert read_frame(chip.tag_type, area).kind == "empty"
    assert message_end(chip, area[:FRAME_PEEK]) is None


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://a.org/" + "x" * 140, "too many"),
        ("https://a.org/\n", "line break"),
        ("https://\udc80", "cannot"),
    ],
)
def test_a_link_that_cannot_be_stored_is_refused(url, cause):
    with pytest.raises(TagtrailError, match=cause):
        frame(CHIPS["ntag213"], url=url, text="")


@pytest.mark.parametrize(
    ("tag_type", "area", "kind"),
    [
        (2, "00000000", "unformatted"),
        (5, "FFFFFFFF", "unformatted"),
        (5, "E1402700 00000000", "unformatted"),
        (2, "0303 D00000 FE", "empty"),
        (2, f"0000 0203A00C34 FD02ABCD 0309 {LINK} FE", "message"),
        (2, f"0309 {LINK}", "message"),
        (2, "48656C6C6F", "foreign"),
        (2, "FD02ABCD FE00", "foreign"),
        (2, f"FE 0309 {LINK}", "foreign"),
        (5, f"0309 {LINK} FE", "foreign"),
        (2, "03", "damaged"),
        (2, f"03FF7FFF {LINK}", "damaged"),
        (2, f"0308 {LINK} FE", "damaged"),
        (2, f"030A {LINK} FE00", "damaged"),
        (2, "030C 91010555 04612E6F72 FFFFFF FE", "damaged"),
        (2, "0305 D1010155 FF FE", "damaged"),
        (2, "0304 D10100 FF FE", "damaged"),
        (4, f"00FF {LINK}", "damaged"),
    ],
)
def test_kinds(tag_type, area, kind):
    found = read_frame(tag_type, bytes.fromhex(area))
    assert (found.kind, found.links) == (kind, ["https://a.or"] if kind == "message" else [])


def test_links_are_found_among_other_records_and_in_smart_posters():
    poster = ndef.SmartposterRecord("https://b.org", "B")
    found = read_frame(2, tlv(ndef.Record("a/b", "", b"x"), ndef.UriRecord("https://a.org"), poster))
    assert (found.links, found.texts) == (["https://a.org", "https://b.org"], ["B"])


def test_the_first_chunk_of_a_link_is_not_given_as_a_link():
    found = read_frame(2, bytes.fromhex("030D B1010555 04612E6F72 560001 67 FE"))
    assert (found.kind, found.links) == ("message", [])


def test_control_codes_in_a_record_type_do_not_reach_the_detail():
    assert read_frame(2, bytes.fromhex("0305 D10200 1B63 FE")).detail.endswith("urn:nfc:wkt: c")


@given(st.sampled_from(list(CHIPS.values())), st.integers(0, 30), st.binary(max_size=8), st.integers(0, 40))
def test_any_damage_gives_a_frame(chip, at, junk, length):
    area = bytearray(frame(chip, url="https://example.org/007", text=""))
    area[at : at + len(junk)] = junk
    found = read_frame(chip.tag_type, bytes(area[:length]))
    assert found.kind == "message" or not found.links
    assert (message_end(chip, bytes(area[:length][:FRAME_PEEK])) or 0) <= chip.user_bytes


def test_what_a_tap_imports_stays_light():
    code = "import sys, tagformat.framing, tools.tables.options; print({'ndef', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
