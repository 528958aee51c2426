import json
import re

import pytest

from emulator.chips import new_tag
from tagformat.chips import CHIPS
from tagformat.framing import frame, read_frame
from tools.dumps import DumpError, decode_dump, read_dump, write_dump

URL = "https://example.org/007"
HELD = {
    ".bin": set(CHIPS),
    ".nfc": {"ntag213", "ntag215", "ntag216", "ntag-i2c-2k", "slix2"},
    ".json": {"ntag213", "ntag215", "ntag216", "slix2"},
}


def used_tag(name):
    chip = CHIPS[name]
    tag, framed = new_tag(chip, serial=77), frame(chip, url=URL, text="")
    tag.load_user_area(framed + bytes(at % 251 for at in range(chip.user_bytes - len(framed))))
    return tag


def save(folder, name, suffix):
    tag, path = used_tag(name), folder / f"tag{suffix}"
    write_dump(path, tag.chip, tag.uid_bytes.hex(), tag.image())
    return path


@pytest.mark.parametrize("suffix", HELD)
@pytest.mark.parametrize("name", CHIPS)
def test_an_image_comes_back_whole_or_is_refused(tmp_path, name, suffix):
    if name not in HELD[suffix]:
        with pytest.raises(DumpError, match=r"cannot hold .* Write a \.bin"):
            save(tmp_path, name, suffix)
        assert not list(tmp_path.iterdir())
        return
    tag, dump = used_tag(name), read_dump(save(tmp_path, name, suffix))
    assert (dump.candidates, dump.chip_name) == ((tag.chip,), name)
    assert (dump.user_area, dump.notes) == (tag.user_area(), ())
    has_uid = suffix != ".bin" or tag.chip.tag_type == 2
    assert dump.uid == (tag.uid_bytes.hex().upper() if has_uid else None)


def test_blank_memory_of_8_kb_leaves_the_candidates():
    dump = decode_dump(bytes(8192), ".bin")
    assert {chip.name for chip in dump.candidates} == {"st25ta64k", "st25dv64k", "m24lr64e"}
    assert read_frame(dump.tag_type, dump.user_area).kind == "unformatted"


@pytest.mark.parametrize("suffix", [".nfc", ".json"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_dump_saved_again_on_windows(tmp_path, suffix, encoding):
    text = save(tmp_path, "ntag213", suffix).read_text()
    again = decode_dump(text.replace("\n", " \r\n").encode(encoding), suffix.upper())
    assert again == decode_dump(text.encode(), suffix)


def test_proxmark_headers_old_and_new_as_bytes_and_as_hex_lines():
    tag = used_tag("ntag215")
    for header in (tag.chip.version + bytes(40), tag.chip.version + bytes([0, 0, 0, 134]) + bytes(44)):
        data = header + tag.image()
        for dump in (decode_dump(data, ".bin"), decode_dump(data.hex("\n", 4).encode(), ".eml")):
            assert (dump.candidates, dump.user_area) == ((tag.chip,), tag.user_area())


def test_a_proxmark_dump_of_the_i2c_chip_lacks_its_second_sector():
    tag = used_tag("ntag-i2c-2k")
    dump = decode_dump(tag.chip.version + bytes([0, 0, 0, 233]) + bytes(44) + tag.image()[:936], ".bin")
    assert (dump.candidates, dump.chip_name, dump.complete) == ((), "ntag-i2c-2k", False)
    assert dump.user_area == tag.user_area()[:888]


@pytest.mark.parametrize(("name", "read", "kept"), [("ntag216", 20, 64), ("ntag-i2c-2k", 300, 888)])
def test_pages_that_a_flipper_could_not_read_are_not_taken_for_memory(tmp_path, name, read, kept):
    text = re.sub(r"Pages read: \d+", f"Pages read: {read}", save(tmp_path, name, ".nfc").read_text())
    dump = decode_dump(text.encode(), ".nfc")
    assert (dump.candidates, dump.complete, dump.user_area) == ((), False, used_tag(name).user_area()[:kept])


def test_a_flipper_type_4_file_has_the_message_only():
    message = frame(CHIPS["st25ta64k"], url=URL, text="")[2:]
    text = (
        "Filetype: Flipper NFC device\nVersion: 4\nDevice type: Type 4 Tag\nUID: 02 C4 00 00 00 00 01\n"
        f"NDEF Data Size: {len(message)}\nNDEF Data: {message[:16].hex(' ')}\n"
        f"NDEF Data: {message[16:].hex(' ')}\n"
    )
    dump = decode_dump(text.encode(), ".nfc")
    assert (dump.complete, read_frame(dump.tag_type, dump.user_area).links) == (False, [URL])


@pytest.mark.parametrize(
    ("name", "suffix", "pattern", "replacement", "cause"),
    [
        ("ntag213", ".nfc", r"Page 9: .*\n", "", "'Page 9' is missing"),
        ("ntag213", ".nfc", r"Page 9: ..", "Page 9: ??", "not pairs of hex digits"),
        ("ntag213", ".nfc", r"Page 9: ..", "Page 9:", "3 bytes instead of 4"),
        ("ntag213", ".nfc", r"Page 9:", "Page 8:", "more than once"),
        ("ntag213", ".nfc", r"Pages read: 45", "Pages read: 0", "password"),
        ("ntag213", ".nfc", r"Version: 4", "Version: 5", "version 5"),
        ("ntag213", ".nfc", r"NFC device", "NFC keys", "Filetype"),
        ("ntag213", ".nfc", r"type: NTAG/Ultralight", "type: Mifare Classic", "Mifare Classic"),
        ("slix2", ".nfc", r"Block Count: 80\n", "", "none of its memory"),
        ("slix2", ".nfc", r"Block Count: 80", "Block Count: 79", "320 bytes instead of 316"),
        ("ntag213", ".json", r' *"9": .*\n', "", "block 9 is missing"),
        ("ntag213", ".json", r'"9":', '"8":', "more than once"),
        ("ntag213", ".json", r'"mfu"', '"ndef"', "hf mfu dump"),
        ("ntag213", ".json", r'"mfu"', "[]", "FileType"),
        ("ntag213", ".json", r"}\n$", "", "not valid JSON"),
        ("slix2", ".json", r'"pagescount": "50"', '"pagescount": "80"', "declares 128 blocks"),
    ],
)
def test_a_spoilt_file_names_its_fault(tmp_path, name, suffix, pattern, replacement, cause):
    path = save(tmp_path, name, suffix)
    path.write_text(re.sub(pattern, replacement, path.read_text()))
    with pytest.raises(DumpError, match=cause) as caught:
        read_dump(path)
    assert str(path) in str(caught.value)


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (b"", ".bin", "empty"),
        (b"\x89PNG" * 50, ".bin", "it is a picture"),
        (b"abc" * 50, ".bin", "not the memory"),
        (b"Serial number: 04:11", ".txt", "The formats read are"),
        (bytes(1_000_001), ".bin", "more than"),
        (b"\x04\x00\x81", ".nfc", "call it .bin"),
        (b"04112233\n0411\n", ".eml", "line 2"),
        (b"[" * 50_000, ".json", "not valid JSON"),
    ],
    ids=range(8),
)
def test_what_is_no_dump(data, suffix, cause):
    with pytest.raises(DumpError, match=cause):
        decode_dump(data, suffix)


