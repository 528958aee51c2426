"""Names the kinds of file that people offer in place of a table or a tag dump."""

import re

_SIGNATURES = {
    "a MARC file": rb"\d{5}[a-z][a-z].{3}22\d{5}.{3}45|=LDR  ",
    "a MARCXML file": rb"<.*MARC21",
    "an HTML page": rb"(?i:<!doctype html|<html|<table)",
    "an XML file": rb"<\?xml|<[\w:]+ xmlns",
    "an RTF document": rb"\{\\rtf",
    "a JSON file": rb'(\[\s*)?\{\s*"[^"]*"\s*:',
    "a RIS file": rb"TY  - ",
    "a BibTeX file": rb"@[A-Za-z]+\{",
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP",
    "an SQLite database": rb"SQLite format 3\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE) DB",
    "a Parquet file": rb"PAR1\x15",
    "a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ",
}


def kind_of_file(data: bytes) -> str | None:
    """Such as "a MARC file", from how the file starts. None for any kind that is not listed here."""
    start = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((kind for kind, pattern in _SIGNATURES.items() if re.match(pattern, start, re.DOTALL)), None)
