import numpy as np
import pytest

from reader.core.catalogue import Catalogue, Content, Item
from reader.core.ranking.evidence import Bond, Evidence, EvidenceError, decode_evidence, encode_evidence
from tagformat.head_arrays import EMPTY
from tools.evidence import likeness
from tools.evidence.likeness import likeness_of
from tools.evidence.pairs import LearntVisit, count_pairs

OTHERS = ["Anchor", "Barometer", "Compass", "Drum", "Easel", "Flute", "Globe", "Helmet"]


def catalogue(*items):
    found = [(name, {}) if isinstance(name, str) else name for name in (*items, *OTHERS)]
    return Catalogue(Item(str(n), name, content=(Content(**parts),)) for n, (name, parts) in enumerate(found))


def alike(found, number):
    return [int(item) for item in found.alike["item"][number] if item != EMPTY]


@pytest.mark.parametrize(
    "names",
    [
        ("Whaling harpoon", "Harpoons"),
        ("Walfangschiff", "Modell eines WALFANGSCHIFFES"),
        ("Théière", "theiere bleue"),
        ("Китобойное судно", "Китобойный гарпун"),
        ("青花瓷花瓶大型收藏", "明代青花瓷花瓶"),
        ("مخطوطة قديمة", "المخطوطة الذهبية"),
        ("कांस्य मूर्ति", "पत्थर की मूर्ति"),
    ],
)
def test_names_are_alike_in_any_script(names):
    assert alike(likeness_of(catalogue(*names)), 0) == [1]


def test_a_bond_names_the_maker_or_the_rarest_shared_keyword():
    found = likeness_of(
        catalogue(
            ("Snow", {"maker": "Turner", "keywords": ("sea", "Whaling")}),
            ("Rain", {"maker": "turner"}),
            ("Knife", {"keywords": ("bone", "sea", "whaling")}),
            ("Wave", {"keywords": ("sea",)}),
        )
    )
    bonds = {entry["item"]: (entry["bond"], entry["keyword"]) for entry in found.alike[0][:3]}
    assert bonds == {1: (Bond.MAKER, 0), 2: (Bond.KEYWORD, 2), 3: (Bond.KEYWORD, 0)}


@pytest.mark.parametrize("nobody", ["Unknown artist", "Not recorded", "Maker not known"])
def test_an_unknown_maker_is_no_bond(nobody):
    maker = {"maker": nobody}
    assert alike(likeness_of(catalogue(("Snow", maker), ("Rain", maker))), 0) == []


def test_closed_items_take_no_part():
    whole = catalogue("Harpoon", "Harpoon gun", "Harpoon tip")
    closed = [
        whole.with_items(
            item._replace(closed=True, name=name) if item.id == "1" else item for item in whole.items
        )
        for name in ("Harpoon gun", "Secret")
    ]
    one, other = map(likeness_of, closed)
    assert alike(one, 0) == [2] and alike(one, 1) == [] and np.array_equal(one.alike, other.alike)


def test_small_circles_still_find_a_prolific_makers_works(monkeypatch):
    monkeypatch.setattr(likeness, "_PRODUCTS", 0)
    found = likeness_of(catalogue(*(("", {"maker": f"Maker {n % 4}"}) for n in range(200))))
    assert all(len(alike(found, n)) >= 8 and {i % 4 for i in alike(found, n)} == {n % 4} for n in range(200))


@pytest.mark.parametrize("items", [[], [Item("1", "")], [Item("1", ""), Item("2", "7")]])
def test_a_catalogue_with_no_words(items):
    assert (likeness_of(Catalogue(items)).alike["item"] == EMPTY).all()


def test_saved_likeness_is_used_until_the_words_change(tmp_path, monkeypatch):
    saved, first = tmp_path / "likeness.cache", catalogue("Harpoon", "Harpoon gun")
    likeness_of(first, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(likeness, "_likeness", None)
        assert alike(likeness_of(first, tmp_path), 0) == [1]
    saved.write_bytes(saved.read_bytes()[:-30])
    assert alike(likeness_of(first, tmp_path), 0) == [1]
    assert alike(likeness_of(catalogue("Harpoon", "Quilt"), tmp_path), 0) == []


def test_evidence_comes_back_from_its_bytes_or_is_refused():
    evidence = Evidence(
        likeness_of(catalogue("Harpoon", "Harpoon gun")),
        np.ones(10, np.float32),
        count_pairs(10, [LearntVisit([1, 2])] * 3),
    )
    data = encode_evidence(evidence)
    assert encode_evidence(decode_evidence(data)) == data
    assert decode_evidence(data).learnt.paired["item"][1, 0] == 2
    for damaged in (b"", data[:-9], data[:200] + bytes(40) + data[240:]):
        with pytest.raises(EvidenceError):
            decode_evidence(damaged)
