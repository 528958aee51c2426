import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reader.core.catalogue import Catalogue, Item
from reader.fit import check_fit
from reader.storage.place import Place
from reader.venue import Venue, read_key
from tagformat.chips import CHIPS
from tagformat.layout import MAX_ITEMS, NoRoomError
from tests.support.cli import invoke, run
from tools.setup.changes import Request, StalePreviewError, apply_update, preview_update
from tools.setup.differences import outdated_by
from tools.setup.edits import Edit
from tools.staff.outdated import needs_reflashing
from tools.staff.rounds import open_venue_tags

TEN = list("abcdefghij")
LINKED = [f"{id_},Thing {id_},https://example.org/{id_}" for id_ in TEN]
GUIDE = "https://example.org/guide/"


def catalogue():
    return Venue.load("v").catalogue


def item(item_id):
    return catalogue().items[catalogue().number(item_id)]


def update(*words):
    return run("update", "v", *words, "--json")


def test_update_reads_a_file_as_init_did(sheet, init):
    items = sheet("itemnumber,barcode,title", *(f"{n},B{n},Book {n}" for n in range(10)))
    init(*items, "--column", "item=barcode")
    for _ in range(2):
        changes = update(*items)
        assert (changes["added"], changes["retired"], changes["changed"]) == ([], [], [])


@pytest.mark.parametrize(
    ("header", "rows", "warning"),
    [
        ("item,name,url", ["new,Show,https://example.org/new"], "retire 10 items"),
        ("item,name", [row.rpartition(",")[0] for row in LINKED], "remove the link of 10 items"),
        ("item,name,url", [row.rpartition(",")[0] + "," for row in LINKED], "remove the link of 10 items"),
        ("item,url", [f"{id_},https://example.org/{id_}" for id_ in TEN], "remove the name of 10 items"),
        ("item,name,url", [row.replace("Thing", "Oak") for row in LINKED], "replace the name of 10 items"),
        (
            "item,name,url,closed",
            [f"{row},{'yes' if row < 'f' else 'no'}" for row in LINKED],
            "close 5 items",
        ),
    ],
)
def test_a_sweeping_change_needs_agreement(sheet, init, header, rows, warning):
    init(*sheet("item,name,url", *LINKED))
    before, items = Path("v/venue.json").read_bytes(), sheet(header, *rows)
    refusal = run("update", "v", *items, code=1)
    assert warning in refusal and "--yes" in refusal
    assert update(*items, "--dry-run")["sweeping"] == [warning]
    assert Path("v/venue.json").read_bytes() == before
    assert update(*items, "--yes")["saved"] and Path("v/venue.json").read_bytes() != before


@pytest.mark.parametrize(("answer", "active"), [("y", 2), ("n", 10), ("", 10)])
def test_a_terminal_is_asked(sheet, init, monkeypatch, answer, active):
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("tools.commands.update.sys", terminal)
    init(*sheet("item", *TEN))
    output = invoke("update", "v", *sheet("item", "a", "b"), input=f"{answer}\n").output
    assert output.index("Retire j") < output.index("Go ahead?") and len(catalogue().active) == active


def test_small_changes_and_those_that_an_option_asks_for_go_ahead(sheet, init):
    init(*sheet("item,name,url", *LINKED))
    output = run("update", "v", *sheet("item,name,url", "a,Other,", *LINKED[1:9], "k,Kite,"))
    assert all(
        line in output for line in ("Add k (Kite)", "Change a (Other): name, link", "Retire j (Thing j)")
    )
    assert len(update("--items", "items.csv", "--column", "url=")["reflash"]) == 8


def test_numbers_that_reached_no_tag_are_given_back(sheet, init):
    init(*sheet("item", *TEN))
    update(*sheet("item", *TEN, *range(50)))
    update(*sheet("item", *TEN), "--yes")
    assert len(catalogue()) == 10
    update(*sheet("item", *TEN[1:], "k"))
    assert catalogue().number("k") == 0 and not catalogue().is_same_item(0, "a")
    changes = update(*sheet("item", *TEN, "k"))
    assert (changes["added"], changes["returned"], catalogue().new) == ([], ["a"], {0})


