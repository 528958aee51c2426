"""`inspect` on other people's tags."""

import re
from binascii import crc_hqx

import ndef
import pytest

from emulator.chips import new_tag
from tagformat.chips import CHIPS
from tagformat.framing import empty_frame, frame
from tests.support.cli import run
from tools.dumps import DumpError, decode_dump, encode_dump

VASE = "https://example.org/vase"
NTAG = CHIPS["ntag213"]


def image(area, chip=NTAG, **pages):
    tag = new_tag(chip, serial=5)
    tag.load_user_area(area.ljust(chip.user_bytes, b"\0"))
    memory = bytearray(tag.image())
    for name, data in pages.items():
        at = 4 * int(name.removeprefix("page"))
        memory[at : at + 4] = bytes.fromhex(data)
    return bytes(memory)


def tlv(*records, padding=b""):
    message = b"".join(ndef.message_encoder(records)) + padding
    return bytes([3, len(message)]) + message + b"\xfe"


@pytest.fixture
def inspect(tmp_path):
    def both(data, suffix=".bin"):
        (path := tmp_path / f"tag{suffix}").write_bytes(data)
        return run("inspect", path, "--json"), run("inspect", path)

    return both


@pytest.mark.parametrize(
    ("file", "state", "said"),
    [
        ("10-locked-tag-called-blank/read-only.nfc", "blank", "permanently read-only"),
        ("10-locked-tag-called-blank/password.nfc", "blank", "needs a password to be written"),
        ("11-foreign-records-not-shown/text.nfc", "foreign", "Shelf 12"),
        ("11-foreign-records-not-shown/absolute-uri.nfc", "foreign", f"Link: {VASE}"),
        ("11-foreign-records-not-shown/wifi.nfc", "foreign", "application/vnd.wfa.wsc"),
        ("12-foreign-tag-called-damaged/padded.nfc", "foreign", "Link: https://example.org/a\n"),
        ("13-phone-app-dumps/nfc-tools.txt", "foreign", f"Link: {VASE}"),
        ("13-phone-app-dumps/taginfo.txt", "foreign", f"Link: {VASE}"),
    ],
)
def test_the_cases(cases_dir, file, state, said):
    words = run("inspect", cases_dir / file)
    assert words.startswith(f"ntag213, UID 04112233445566: {state}\n") and said in words
    assert "tagtrail flash" not in words and "restore" not in words


@pytest.mark.parametrize(
    ("pages", "locked", "password"),
    [
        ({}, False, False),
        ({"page3": "E110120F"}, True, False),
        ({"page40": "010000BD"}, True, False),
        ({"page41": "04000010"}, False, True),
        ({"page41": "00000000", "page42": "00000000"}, False, None),
    ],
)
def test_only_a_free_blank_tag_is_to_be_flashed(inspect, pages, locked, password):
    found, words = inspect(image(empty_frame(NTAG), **pages))
    assert (found["locked"], found["password"]) == (locked, password)
    assert ("tagtrail flash" in words) == (not locked and not password)


def test_locks_of_iso_15693(inspect):
    chip = CHIPS["slix2"]
    blank = image(empty_frame(chip), chip)
    text = encode_dump(".nfc", chip, "E004010800000001", blank).decode()
    assert inspect(text.encode(), ".nfc")[0]["locked"] is False
    assert inspect(text.replace("Status: 00", "Status: 01").encode(), ".nfc")[0]["locked"]
    assert inspect(f"{text}Protection Condition: 20\n".encode(), ".nfc")[0]["password"]
    assert inspect(blank[:1] + b"\x43" + blank[2:])[0]["locked"]


def test_records_are_listed_without_their_secrets(inspect):
    records = ndef.Record("application/vnd.wfa.wsc", "", b"hunter2"), ndef.TextRecord("Shelf\x1b[2J\0\0")
    found, words = inspect(image(tlv(*records, padding=bytes(5))))
    assert [record["value"] for record in found["records"]] == ["", "Shelf\x1b[2J"]
    assert "hunter2" not in words and "\x1b" not in words


def test_a_broken_message_of_somebody_else_is_not_to_be_flashed(inspect):
    found, words = inspect(image(bytes.fromhex("0305 D1010955 04 FE")))
    assert found["state"] == "damaged" and "flash" not in words and "restore" not in words


def test_a_loan_tag_is_named(inspect):
    start, owner = b"\x11\x01\x01" + b"30012345".ljust(16, b"\0"), b"DK710100".ljust(13, b"\0")
    area = start + crc_hqx(start + owner, 0xFFFF).to_bytes(2, "little") + owner
    found, words = inspect(image(area, CHIPS["slix2"]))
    assert (found["state"], found["loan_tag"]) == ("foreign", {"part": 3, "item_id": "30012345"})
    assert "ISO 28560" in words and "flash" not in words


@pytest.mark.parametrize(
    ("line", "suffix"),
    [
        ("[ {colons} ] Addr. {page:02X} : DATA", ".txt"),
        ("[{page:02X}] +r {spaces} |....|", ".txt"),
        ('<block><address>{page}</address>\n\t<data access=". ">{spaces}</data></block>', ".xml"),
    ],
)
@pytest.mark.parametrize("pages", [45, 40])
def test_listings_of_phone_apps(line, suffix, pages):
    memory = image(frame(NTAG, url=VASE, text=""))
    lines = [
        line.format(page=page, colons=data.hex(":").upper(), spaces=data.hex(" ").upper())
        for page in range(pages)
        for data in [memory[4 * page : 4 * page + 4]]
    ]
    text = "# NDEF message:\n[00] D1 01 11 55\n# Memory content:\n" + "\r\n".join(lines)
    dump = decode_dump(re.sub("04 00 00 FF", "04 00 -- FF", text).encode(), suffix)
    assert (dump.candidates, dump.user_area) == ((NTAG,), memory[16:160])
    with pytest.raises(DumpError, match="page 07 is missing"):
        decode_dump(text.replace(lines[7], "").encode(), suffix)


@pytest.mark.parametrize("suffix", [".bin", ".nfc"])
def test_the_i2c_chip_keeps_its_uid_in_a_row(suffix):
    tag = new_tag(CHIPS["ntag-i2c-2k"], serial=5)
    assert tag.image()[:7] == tag.uid_bytes
    dump = decode_dump(encode_dump(suffix, tag.chip, tag.uid, tag.image()), suffix)
    assert (dump.uid, dump.notes, dump.locked, dump.password) == (tag.uid, (), False, False)
