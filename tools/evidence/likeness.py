"""Which items are alike, by the catalogue's words alone. Closed and retired items take no part.

Each item is a sparse vector, and likeness is the product of two of them. Comparing all items with all others
would take time by the square of the catalogue. So the items that share something common are split into small
circles, an item's candidates are those that it meets in most circles, and only those are compared in full.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from reader.core.catalogue import Catalogue, Item
from reader.core.ranking.evidence import (
    ALIKE,
    Bond,
    Evidence,
    EvidenceError,
    Likeness,
    decode_evidence,
    empty_table,
    encode_evidence,
)
from reader.core.ranking.item_table import Floats, Ints
from reader.storage.files import write_atomically
from tools.evidence.sparse_rows import places_in_rows, row_blocks, strongest
from tools.evidence.words import incidence, letter_groups, stem, text_vectors, words_of

WIDTH = 24
_METHOD = 1
"""Raise it when the result changes, so that saved likeness is worked out afresh."""
_CANDIDATES = 40
_PRODUCTS = 200_000_000
"""Circles are as large as this many multiplications allow, so a small catalogue is compared in full."""
_SMALLEST_CIRCLE = 12
_MOST_KEYWORDS = 32
# What each label adds to likeness, if the two items alone share it. A label that many have adds less.
_MAKER, _KEYWORDS, _KIND, _PERIOD = 1.0, 1.0, 0.3, 0.2
_FAINTEST = 0.02
_NEAR_COPY = 0.75
"""The product of two names from which on they are near-copies, if the maker is the same."""
_LARGEST_FAMILY = 0.75
"""Where more of the catalogue has one name, as with "Item 1" and "Item 2", the name says nothing."""
_MOST_NEAR_COPIES = 8
_NOBODY = frozenset(
    ("unknown", "anonymous", "anon", "unidentified", "various", "unbekannt", "anonym", "anonyme", "inconnu",
     "anonimo", "desconocido", "sconosciuto", "ignoto", "onbekend", "anoniem", "unrecorded", "unattributed",
     "unsigned")
)  # fmt: skip
_NOT_GIVEN = re.compile(r"\b(not|no) (recorded|known|identified|stated|given|applicable|maker|artist)\b")


class _Label(NamedTuple):
    """All that likeness reads of an item."""

    name: str
    description: str
    maker: str
    keywords: Sequence[str]
    kind: str
    period: str


def likeness_of(catalogue: Catalogue, folder: Path | None = None) -> Likeness:
    """This is slow, so the result is kept in the venue's `folder` until the words change."""
    shown = np.array(catalogue.on_show, np.intp)
    labels = [_label(catalogue.items[number]) for number in shown]
    if folder is None:
        return _likeness(len(catalogue), shown, labels)
    saved = folder / "likeness.cache"
    digest = sha256(msgspec.msgpack.encode([_METHOD, len(catalogue), shown.tolist(), labels])).digest()
    with suppress(OSError, EvidenceError):
        data = saved.read_bytes()
        if data.startswith(digest) and (found := decode_evidence(data.removeprefix(digest)).likeness):
            return found
    found = _likeness(len(catalogue), shown, labels)
    # A folder that can't be written to only costs time.
    with suppress(OSError):
        write_atomically(saved, digest + encode_evidence(Evidence(found)), durable=False)
    return found


def _label(item: Item) -> _Label:
    """Each part in the first language that has it."""
    parts = (
        next(filter(None, (getattr(content, field) for content in item.content)), "")
        for field in _Label._fields[1:]
    )
    label = _Label(item.name, *parts)
    words = words_of(label.maker)
    return (
        label._replace(maker="")
        if _NOBODY.intersection(words) or _NOT_GIVEN.search(" ".join(words))
        else label
    )


def _likeness(items: int, shown: Ints, labels: list[_Label]) -> Likeness:
    table, family = empty_table(ALIKE, items, WIDTH), np.arange(items, dtype=np.int32)
    if len(labels) < 2:
        return Likeness(table, family)
    names = text_vectors([label.name for label in labels], letter_groups)
    descriptions = text_vectors([label.description for label in labels], stem)
    keywords = _Keywords([label.keywords[:_MOST_KEYWORDS] for label in labels])
    makers = _rarities([[label.maker] for label in labels]) * _MAKER**0.5
    kinds = _rarities([[label.kind] for label in labels]) * _KIND**0.5
    periods = _rarities([[label.period] for label in labels]) * _PERIOD**0.5
    parts = names, descriptions, makers, keywords.vectors, kinds, periods
    ours, theirs = _candidates(sparse.hstack(parts, "csr", np.float32))
    by_name, by_description, by_maker, by_keywords, by_kind, by_period = (
        _products(part, ours, theirs) for part in parts
    )
    # Squared, so that many chance matches of a few letters don't add up to one real match.
    by_words = by_name**2 + by_description**2
    by_labels = by_maker + by_keywords + by_kind + by_period
    families = _families(labels, ours[by_name >= _NEAR_COPY], theirs[by_name >= _NEAR_COPY])
    family[shown] = shown[families]

    strength, is_copy = by_words + by_labels, families[ours] == families[theirs]
    strength[is_copy & (places_in_rows(ours, theirs, strength * is_copy) >= _MOST_NEAR_COPIES)] = 0
    places = places_in_rows(ours, theirs, strength)
    kept = np.flatnonzero((places < WIDTH) & (strength >= _FAINTEST))
    # A reason names a label where one is shared, since "similar" tells the visitor less.
    bonds = np.select(
        [(by_maker > 0) & (by_maker >= by_keywords), by_keywords > 0, by_period > by_words + by_kind],
        [Bond.MAKER, Bond.KEYWORD, Bond.PERIOD],
        Bond.WORDS,
    )
    columns = shown[theirs], by_words, by_labels, bonds, keywords.rarest_shared(ours, theirs)
    for name, column in zip(ALIKE.names or (), columns, strict=True):
        table[name][shown[ours[kept]], places[kept]] = column[kept]
    return Likeness(table, family)