def test_writing_checks_the_suffix_the_size_and_the_uid(tmp_path):
    tag = used_tag("ntag213")
    for file, uid, image, cause in [
        ("a.eml", "04" * 7, tag.image(), "must end in"),
        ("a.bin", "04" * 7, tag.user_area(), "not the whole memory"),
        ("a.nfc", "0411", tag.image(), "UID"),
    ]:
        with pytest.raises(DumpError, match=cause):
            write_dump(tmp_path / file, tag.chip, uid, image)


def test_every_real_dump_gives_what_its_source_says(dumps_dir):
    sections = re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", (dumps_dir / "SOURCES.md").read_text(), re.M | re.S)
    assert {name for name, _ in sections} == {
        path.name for path in dumps_dir.iterdir() if path.suffix != ".md"
    }
    for name, section in sections:
        chip, said = (re.search(rf"^- {key}: (.*)", section, re.M)[1] for key in ("Chip", "NDEF"))
        dump = read_dump(dumps_dir / name)
        found = read_frame(dump.tag_type, dump.user_area)
        assert re.search(r"NTAG\d+|SLIX2|Type 5", chip)[0].lower() in dump.chip_name.lower(), name
        if size := re.match(r"\d+ bytes", said):
            assert size[0] in found.detail, name
            assert found.links == re.findall(r"URI `(.*?)`", said), name
            assert found.texts == re.findall(r"text `(.*?)`", said), name
        else:
            kind = {"empty": "empty", "none": "foreign", "damaged": "damaged"}[re.match(r"\w+", said)[0]]
            assert (found.kind, found.links) == (kind, []), name
        assert bool(dump.notes) == ("edited" in name), name


@pytest.mark.parametrize("stem", ["pm3-ntag216-blank", "pm3-slix2-openprinttag-misread"])
def test_real_dumps_agree_across_formats(dumps_dir, stem):
    dumps = [read_dump(path) for path in dumps_dir.glob(f"{stem}.*")]
    assert len(dumps) > 1 and len(set(dumps)) == 1
    assert dumps[0].uid.startswith(("04", "E004"))


@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("ntag213", "flipper-v4-ntag213-text.nfc"),
        ("slix2", "flipper-v4-slix2-no-ndef.nfc"),
        ("ntag216", "pm3-ntag216-blank.json"),
        ("slix2", "pm3-slix2-openprinttag-misread.json"),
    ],
)
def test_our_files_have_the_keys_of_real_ones_in_their_order(dumps_dir, tmp_path, name, real):
    def shape(path):
        if path.suffix == ".nfc":
            return re.findall(r"^(\w.*?):", path.read_text().partition("# SLIX specific")[0], re.M)
        root = json.loads(path.read_text())
        return [
            root["FileType"],
            *((key, len(value)) for key, value in (root["Card"] | root["blocks"]).items()),
        ]

    theirs = shape(dumps_dir / real)
    assert shape(save(tmp_path, name, (dumps_dir / real).suffix))[: len(theirs)] == theirs