@pytest.mark.parametrize(
    "use",
    [
        ("flash", "v"),
        ("tap", "v", "j"),
        ("labels", "v", "--out", "labels.html"),
        ("pack", "v", "--out", "v.pack"),
    ],
    ids=lambda use: use[0],
)
def test_a_number_in_use_is_kept(sheet, init, use):
    init(*sheet("item", *TEN), "--guide", GUIDE)
    run(*use)
    update(*sheet("item", *TEN[:9], "k"))
    assert (catalogue().number("j"), catalogue().number("k")) == (9, 10)
    assert update(*sheet("item", *TEN, "k"))["returned"] == ["j"] and catalogue().new == {10}


def test_no_number_is_given_back_while_tags_are_being_flashed(sheet, init):
    init(*sheet("item", *TEN))
    with open_venue_tags(Place(Path("v")), Venue.load("v")):
        update(*sheet("item", *TEN[:9], "k"))
    assert catalogue().number("k") == 10


def test_grouping_items_finds_the_same_outdated_tags():
    items = [Item(str(n), "", url=f"https://example.org/{n:0{n}}") for n in range(70)]
    old = Venue.create(items, CHIPS["ntag215"])
    moved = [one._replace(url=one.url[:-1] + "y") if n % 7 == 0 else one for n, one in enumerate(items)]
    for extra in (0, 20_000):
        new = replace(old, catalogue=Catalogue([*moved, *(Item(f"n{n}", "") for n in range(extra))]))
        assert outdated_by(old, new, range(70)) == needs_reflashing(old, new, range(70)) != []


def test_every_addition_stays_new(sheet, init):
    init(*sheet("item", *TEN))
    update(*sheet("item", *TEN, "k"))
    update(*sheet("item", *TEN, "k", "l"))
    assert catalogue().new == {10, 11}


def test_an_item_changes_its_id_and_keeps_its_tag(sheet, init):
    init(*sheet("item,name", "a,Axe", "b,Bell"), "--guide", GUIDE)
    run("tap", "v", "a", "--visitor", "one")
    items = sheet("item,name,former id", "2027.1,Axe,a", "b,Bell,")
    changes = update(*items)
    assert (changes["renamed"], changes["retired"], changes["reflash"]) == ({"2027.1": "a"}, [], [])
    assert update(*items)["renamed"] == {}
    assert update("--rename", "2027.1", "z")["renamed"] == {"z": "2027.1"}
    assert run("inspect", "v", "z", "--json")["visits"] == 1
    assert catalogue().former_ids == {0: ("a", "2027.1")} and catalogue().number("a") == 0
    assert update(*items)["retired"] == [] and item("a").id == "2027.1"
    assert "is taken" in run("update", "v", "--rename", "b", "2027.1", code=1)


def test_former_ids_that_came_with_the_items_rename_nothing(sheet, init):
    items = sheet("item,name,former id", "1,Axe,2", "2,Bell,1")
    init(*items)
    assert update(*items)["renamed"] == {} and catalogue().number("1") == 0


def test_ids_can_be_exchanged_once(sheet, init):
    init(*sheet("item,name", "1,Axe", "2,Bell"))
    items = sheet("item,name,former id", "2,Axe,1", "1,Bell,2")
    assert "another item's" in run("update", "v", *items, code=1)
    for _ in range(2):
        update(*items, "--yes")
        assert [one[:2] for one in catalogue().items] == [("2", "Axe"), ("1", "Bell")]


@pytest.mark.parametrize(("rows", "cause"), [(["x,a", "y,a"], "Both"), (["b,a"], "another item's id")])
def test_an_unclear_renaming_is_refused(sheet, init, rows, cause):
    init(*sheet("item", "a", "b"))
    assert cause in run("update", "v", *sheet("item,former id", *rows), "--yes", code=1)


