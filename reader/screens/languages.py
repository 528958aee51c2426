"""The languages that a venue offers: ours, those of its own files, and those of its catalogue."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from tagformat.errors import TagtrailError

LANGUAGES_FOLDER = "languages"
WORDS = Path(__file__).with_name("words")
_CODE = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?")
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}
_BLANK = re.compile(r"\{\w+\}")
_NEVER_BORROWED = ("language.name", "language.direction", "language.credit")


class LanguageFileError(TagtrailError):
    """A file in a venue's `languages` folder can't be used."""


class Language(NamedTuple):
    code: str
    content: str
    """The language in which the catalogue is shown: this one, if any item is written in it."""
    words_in: str
    """The language of the screens' own words: this one, if there is a file for it."""
    direction: str
    words: dict[str, str]

    def describe(self) -> dict[str, str]:
        name = self.words.get("language.name", "") if self.words_in == self.code else ""
        return {key: getattr(self, key) for key in self._fields if key != "words"} | {"name": name}


def offered_languages(own: str, written_in: set[str], folder: Path | None) -> list[Language]:
    """The venue's `own` language comes first. Words that a language lacks come from that, or from English."""
    files = {path.stem: _read_words(path) for path in sorted(WORDS.glob("*.json"))}
    english = dict(files["en"])
    for path in sorted((folder / LANGUAGES_FOLDER).glob("[!.]*.json") if folder else ()):
        code, words = path.stem.lower().replace("_", "-"), _read_words(path)
        _check(path, code, words, english)
        files[code] = files.get(code, {}) | {key: text for key, text in words.items() if text.strip()}

    def words_of(code: str) -> dict[str, str]:
        return files.get(code.partition("-")[0], {}) | files.get(code, {})

    usual = own if words_of(own) else "en"
    spare = {key: text for key, text in (files["en"] | words_of(usual)).items() if key not in _NEVER_BORROWED}

    def language(code: str) -> Language:
        base = code.partition("-")[0]
        words_in = code if code in files else base if base in files else usual
        words = spare | words_of(words_in)
        direction = "rtl" if words_in.partition("-")[0] in _RIGHT_TO_LEFT else "ltr"
        content = code if {code, base} & written_in else own
        return Language(code, content, words_in, words.get("language.direction", direction), words)

    return [
        language(code)
        for code in dict.fromkeys([own, *sorted({*files, *written_in})])
        if _CODE.fullmatch(code)
    ]


def _read_words(path: Path) -> dict[str, str]:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), dict[str, str])
    except UnicodeDecodeError:
        raise LanguageFileError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise LanguageFileError(f"{path} is not a language file: {error}.") from None


def _check(path: Path, code: str, words: dict[str, str], english: dict[str, str]) -> None:
    if not _CODE.fullmatch(code):
        raise LanguageFileError(
            f"{path} must be named by its language's code, such as nl.json or pt-br.json."
        )
    if words.get("language.direction", "ltr") not in ("ltr", "rtl"):
        raise LanguageFileError(f"In {path}, language.direction must be ltr or rtl.")
    for key, text in words.items():
        if key in english and (strange := set(_BLANK.findall(text)) - set(_BLANK.findall(english[key]))):
            raise LanguageFileError(
                f"In {path}, {key} has {min(strange)}. Keep the braces as in the English: {english[key]}"
            )
