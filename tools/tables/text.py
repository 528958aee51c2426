"""Turns the bytes of a text file into text."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from tagformat.messages import Message, Remedy, Step
from tools.tables.errors import TableError, quoted
from tools.tables.options import TableOptions

# Nearly any bytes are valid in Windows-1252. These are what other encodings look like in it: whole words of
# accents (Cyrillic, Greek, Japanese), a symbol inside a word (Polish), and the pairs of UTF-8.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{3}|[^\0-\x7f]{4}|[^\W\d][£¥±³¶¹¼¾¿][a-zà-ÿ]|[Â-Å][^\0-\x7fÀ-ÿ]|â[€\u201a]|\ufffd"
)
_OTHER_ENCODING = Remedy(Step.CHOOSE_ENCODING, "read it in another way")


def decode_text(path: Path, data: bytes, options: TableOptions) -> str:
    """As `--encoding` says, or else as Unicode, or else as the earlier file was or as Windows-1252."""
    # A sample of one character turns off the library's guessing by language, which misreads short lists of
    # names. What remains is the first of these encodings in which all of the bytes are valid.
    match = from_bytes(
        data, 1, 1, cp_isolation=["utf_8", "utf_16", "utf_32"], preemptive_behaviour=False
    ).best()
    if match is not None and not options.encoding and "\0" not in str(match):
        return str(match)
    as_utf8 = data.decode("utf-8", "replace")
    # Other encodings form a valid UTF-8 character only by chance, so a stray byte is outnumbered by those.
    has_stray_byte = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) > 4 * as_utf8.count("\ufffd") > 0
    named = options.encoding or ("utf-8" if has_stray_byte else options.earlier.encoding)
    try:
        text = data.decode(named or "cp1252", "replace")
    except (LookupError, UnicodeError):
        raise TableError(
            path.name, Message(f"{named} is not an encoding of text.", _OTHER_ENCODING)
        ) from None
    fits = text.count("\ufffd") <= max(3, text.count("\n") // 20) if named else not _NOT_WESTERN.search(text)
    if not fits or "\0" in text:
        cause = f"this is not text in {named or 'UTF-8 or Windows-1252'}. Save it as CSV UTF-8."
        raise TableError(path.name, Message(cause, _OTHER_ENCODING))
    if doubt := re.search(r"\ufffd[^\r\n]{0,20}" if named else r"[^\0-\x7f][^\r\n]{0,20}", text):
        line = text.count("\n", 0, doubt.start()) + 1
        cause = f"has bytes that are not {named}" if named else "is read as Windows-1252"
        found = f"{path.name}: line {line} {cause}. Check that {quoted(doubt[0])} looks right."
        options.note(Message(found, _OTHER_ENCODING))
    return text
