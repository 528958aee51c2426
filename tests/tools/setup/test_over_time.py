"""What staff set by hand, and what they undo, through later spreadsheets."""

import json
from pathlib import Path

import pytest
from PIL import Image

from reader.core.settings import Welcome
from reader.public import record_publication
from reader.venue import Venue
from tests.support.cli import run
from tools.setup.changes import Request, apply_update, preview_update
from tools.setup.differences import Detail, DetailChange
from tools.setup.undo import can_undo

V = Path("v")


def items():
    catalogue = Venue.load(V).catalogue
    return {catalogue.items[number].id: catalogue.items[number] for number in catalogue.active}


def media():
    return {path.name for path in (V / "media").iterdir()}


@pytest.fixture
def pictures():
    for name, colour in (("a.png", "red"), ("b.png", "blue")):
        Image.new("RGB", (40, 30), colour).save(name)


@pytest.mark.parametrize("wrong_rows", [1, 2, 3])
def test_the_right_spreadsheet_after_a_wrong_one_has_everything_back(sheet, init, pictures, wrong_rows):
    right = ("id,room,picture", "a,Hall,a.png", "b,Hall,b.png")
    init(*sheet(*right))
    run("update", V, "--place", "a", "0.2,0.3", "--promote", "b", "--close", "b", "--floor", "b", "1")
    before, files = items(), media()
    run("update", V, *sheet("id", *"xyz"[:wrong_rows]), "--yes")
    assert not media()
    Path("a.png").unlink()
    assert run("update", V, *sheet(*right), "--yes", "--json")["returned"] == ["a", "b"]
    assert items() == before and media() == files


def test_a_pin_goes_when_its_item_moves_and_stays_when_its_room_is_renamed(sheet, init):
    init(*sheet("id,room", "a,1", "b,1", "c,2", "d,2", "e,3"))
    run("update", V, *(word for item in "abcde" for word in ("--place", item, "0.5,0.5")))
    run("update", V, *sheet("id,room", "a,1", "b,3", "c,Blue", "d,Blue", "e,In storage"), "--yes")
    run("update", V, *sheet("id,room", "a,1", "b,3", "c,Blue", "d,Blue", "e,3"))
    assert [item.id for item in items().values() if item.x is None or item.closed] == ["b"]


def test_an_item_that_was_alone_in_its_room_has_moved(sheet, init):
    init(*sheet("id,room", "a,Attic", "b,Hall"))
    run("update", V, "--place", "a", "0.5,0.5")
    run("update", V, *sheet("id,room", "a,New Wing", "b,Hall"))
    assert items()["a"].x is None


def test_pins_come_back_after_a_wrong_spreadsheet_with_the_same_ids(sheet, init):
    right = ("id,room", "1,Hall", "2,Hall", "3,Barn")
    init(*sheet(*right))
    run("update", V, "--place", "1", "0.2,0.3", "--place", "3", "0.4,0.5")
    before = items()
    run("update", V, *sheet("id,room", "1,Mugs", "2,Pens", "3,Pens"), "--yes")
    assert items()["1"].x is None
    run("update", V, *sheet(*right), "--yes")
    assert items() == before


def test_a_credit_stays_with_its_picture(sheet, init, pictures):
    def update(row):
        said = run("update", V, *sheet("id,picture,credit,credit (de)", row), "--json")
        return [each["kept"] for each in said["file_problems"]], [one.credit for one in items()["a"].content]

    init(*sheet("id,picture,credit,credit (de)", "a,a.png,Ann,von Ann"))
    Path("a.png").unlink()
    assert update("a,old/A.png,Anne,von Anne") == ([True], ["Anne", "von Anne"])
    for _ in range(2):
        assert update("a,new.png,Bob,von Bob") == ([False], ["Anne", "von Anne"])
    Path("b.png").rename("new.png")
    assert update("a,new.png,Bob,von Bob") == ([], ["Bob", "von Bob"])


def test_whereabouts_reopen_what_they_closed_and_nothing_else(sheet, init):
    init(*sheet("id,location", "a,Storage", "b,Hall", "c,Hall"))
    run("update", V, "--close", "b")
    for _ in range(2):
        run("update", V, *sheet("id,location", "a,Hall", "b,Hall", "c,Hall"))
        assert [item.id for item in items().values() if item.closed] == ["b"]


def test_what_version_2_closed_by_hand_stays_closed(sheet, init):
    given = sheet("id,room", "a,Hall", "b,Hall")
    init(*given)
    values = json.loads((V / "venue.json").read_text())
    values["items"] = [[*item[:8], item[0] == "a", *item[9:14]] for item in values["items"]]
    (V / "venue.json").write_text(json.dumps(values | {"version": 2}))
    run("update", V, *given)
    assert items()["a"].closed


def test_drafts_stay_closed_when_their_column_is_lost(sheet, init):
    init(*sheet("id,room,status", "a,Hall,draft", "b,Hall,active"))
    for _ in range(2):
        run("update", V, *sheet("id,room", "a,Hall", "b,Hall"))
        assert items()["a"].closed
    said = run("update", V, *sheet("id,room,status", "a,Hall,active", "b,Hall,active"))
    assert "stay closed" in said and "--reopen" in said


