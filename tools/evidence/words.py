"""Texts as vectors, in any script and with no dictionary. Rare parts count for more than common ones."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count

import numpy as np
from scipy import sparse

_GROUP_LENGTHS = (3, 4, 5)
_STEM_LENGTH = 6
_LONGEST_TEXT = 600
"""In characters. A description's opening says what the item is."""
_COMMON = 0.5
"""What more than this share of the items have tells nothing."""
_DOUBT = 60.0
"""Added to a vector's squared length, so that a short, common name such as "Untitled" is like little else."""
# Thai, Lao, Burmese, Khmer, kana and Chinese characters are written with no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")


class _Letters(dict[int, str | None]):
    """For `str.translate`: keeps letters and vowel signs, drops accents, and makes spaces of all else."""

    def __missing__(self, code: int) -> str | None:
        character = chr(code)
        is_accent = "\u0300" <= character <= "\u036f"
        self[code] = None if is_accent else character if unicodedata.category(character)[0] in "LM" else " "
        return self[code]


_LETTERS = _Letters()


def words_of(text: str) -> list[str]:
    """Without case, accents or numbers. A run with no spaces gives each two characters in a row."""
    plain = unicodedata.normalize("NFKD", text[:_LONGEST_TEXT]).casefold().translate(_LETTERS)
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(_groups(run[0], 2)) or run[0]} ", plain).split()


def _groups(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def letter_groups(word: str) -> list[str]:
    """These match across endings and inside compounds, which suits names."""
    return [group for length in _GROUP_LENGTHS for group in _groups(f" {word} ", length)]


def stem(word: str) -> list[str]:
    return [word[:_STEM_LENGTH]]


def incidence(rows: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    """A matrix with 1 where a row has a value, and the value of each column."""
    columns: dict[str, int] = defaultdict(count().__next__)
    found = [[columns[value] for value in dict.fromkeys(row)] for row in rows]
    indices = np.fromiter(chain.from_iterable(found), np.int32)
    bounds = np.cumsum([0, *map(len, found)], dtype=np.int32)
    cells = np.ones(len(indices), np.float32), indices, bounds
    return sparse.csr_array(cells, (len(found), len(columns))), list(columns)


def text_vectors(texts: Sequence[str], parts_of: Callable[[str], list[str]]) -> sparse.csr_array:
    """A row for each text. The product of two rows is near 1 for the same text, and 0 for unrelated ones."""
    by_word, words = incidence(map(words_of, texts))
    vectors = by_word @ incidence(map(parts_of, words))[0]
    share = np.bincount(vectors.indices, minlength=vectors.shape[1]) / len(texts)
    vectors.data = np.where(share > _COMMON, 0, -np.log(share)).astype(np.float32)[vectors.indices]
    lengths = np.sqrt((vectors * vectors).sum(1) + _DOUBT)
    vectors.data /= lengths.repeat(np.diff(vectors.indptr))
    vectors.eliminate_zeros()
    vectors.sort_indices()
    return vectors
