"""The order in which people expect rooms and floors: Room 2 before Room 10, and the basement first."""

import re
import unicodedata
from math import inf

_ROMAN_WORD = re.compile(r"\b(?=[IVX])(X{0,4})(IX|IV|V?I{0,3})\b")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
# The words for floors in the languages that the screens have, without accents. The first that fits holds.
_LEVELS = {
    r"(lower|under)\W?ground|lg|souterrain|seminterrato|semisotano": -0.5,
    r"basement|cellar|crypt|b(?=\d)\d+|ug|unter\w*|keller\w*|sous.sol|sotano|interrato": -1,
    r"upper ground|mezzanine?|mezzanino|zwischen\w*|hochparterre|entresol|entre(suelo|planta)|ammezzato": 0.5,
    r"ground|g|gf|main|eg|erdgeschoss|parterre|rez.de.chaussee|rdc|baja|pb|(pian)?terr(a|eno)": 0,
    r"lower": -0.5,
    r"first|erste[rs]?|premier|primera?|primo": 1,
    r"second[eo]?|zweite[rs]?|deuxieme|segund[ao]": 2,
    r"third|dritte[rs]?|troisieme|tercera?|terzo": 3,
    r"fourth|vierte[rs]?|quatrieme|cuart[ao]|quarto": 4,
    r"fifth|funfte[rs]?|cinquieme|quint[ao]": 5,
    r"sixth|sechste[rs]?|sixieme|sext[ao]|sesto": 6,
    r"upper|upstairs|og|ober\w*": 1,
    r"top|attic|roof\w*|dg|dach\w*|combles|atico|sottotetto": 1000,
}

Key = list[str | int]


def room_key(name: str) -> Key:
    """Text and numbers by turns, so that any two can be compared."""
    in_digits = _ROMAN_WORD.sub(lambda found: str(10 * len(found[1]) + _ROMAN_UNITS.index(found[2])), name)
    pieces = re.split(r"(\d{1,18})", _plain(in_digits))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def floor_key(name: str) -> tuple[float, Key]:
    """From the bottom up. Floors whose height the name does not tell come last."""
    text = _plain(name).replace("\N{MINUS SIGN}", "-")
    worded = next((level for words, level in _LEVELS.items() if re.search(rf"\b({words})\b", text)), inf)
    if not (number := re.search(r"(?:(?<!\w)-)?\d{1,18}", text)):
        return worded, room_key(name)
    # The second basement lies under the first.
    return -abs(int(number[0])) if worded < 0 else int(number[0]), room_key(name)


def _plain(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
