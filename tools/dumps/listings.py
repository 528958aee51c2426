"""The memory listings that the phone apps NFC Tools and NXP TagInfo share, with one page to a line."""

import re

from tools.dumps import type2, type5
from tools.dumps.dump import Dump, DumpError

# TagInfo has -- for a reserved byte, and XX for one that it could not read.
_BYTE = r"(?:[0-9A-F]{2}|--|XX)"
_PAGE = rf"(?P<data>{_BYTE}(?:[ :]{_BYTE}){{3}})"
_LINES = [
    (re.compile(pattern, re.IGNORECASE), base)
    for pattern, base in (
        (rf"\[ ?{_PAGE} ?\] Addr?\. (?P<page>[0-9A-F]{{1,4}})\b", 16),
        (rf"Addr?\. (?P<page>[0-9A-F]{{1,4}}) :[^\[\n]{{0,60}}\[ ?{_PAGE} ?\]", 16),
        (rf"\[(?P<page>[0-9A-F]{{2,4}})\] [^\n]{{0,5}}?(?<= ){_PAGE}(?! {_BYTE}\b)", 16),
        (rf"<address>(?P<page>\d{{1,4}})</address>\s*<data[^<>]*>{_PAGE}<", 10),
    )
]


def decode(text: str) -> Dump | None:
    """None if the text is no such listing."""
    # Before this heading, TagInfo lists the NDEF message and the capability container in the same way.
    listing = re.sub(r"[ \t\xa0]+", " ", text.rpartition("Memory content")[2])
    pages: dict[int, str] = {}
    for pattern, base in _LINES:
        for line in pattern.finditer(listing):
            if pages.setdefault(int(line["page"], base), line["data"]) != line["data"]:
                raise DumpError(f"page {line['page']} is there more than once, with different values.")
    if not pages:
        return None
    if gap := set(range(max(pages))).difference(pages):
        raise DumpError(f"page {min(gap):02X} is missing from its listing of the memory.")
    digits = "".join(pages[page] for page in sorted(pages)).upper().replace("--", "00")
    digits = re.sub("[ :]", "", digits)
    whole, readable = (bytes.fromhex(part) for part in (digits.replace("X", "0"), digits.partition("X")[0]))
    if whole.startswith((b"\xe1", b"\xe2")) and not type2.has_check_bytes(whole):
        return type5.decode(readable, None)
    return type2.decode(readable, type2.model_of(b"", whole) or type2.model_by_cc(whole))