@given(st.lists(st.tuples(st.lists(st.sampled_from(TEN), unique=True), st.sets(st.sampled_from(TEN)))))
def test_no_revision_moves_a_number_that_is_in_use(steps):
    now, on_tags = Catalogue([]), {}
    for ids, flashed in steps:
        now = now.revised([Item(id_, id_) for id_ in ids], unused=set(range(len(now))) - set(on_tags))
        assert sorted(now.items[number].id for number in now.active) == sorted(ids)
        assert len(now.numbers) == len(now) and now.new <= set(now.active)
        assert all(now.items[number].id == id_ for number, id_ in on_tags.items())
        on_tags |= {now.number(id_): id_ for id_ in flashed.intersection(ids)}


def test_edits_outlast_a_sheet_without_their_columns(sheet, init):
    items = sheet("item", *TEN)
    init(*items)
    update("--close", "a", "--promote", "b", "--place", "c", "0.25,0.5", "--floor", "c", "2")
    assert update(*items)["changed"] == []
    assert item("a").closed and item("b").promoted and (item("c").floor, item("c").x) == ("2", 0.25)
    update(*sheet("item,closed,floor", *(f"{id_},no,3" for id_ in TEN)))
    assert not item("a").closed and item("b").promoted and item("c").x is None
    assert "from 0 to 1" in run("update", "v", "--place", "c", "nan,2", code=1)


def test_a_preview_is_not_applied_over_a_later_change(sheet, init):
    init(*sheet("item", *TEN))
    sheet("item", *TEN[:9], "k")
    for meanwhile in (("update", "v", "--close", "a"), ("tap", "v", "j")):
        preview = preview_update(Path("v"), Request(Path("items.csv"), edits=(Edit("b", promoted=True),)))
        run(*meanwhile)
        with pytest.raises(StalePreviewError):
            apply_update(Path("v"), preview)
    assert item("a").closed and "k" not in catalogue().numbers


def test_title_guide_and_language(sheet, init):
    init(*sheet("item", *TEN), "--title", " Town\nMuseum", "--guide", GUIDE[:-1], "--language", "pt_BR")
    venue = Venue.load("v")
    assert (venue.settings.title, venue.settings.language) == ("Town Museum", "pt-br")
    assert venue.link(3) == f"{GUIDE}#3"
    assert len(update("--guide", "")["reflash"]) == 10 and Venue.load("v").link(3) is None


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--guide", "example.org/guide"), "https://"),
        (("--guide", f"{GUIDE}#top"), "no #"),
        (("--guide", GUIDE + "x" * 120), "does not fit"),
        (("--language", "English"), "a code such as"),
    ],
)
def test_a_bad_setting_makes_no_venue(sheet, init, words, cause):
    assert cause in init(*sheet("item", *TEN), *words, chip="ntag213", code=1) and not Path("v").exists()


@pytest.mark.parametrize(("chip", "caution"), [("desfire-8k", "password"), ("m24lr64e", "iPhones can't")])
def test_init_says_what_a_chip_lacks(sheet, init, chip, caution):
    assert caution in init(*sheet("item", "a"), chip=chip)


def test_running_out_of_numbers_is_blamed_on_no_item():
    with pytest.raises(NoRoomError, match="numbers are used up"):
        check_fit(Venue.create([Item(str(n), "") for n in range(MAX_ITEMS + 1)], CHIPS["ntag216"]))


def test_a_copy_of_the_key_replaces_nothing(sheet, init):
    init(*sheet("item", "a"), "--save-key", "copy")
    assert read_key(Path("copy")) == Venue.load("v").key
    assert "not this venue's key" in run("update", "v", "--save-key", "items.csv", code=1)
    assert "lost with it" in run("update", "v", "--save-key", "v/copy", code=1)


@pytest.mark.parametrize(
    "damage",
    [{"retired": [7]}, {"generations": []}, {"settings": {"window": "six"}}, {"plans": {"": "../key"}}],
    ids=str,
)
def test_a_damaged_description_is_named(sheet, init, damage):
    init(*sheet("item", "a"))
    path = Path("v/venue.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | damage))
    assert "venue.json is damaged" in run("update", "v", code=1)