def _plain(value: str) -> str:
    return " ".join(value.casefold().split())


def _rarities(values: Sequence[Sequence[str]]) -> sparse.csr_array:
    """Vectors whose product is near 1 for a value that few items share, and 0 for one that all have."""
    vectors, _ = incidence((_plain(value) for value in row if value.strip()) for row in values)
    share = np.bincount(vectors.indices, minlength=vectors.shape[1]) / len(values)
    vectors.data = np.sqrt(1 - share**0.25).astype(np.float32)[vectors.indices]
    return vectors


class _Keywords:
    def __init__(self, keywords: Sequence[Sequence[str]]) -> None:
        rarities = _rarities(keywords)
        counts = np.diff(rarities.indptr)
        self.vectors = sparse.diags_array(np.sqrt(_KEYWORDS / counts.clip(1)), dtype=np.float32) @ rarities
        """One keyword in common says less of items that have many."""
        self.vectors.sort_indices()
        # Each item's keywords from the rarest on: their columns, and their places in the item's own list.
        self._columns, self._places = np.full((2, len(keywords), counts.max(initial=0) or 1), -1, np.int32)
        for row, own in enumerate(keywords):
            cells = slice(*rarities.indptr[row : row + 2])
            plain = [_plain(keyword) for keyword in own]
            places = np.array([plain.index(each) for each in dict.fromkeys(plain) if each], np.int32)
            order = np.argsort(-rarities.data[cells], stable=True)
            self._columns[row, : len(order)] = rarities.indices[cells][order]
            self._places[row, : len(order)] = places[order]

    def rarest_shared(self, ours: Ints, theirs: Ints) -> Ints:
        """For each pair, the keyword's place in their list. 0 if they share none."""
        found = np.zeros(len(ours), np.intp)
        for columns, places in zip(self._columns.T[::-1], self._places.T[::-1], strict=True):
            pairs = np.flatnonzero(columns[theirs] >= 0)
            if len(pairs):
                shared = pairs[self.vectors[ours[pairs], columns[theirs[pairs]]] > 0]
                found[shared] = places[theirs[shared]]
        return found


def _candidates(vectors: sparse.csr_array) -> tuple[Ints, Ints]:
    """Pairs of rows that are likely to have a large product."""
    by_column = vectors.tocsc()
    sharers, size = np.diff(by_column.indptr), max(_SMALLEST_CIRCLE, _PRODUCTS // max(1, vectors.nnz))
    # A column with too many sharers becomes several, each for one circle of them.
    circles = -(-sharers // size)
    column = np.arange(len(circles)).repeat(circles)
    circle = np.arange(len(column)) - (circles.cumsum() - circles)[column]
    starts = by_column.indptr[column] + sharers[column] * circle // circles[column]
    cells = by_column.data, by_column.indices, np.append(starts, vectors.nnz).astype(np.int32)
    members = sparse.csr_array(cells, (len(column), vectors.shape[0]))
    circles_of, ours, theirs = members.T.tocsr(), [], []
    for block in row_blocks(vectors.shape[0]):
        rows, columns = strongest(circles_of[block] @ members, block.start, _CANDIDATES)
        ours.append(rows + block.start)
        theirs.append(columns)
    return np.concatenate(ours), np.concatenate(theirs)


def _products(vectors: sparse.csr_array, ours: Ints, theirs: Ints) -> Floats:
    products, step = np.zeros(len(ours)), 20_000
    for start in range(0, len(ours) if vectors.nnz else 0, step):
        some = slice(start, start + step)
        products[some] = (vectors[ours[some]] * vectors[theirs[some]]).sum(1)
    return products


def _families(labels: list[_Label], ours: Ints, theirs: Ints) -> Ints:
    """For each item, the first of its near-copies. These pairs have nearly the same name."""
    numbers, first = np.arange(len(labels)), dict[object, int]()
    keys = ((frozenset(words_of(label.name)) or row, label.maker) for row, label in enumerate(labels))
    namesakes = np.array([first.setdefault(key, row) for row, key in enumerate(keys)])
    makers = np.array([first.setdefault(label.maker, row) for row, label in enumerate(labels)])
    same_maker = makers[ours] == makers[theirs]
    ends = np.append(ours[same_maker], numbers), np.append(theirs[same_maker], namesakes)
    links = sparse.csr_array((np.ones(len(ends[0]), bool), ends), (len(labels), len(labels)))
    _, family = connected_components(links, directed=False)
    _, firsts, sizes = np.unique(family, return_index=True, return_counts=True)
    return np.where(sizes[family] > _LARGEST_FAMILY * len(labels), numbers, firsts[family])
