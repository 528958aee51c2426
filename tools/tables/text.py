"""Turns the bytes of a text file into text."""

from typing import NamedTuple

from charset_normalizer import from_bytes


class Text(NamedTuple):
    text: str
    encoding: str


def decode_text(data: bytes) -> Text | None:
    """By the byte order mark, or else as UTF-8, or else as Windows-1252. None if it is none of them."""
    # A sample of one character turns off the library's guessing by language, which misreads short lists of
    # names. What remains is the first encoding in which all of the bytes are valid.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    return None if match is None else Text(str(match), match.encoding)
