"""What a single heading says, under the prefixes, types, languages and numbers that exports add to it."""

import locale
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

_LONGEST_HEADING = 100
"""Every cell of the first rows is tried as a heading, and taking long texts apart would be slow."""
_BRACKETS = re.compile(r"(?<=.)[(\[]([^()\[\]]*)[)\]]")
_TYPE = re.compile(r"(:(token|float)(_seq)?|:(str|string|int|integer)|\s*\^\^\S+)(?=\s|$)", re.I)
_REGION = r"(?:[-_](?:[A-Z]{2}|us|gb|Han[st]))?"
# Title_DE, title@de, TitleDe, Title en-GB; and de_title.
_LANGUAGE_BESIDE = (
    re.compile(rf"(?P<rest>.+?)(?:[\W_]+|(?<=[a-z])(?=[A-Z]))(?P<language>[^\W\d_]+){_REGION}"),
    re.compile(r"(?P<rest>.+)[\W_](?P<language>[^\W\d_]+)"),
    re.compile(r"(?P<language>[^\W\d_]+)[\W_]+(?P<rest>.+)"),
)
_OTHER_NAMES = {
    "en": "eng englisch anglais ingles inglese", "de": "deu ger allemand aleman tedesco",
    "fr": "fra fre francais franzosisch frances francese", "es": "spa espanol spanisch espagnol spagnolo",
    "it": "ita italiano italienisch italien", "nl": "nld dut nederlands", "pt": "por portugues",
    "cy": "welsh cymraeg", "zh": "chinese", "uk": "ukrainian", "ar": "ara", "he": "heb", "ja": "jpn jp",
    "no": "no norsk", "id": "indonesian",
}  # fmt: skip
_LANGUAGES = (
    {name: alias[:2] for name, alias in locale.locale_alias.items() if name.isalpha() and len(name) > 3}
    | {name[:2]: name[:2] for name in locale.windows_locale.values() if name[2:3] == "_"}
    | {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
)
ALSO_WORDS = frozenset(("no", "hi", "lo", "is", "as", "or", "my", "am", "sq", "tn", "th"))
"""Language codes that more often mean something else, as in `Artist No` and `image_hi`."""


class Meaning(NamedTuple):
    key: str
    language: str = ""
    prefixed: bool = False


@lru_cache(8192)
def key(heading: str) -> str:
    """A heading without letter case, accents, spacing, punctuation or a unit in brackets."""
    bare = _BRACKETS.sub("", heading[:200]).replace("#", "no").replace("№", "no")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare.casefold())))


def meanings(heading: str) -> Iterator[Meaning]:
    """The ways to read a heading, from the most literal on."""
    if len(heading.strip()) > _LONGEST_HEADING:
        return
    text = _TYPE.sub("", unicodedata.normalize("NFKC", heading).strip())
    bracketed = (language_named(re.sub(r"[-_].*", "", inside)) for inside in _BRACKETS.findall(text))
    text = _BRACKETS.sub("", text).strip()
    ways = [(text, next(filter(None, bracketed), ""))]
    for pattern in _LANGUAGE_BESIDE:
        match = pattern.fullmatch(text)
        if match and key(match["language"]) != "id" and (language := language_named(match["language"])):
            ways.append((match["rest"], language))
    yield from (Meaning(key(rest), language) for rest, language in ways)
    if text.casefold().startswith("current quantity "):  # Square adds the name of the shop.
        yield Meaning("currentquantity")
    for rest, language in ways:
        yield from (Meaning(key(rest[mark.end() :]), language, True) for mark in re.finditer("[:.]", rest))


def language_named(word: str) -> str:
    """The code for a word such as "DE" or "German". Empty if it names no language."""
    return _LANGUAGES.get(key(word), "")


def without_number(heading: str) -> str:
    return re.sub(r"#?\d+", "", heading[:200])


def numbered_series(headings: Sequence[str]) -> list[dict[int, int]]:
    """Headings that differ only in a number, as `Stop 1` and `Stop 2` do: each number's position."""
    series: dict[str, dict[int, int]] = {}
    for at, heading in enumerate(headings):
        if len(numbers := re.findall(r"\d+", heading[:200])) == 1:
            series.setdefault(without_number(heading).strip().casefold(), {})[int(numbers[0])] = at
    return [positions for positions in series.values() if len(positions) > 1]