def test_a_spreadsheet_that_overrules_a_change_by_hand_says_so_once(sheet, init):
    given = sheet("id,closed,promoted", "a,no,no", "b,no,no")
    init(*given)
    run("update", V, "--close", "a", "--promote", "a")
    assert run("update", V, *given, "--json")["undone_edits"] == {"a": ["closed", "promoted"]}
    assert not run("update", V, *sheet("id,closed,promoted", "a,yes,no", "b,no,no"), "--json")["undone_edits"]


def test_a_preview_has_old_and_new_values_and_tells_kept_files_from_missing_ones(sheet, init, pictures):
    init(*sheet("id,name,picture", "a,A,a.png", "b,B,b.png", "c,C,b.png"))
    red, blue = (items()[item].content[0].picture for item in "ab")
    Path("drop/more").mkdir(parents=True)
    Path("a.png").rename("drop/more/IMG_1.PNG")
    Path("b.png").rename("drop/spare.png")
    sheet("id,name,picture", "a,Ay,", "b,B,Images/2019/IMG_1.PNG", "c,C,b.png", "d,D,d.png")
    preview = preview_update(V, Request(Path("items.csv"), media_folder=Path("drop")))
    assert preview.differences.changed == {
        "a": [DetailChange(Detail("name"), "A", "Ay"), DetailChange(Detail("picture"), red, "")],
        "b": [DetailChange(Detail("picture"), blue, red)],
    }
    assert [str(changes[-1]) for changes in preview.differences.changed.values()] == [
        "picture removed",
        "picture replaced",
    ]
    assert [(one.file, one.kept) for one in preview.problems] == [("b.png", True), ("d.png", False)]
    assert preview.unused_files == ["spare.png"]


@pytest.mark.parametrize("published", [False, True])
def test_undo_brings_back_items_ids_pictures_and_settings(sheet, init, pictures, published):
    init(
        *sheet("id,name,picture,status", "a,A,a.png,", "b,B,b.png,", "c,C,,draft", "d,D,,"), "--logo", "a.png"
    )
    assert not can_undo(V) and "no change" in run("update", V, "--undo", fails=True)
    before, files = Venue.load(V), media()
    changed = sheet("id,name,picture,status,former id", "a,D,,,d", "d,A,,,a", "c,C,,,", "n,New,,,")
    run("update", V, *changed, "--title", "Other", "--logo", "", "--yes")
    after = items()
    assert not media()
    if published:
        record_publication(V)
    run("update", V, *changed)
    run("update", V, "--undo")
    now = Venue.load(V)
    assert items() == {item.id: item for item in before.catalogue.items} and media() == files
    assert (now.settings, now.table) == (before.settings, before.table)
    assert [now.catalogue.number(item) for item in "acd"] == [0, 2, 3] and not now.catalogue.new
    assert now.catalogue.never_open == (set() if published else {2})
    run("update", V, "--undo")
    assert items() == after


def test_a_withdrawn_picture_is_gone_from_the_folder_after_the_next_change(sheet, init, pictures):
    init(*sheet("id,picture", "a,a.png", "b,"))
    run("update", V, *sheet("id,picture", "b,"), "--yes")
    run("update", V, "--promote", "b")
    assert not [*V.rglob("*.webp")]


def test_building_a_guide_does_not_spoil_a_preview(sheet, init):
    init(*sheet("id,name", "a,A"))
    preview = preview_update(V, Request(settings={"title": "New"}))
    record_publication(V)
    apply_update(V, preview)
    assert Venue.load(V).public_names == {0: {"": "A"}}


def test_the_venues_face(sheet, init, pictures):
    face = ("--colour", "1F6F78", "--logo", "a.png", "--welcome", "Hello <b>you</b>", "--welcome", "de=Hallo")
    init(*sheet("id", "a"), *face, "--welcome-link", "en=https://example.org/?a=b")
    run("update", V, "--welcome", "de=", "--welcome", "fr=Salut")
    settings = Venue.load(V).settings
    assert settings.colour == "#1f6f78" and media() == {settings.logo}
    assert settings.welcome == (
        Welcome("", "Hello \x02you\x02", "https://example.org/?a=b"),
        Welcome("fr", "Salut"),
    )


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--guide", "https://harbour,example/", "host"),
        ("--guide", "https://harbour..example/", "host"),
        ("--url", "https://example.org:port/{item}", "not a web address"),
        ("--welcome-link", "javascript:alert(1)", "not a web address"),
        ("--colour", "red;}", "colour"),
        ("--detail", "Medium", "no such column"),
    ],
)
def test_bad_settings_are_refused(sheet, init, option, value, cause):
    assert cause in init(*sheet("id", "a"), option, value, fails=True) and not V.exists()


def test_every_published_column_is_named_when_it_is_first_used(sheet, init):
    said = init(*sheet("id,Title,Medium,Value", "a,A,Oil,9"), "--detail", "Medium")
    assert "'Title' as the name, 'Medium' as the detail" in said and "'Value' as" not in said
    said = run("update", V, *sheet("id,Title,Medium,Copyright", "a,A,Oil,© B"))
    assert "also see these columns: 'Copyright' as the credit." in said


def test_the_venues_own_language_is_never_dropped(sheet, init):
    said = init(*sheet("id,Titel,Titel (EN)", "1,Krug,Jug"))
    assert "'Krug'" in said and "--language" in said
    assert "--language" not in run("update", V, "--language", "de")
    run("update", V, *sheet("id,Title_EN,Title_DE", "1,Jug,Krug", "2,Bell,"))
    assert [item.name for item in items().values()] == ["Krug", "Bell"]
    run("update", V, "--language", "en")
    assert items()["1"].name == "Jug"
