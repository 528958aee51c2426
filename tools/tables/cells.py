"""What spreadsheets and exports do to a single cell, and how to undo or notice it."""

import re
import unicodedata
from typing import Literal

from tagformat.text import printable
from tools.tables.writing import FORMULA_STARTS

MAX_ID_CHARACTERS = 200
NO_VALUE = frozenset(("-", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N"))

_INVISIBLE = "\ufeff\u200b\u200e\u200f"
_FULL_WIDTH_NUMBER = re.compile(r"[-+.,:/ 0-9\uff0b-\uff1a]+")
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d\d")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#{3,})")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def clean(cell: str) -> str:
    """One spelling for cells that look alike, without the wrappings that keep a cell as text."""
    text = cell.strip()
    if not text.isascii():
        form: Literal["NFC", "NFKC"] = "NFKC" if _FULL_WIDTH_NUMBER.fullmatch(text) else "NFC"
        text = unicodedata.normalize(form, text.replace("\xa0", " ").strip(_INVISIBLE).strip())
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        return text[2:-1].strip()
    if text.startswith("'") and (text[1:].isdigit() or text[1:].lstrip().startswith(FORMULA_STARTS)):
        return text[1:].lstrip()
    return text


def one_line(text: str) -> str:
    """A name that can be shown in a list or a terminal."""
    return text if text.isprintable() else " ".join(printable(_COLOUR_CODE.sub("", text)).split())


def check_id(text: str) -> None:
    """Raise ValueError, with a cause that goes on from "the item ...", if this cannot be the id meant."""
    if len(text) > MAX_ID_CHARACTERS:
        raise ValueError(f"has {len(text):,} characters, and the limit for an id is {MAX_ID_CHARACTERS}.")
    if text.isalnum():
        return
    if printable(text) != text:
        raise ValueError("has a line break or another control character in it. Is a quotation mark astray?")
    if _ROUNDED_ID.fullmatch(text):
        raise ValueError(
            "is a number that a spreadsheet has rounded. Format the column as text and refill it."
        )
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError("is a spreadsheet's error, not an id. Mend the cell, or delete the row.")
