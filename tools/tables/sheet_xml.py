"""What calamine does not tell about a sheet, from the workbook's XML: its reach, and padded numbers.

calamine lays out the whole rectangle up to a sheet's last cell, however empty it is. So the reach has to be
known before the sheet is loaded.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

ODS_CONTENT = "content.xml"

_BLOCK_BYTES = 1 << 20
_XLSX_CELL = re.compile(
    rb'<(?:\w+:)?c(?= )(?=[^>]* r="([A-Z]{1,3})(\d{1,9})")'
    rb'(?:(?=[^>]* t="[^n])|(?=[^>]* s="(\d+)")|)[^>]*(?<!/)>'
)
"""A cell that has a value: its column, its row and, if it is a number, its style."""
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,9})"')


class SheetFacts(NamedTuple):
    cells: int = 0
    """How many have a value."""
    lowest: tuple[int, int] = (0, 0)
    """The row and column, from 1, of the last cell."""
    rightmost: tuple[int, int] = (0, 0)
    """The column and row of the cell that is furthest to the right."""
    padded: Mapping[int, list[tuple[int, int]]] = {}
    """By row from 0, the columns and widths of the numbers that a format such as 000 shows as 007."""


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def xlsx_facts(archive: ZipFile, names: list[str]) -> dict[str, SheetFacts]:
    """For each of these sheets. Empty if the archive is another kind of workbook."""
    parts = archive.namelist()
    if "xl/workbook.xml" not in parts:
        return {}
    targets = {
        link.get("Id"): link.get("Target", "")
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    widths = _padding_by_style(archive.read("xl/styles.xml")) if "xl/styles.xml" in parts else {}
    facts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if (name := sheet.get("name", "")) in names:
            target = next((targets[id_] for key, id_ in sheet.items() if key.endswith("}id")), "")
            if (part := "xl/" + target.removeprefix("/").removeprefix("xl/")) in parts:
                facts[name] = _sheet_facts(archive, part, widths)
    return facts


def _padding_by_style(xml: bytes) -> dict[bytes, int]:
    styles = ElementTree.fromstring(xml)
    codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("*/{*}numFmt")}
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: len(code) for index, code in enumerate(used) if re.fullmatch("00+", code)}


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The XML in pieces that cut no tag."""
    with archive.open(part) as file:
        rest = b""
        while block := file.read(_BLOCK_BYTES):
            whole, mark, after = block.rpartition(b"<")
            yield rest + whole
            rest = mark + after if mark else b""
        yield rest


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _sheet_facts(archive: ZipFile, part: str, widths: dict[bytes, int]) -> SheetFacts:
    count, lowest, rightmost, padded = 0, (0, 0), (0, 0), defaultdict(list)
    for block in _blocks(archive, part):
        if not (cells := _XLSX_CELL.findall(block)):
            continue
        letters, digits, styles = zip(*cells, strict=True)
        columns, rows = list(map(_column_number, letters)), list(map(int, digits))
        count += len(cells)
        lowest = max(lowest, *zip(rows, columns, strict=True))
        rightmost = max(rightmost, *zip(columns, rows, strict=True))
        for row, column, style in zip(rows, columns, styles, strict=True) if widths else ():
            if style in widths:
                padded[row - 1].append((column - 1, widths[style]))
    return SheetFacts(count, lowest, rightmost, padded)


def ods_facts(archive: ZipFile) -> SheetFacts:
    """For all of its sheets as one."""
    count, lowest, rightmost, row, column = 0, (0, 0), (0, 0), 0, 0
    for block in _blocks(archive, ODS_CONTENT):
        for tag, attributes in _ODS_TAG.findall(block):
            times = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column = row + times, 0
            else:
                column += times
                if b"value-type=" in attributes:
                    count, lowest, rightmost = (
                        count + 1,
                        max(lowest, (row, column)),
                        max(rightmost, (column, row)),
                    )
    return SheetFacts(count, lowest, rightmost)
