"""Turns the bytes of a text file into text."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from tools.tables.errors import TableError, quoted
from tools.tables.options import TableOptions

# Nearly any bytes are valid in Windows-1252. These are what other encodings look like in it: whole words of
# accents (Cyrillic, Greek, Japanese), a symbol inside a word (Polish), and the pairs of UTF-8.
_NOT_WESTERN = re.compile(r"[À-ÿ]{3}|[^\0-\x7f]{4}|[^\W\d][£¥±³¶¹¼¾¿][a-zà-ÿ]|[Â-Å][^\0-\x7fÀ-ÿ]|â[€‚]")  # noqa: RUF001


def decode_text(path: Path, data: bytes, options: TableOptions) -> str:
    """As `--encoding` says, or else as UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    if options.encoding:
        return _decode_as(options.encoding, path, data, options)
    # A sample of one character turns off the library's guessing by language, which misreads short lists of
    # names. What remains is the first encoding in which all of the bytes are valid.
    known = ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = from_bytes(data, steps=1, chunk_size=1, cp_isolation=known, preemptive_behaviour=False).best()
    text, is_unicode = str(match), match is not None and match.encoding != "cp1252"
    if options.earlier.encoding and not is_unicode:
        return _decode_as(options.earlier.encoding, path, data, options)
    if match is None or "\0" in text or (not is_unicode and _NOT_WESTERN.search(text)):
        raise TableError(
            str(path),
            "the encoding of this file is not certain. Save it as CSV UTF-8, or name it: --encoding utf-8 "
            "for UTF-8 with a damaged byte, --encoding cp1251 for Cyrillic, or another such as cp1250, "
            "cp1252, shift-jis or --encoding utf-16-le.",
        )
    if not is_unicode and (sample := re.search(r"[^\0-\x7f].{0,20}", text)):
        options.note(f"{path}: read as Windows-1252. If {quoted(sample[0])} looks wrong, use --encoding.")
    return text


def _decode_as(encoding: str, path: Path, data: bytes, options: TableOptions) -> str:
    try:
        text = data.decode(encoding, "replace")
    except (LookupError, UnicodeError):
        raise TableError(str(path), f"--encoding {encoding} is not an encoding of text.") from None
    if (bad := text.count("\ufffd")) > max(3, text.count("\n") // 20) or "\0" in text:
        raise TableError(str(path), f"--encoding {encoding} does not fit this file. Name another.")
    if bad:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        options.note(f"{path}: bytes that are not {encoding}, read as U+FFFD: {bad:,}, from line {line}.")
    return text
