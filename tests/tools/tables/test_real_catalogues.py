"""What museums' and shops' own exports hold."""

import pytest

from reader.core.catalogue import Content, Item, TourStop
from tools.tables.catalogue import read_catalogue, read_catalogue_file
from tools.tables.options import TableOptions


def closed(items):
    return "".join(item.id for item in items if item.closed)


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Status", ["active", "Draft", "archived"], "bc"),
        ("Status", ["draft", "draft", "draft"], "abc"),
        ("Status", ["Accessioned", "Checked", "no"], ""),
        ("Published", ["1", "-1", "0"], "bc"),
        ("Published", ["1999", "2004", "1850"], ""),
        ("o:is_public", ["true", "false", ""], "b"),
        ("Visibility", ["visible", "hidden", "private"], "bc"),
        ("Visibility in catalog", ["visible", "hidden", "search"], "b"),
        ("HOMELOC", ["Dairy", "Storage A", "Parlour"], "b"),
        ("Archived", ["N", "Y", "N"], "b"),
        ("Location", ["Gallery 2", "Strongroom B shelf 4", "Store 3"], "bc"),
        ("Location", ["Storefront", "Open storage", "On loan from Leeds"], ""),
        ("Current Location", ["Hall", "On loan to Leeds", "Im Depot"], "bc"),
        ("Gallery", ["Not currently on view", "Store room", "In storage"], "ac"),
        ("Category", ["Storage", "Kitchen", "Garden"], ""),
        ("Location", ["General Store", '"Basement store, rack 4"', "Paintings Storage"], "bc"),
        ("Location", ["Conservation Gallery", "Gallery 4 (not on view)", "Loaned out to Leeds"], "bc"),
        ("Location", ["Visible storage", "Conservation", "Stored"], "bc"),
        ("Room", ["Strong Room", "Strongroom B shelf 4", "Off-site store"], "bc"),
        ("Status", ["Draft - do not publish", "Embargoed until May", "Storage - Strongroom B"], "abc"),
        ("Status", ["On display - restricted light", "Confidential", "Returned to lender"], "bc"),
    ],
)
def test_drafts_and_stored_works_are_closed(saved, heading, cells, expected):
    path = saved(f"id,name,{heading}\n" + "".join(map("{0},N{0},{1}\n".format, "abc", cells)))
    notes = []
    items = read_catalogue(path, TableOptions(note=notes.append))
    assert closed(items) == expected and not any(item.cluster for item in items if item.closed)
    assert any(f"{heading!r} closes" in note for note in notes) == bool(expected)
    assert not closed(read_catalogue(path, TableOptions(columns=(("closed", ""),))))


def test_statuses_that_close_nothing_are_named(saved):
    notes = []
    read_catalogue(saved("id,status\na,Shown\nb,Ask Jo\nc,Draft\n"), TableOptions(note=notes.append))
    assert any("leave an item on show: 'Shown'" in note and "'Ask Jo'" in note for note in notes)


def test_a_place_in_store_closes_an_item_that_has_no_gallery(saved):
    path = saved("id,gallery,storage location\na,Hall,Store 2\nb,,Strongroom B\nc,Barn,\n")
    assert [(item.closed, item.cluster) for item in read_catalogue(path)] == [
        (False, "Hall"), (True, ""), (False, "Barn"),
    ]  # fmt: skip


def test_whereabouts_close_an_item_whatever_gives_its_room(saved):
    items = read_catalogue(saved("id,department,room,current_location\na,Art,2,Room 2\nb,Art,2,Storage\n"))
    assert closed(items) == "b" and items[0].cluster == "2"


@pytest.mark.parametrize(
    ("heading", "yes", "no"), [("Variant Inventory Tracker", "shopify", ""), ("Manage stock?", "1", "0")]
)
def test_stock_that_is_not_counted_closes_nothing(saved, heading, yes, no):
    rows = f"a,{yes},0\nb,{no},0\nc,{yes},0\nc,{no},0\n"
    assert closed(read_catalogue(saved(f"Handle,{heading},Stock\n{rows}"))) == "a"


def test_variants_of_a_draft_are_drafts(saved):
    path = saved("ID,Name,Published,Parent\na,Hat,-1,\nb,Hat - red,1,id:a\nc,Cap,1,\nd,Cap - red,1,id:c\n")
    assert closed(read_catalogue(path)) == "ab"
    path = saved("ID,SKU,Name,Published,Parent\na,H,Hat,-1,\nb,H1,Hat - red,1,H\nc,C,Cap,1,\n")
    assert closed(read_catalogue(path)) == "ab"
    path = saved("Handle,Title,Variant SKU,Status\nhat,Hat,a,draft\nhat,,b,\ncap,Cap,c,active\n")
    assert closed(read_catalogue(path, TableOptions(columns=(("item", "Variant SKU"),)))) == "ab"


def test_child_rows_give_their_first_picture_with_its_own_credit(saved):
    path = saved(
        "ID,Parent ID,Title,Image,Copyright\nb,a,,front.jpg,\na,,Card,,\nc,a,,back.jpg,© Back\n"
        "d,a,Its frame,frame.jpg,\ne,elsewhere,,e.jpg,\n"
    )
    card, *others = read_catalogue(path)
    assert card == Item("a", "Card", content=(Content(picture="front.jpg"),))
    assert [item.id for item in others] == ["d", "e"]
    path = saved("objectid,parentid,identifier,title,image\na,,1,Card,\n,a,2,Front,f.jpg\nb,a,3,Back,b.jpg\n")
    assert read_catalogue(path) == [Item("a", "Card", content=(Content(picture="f.jpg"),))]


@pytest.mark.parametrize(
    "footer",
    [
        "Total records: 30,,",
        ",Total records: 30,",
        "Total,,5",
        "Total records:,30,",
        "30 objects,,",
        "(2 rows affected)",
        "Page 1 of 1,Printed on 3 May 2026,",
        "Exported 2026-01-01 by the registrar,,",
        "Anzahl Datensätze: 2,,",
        "*** End of report ***,,",
    ],
)
def test_a_footer_is_no_item(saved, footer):
    notes, path = [], saved(f"id,name,route\na,Total Recall,1\ntotal,Total,2\n\n{footer}\n")
    assert [item.id for item in read_catalogue(path, TableOptions(note=notes.append))] == ["a", "total"]
    assert "footers" in notes[0]


def test_a_picture_is_credited_with_its_copyright_however_few_have_one(saved):
    rows = "1,A,Presented 1900,© Estate,A red boat,sea; Melville, Herman,painting,Victorian\n".replace(
        "sea; Melville, Herman", '"sea; Melville, Herman"'
    )
    rows += "".join(f"{n},B,Bought,,,,,\n" for n in range(2, 6))
    first, second, *_ = read_catalogue(
        saved(f"id,title,creditLine,thumbnailCopyright,Alt text,Subjects,Classification,Period\n{rows}")
    )
    assert first.content == (
        Content(
            credit="© Estate",
            alt="A red boat",
            keywords=("sea", "Melville, Herman"),
            kind="painting",
            period="Victorian",
        ),
    )
    assert not second.content


def test_details_are_only_those_chosen_and_are_remembered(saved):
    path = saved("Accession number,Title,Medium,Material,Value\n1990.1,Jug,Clay,Ton,£900\n")
    assert read_catalogue(path) == [Item("1990.1", "Jug")]
    columns = (
        ("detail:Medium", "medium"),
        ("detail:No.", "Accession number"),
        ("detail:Stoff:de", "Material"),
    )
    first = read_catalogue_file(path, TableOptions(columns))
    assert first.items[0].content == (
        Content(details=(("Medium", "Clay"), ("No.", "1990.1"))),
        Content("de", details=(("Stoff", "Ton"),)),
    )
    assert read_catalogue_file(path, remembered=first.reading).items == first.items
    none = read_catalogue_file(path, TableOptions((("detail", ""),)), first.reading)
    assert none.items == read_catalogue_file(path, remembered=none.reading).items == [Item("1990.1", "Jug")]
    assert read_catalogue_file(path, TableOptions(columns), none.reading).items == first.items


@pytest.mark.parametrize(
    "headings",
    [
        "tour: Families,tour text: Families,tour audio: Families,"
        "tour text: Families (de),tour name: Families (de)",
        "Tour: Families,Tour: families text,Tour: Families (audio),"
        "Tour: Families text_DE,Tour: Families name (German)",
        "Tour stop (Families),Tour text (Families),Tour audio (Families),"
        "Tour text (Families) DE,Tour name (Families) de",
    ],
)
def test_a_tour_has_its_own_stops_and_texts(saved, headings):
    path = saved(f"id,name,{headings},tour: Highlights\na,A,2,Look up,a.mp3,Schau,Familien,1\nb,B,,,,,,\n")
    content = (Content(description="Look up", audio="a.mp3"), Content("de", "Familien", "Schau"))
    first = read_catalogue_file(path)
    assert first.items == [
        Item("a", "A", tours=(TourStop("Families", 2, content), TourStop("Highlights", 1))),
        Item("b", "B"),
    ]
    assert read_catalogue_file(path, remembered=first.reading).items == first.items
    assert not read_catalogue_file(path, TableOptions((("tour", ""),)), first.reading).items[0].tours


def test_a_tours_text_for_an_item_that_is_no_stop_is_named(saved):
    sheet = "id,tour: Families,tour text: Families,tour name: Families (de)\na,1,Up,Kinder\nb,,Down,Kinder\n"
    notes = []
    read_catalogue(saved(sheet), TableOptions(note=notes.append))
    [note] = [note for note in notes if "no number on that tour" in note]
    assert "'tour text: Families'" in note and note.endswith("'b'.")


def test_a_tours_name_can_end_in_any_word(saved):
    [item] = read_catalogue(saved("id,tour: Our story,tour: Learn German,Tour stop\na,1,2,3\n"))
    assert item.tours == (TourStop("Learn German", 2), TourStop("Our story", 1)) and item.route == 3


def test_rooms_and_floors_are_translated_once_for_all_their_items(saved):
    text = "id,Room,Room (de),Floor,Floor_DE\na,Hall,Saal,Ground,Erdgeschoss\nb,Hall,,Ground,\n"
    for item in read_catalogue(saved(text)):
        assert (item.cluster, item.content) == ("Hall", (Content("de", room="Saal", floor="Erdgeschoss"),))
    text = "id,Room,Group_DE\na,Hall,Krüge\nb,Hall,Glocken\n"
    assert not any(item.content for item in read_catalogue(saved(text)))


def test_the_main_name_and_room_are_in_the_venues_language(saved):
    path = saved("id,Title_EN,Title_DE,Room_EN,Room_DE\n1,Jug,Krug,Hall,Saal\n")
    [item] = read_catalogue(path, TableOptions(language="de"))
    assert (item.name, item.cluster) == ("Krug", "Saal")


def test_a_paragraph_is_no_name(saved):
    story = "Corn was ground here for three hundred years."
    assert read_catalogue(saved(f"Chapter,Description\nOld mill,{story}\n")) == [
        Item("Old mill", "Old mill", content=(Content(description=story),))
    ]


def test_an_untitled_object_goes_by_its_kind_and_the_others_keep_their_titles(saved):
    items = read_catalogue(saved("OBJECTID,OBJNAME,TITLE\n1,Churn,\n2,Pail,\n3,Painting,Harbour\n"))
    assert [item.name for item in items] == ["Churn", "Pail", "Harbour"]


@pytest.mark.parametrize("heading", ["media:link", "URL", "filename"])
def test_a_pictures_address_is_not_the_items_own_page(saved, heading):
    [item] = read_catalogue(saved(f"id,{heading}\n1,https://example.org/1.jpg?w=2\n"))
    assert not item.url and item.content[0].picture


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("garden", ["Paperbark maple", "Maidenhair tree"]),
        ("id-number", ["Anchor", "Bell"]),
        ("media-link", ["Jug", "Cup"]),
        ("pid", ["Anchor", "Bell"]),
        ("short", ["Churn", "Harbour"]),
    ],
)
def test_usual_headings_need_no_option(cases_dir, file, names):
    found = read_catalogue_file(cases_dir / "33-usual-headings" / f"{file}.csv")
    assert [item.name for item in found.items] == names
    assert {*found.columns.values()} == {*range(len(found.headings))}


@pytest.mark.parametrize(
    ("headings", "expected"),
    [("ISBN,Barcode", "b"), ("Barcode,SKU", "b"), ("ObjectNumber,ObjectID", "b"), ("EAN,Shelf", "a")],
)
def test_of_two_ids_the_more_particular_is_taken(saved, headings, expected):
    assert read_catalogue(saved(f"Title,{headings}\nEmma,a,b\n"))[0].id == expected


@pytest.mark.parametrize(
    ("headings", "rows"),
    [
        ("itemlost,withdrawn", ["0,0", "2,0", "0,1"]),
        ("Lost status,Withdrawn status", [",", "Long Overdue (Lost),", ",Withdrawn"]),
        ("In stock?,Stock,Backorders allowed?", ["backorder,0,notify", "0,,0", "0,0,0"]),
        (
            "PublicAccess,CurrentLocation",
            ['1,"Hall, Storage jars"', "0,Hall", '1,"Annex, Storage 2, Shelf 3"'],
        ),
    ],
)
def test_each_system_has_its_own_way_to_close_an_item(saved, headings, rows):
    path = saved(f"id,name,{headings}\n" + "".join(map("{0},N{0},{1}\n".format, "abc", rows)))
    assert closed(read_catalogue(path)) == "bc"


@pytest.mark.parametrize(
    ("headings", "rows", "rooms"),
    [
        ("Product Category,Type", [",Mugs", ",Pens", ",Pens"], ["Mugs", "Pens", "Pens"]),
        ("Product category", ["Home > Mugs", '"Pens, inks"', "Uncategorized"], ["Mugs", "Pens, inks", ""]),
        ("Categories", ['"Home > Mugs, Sale"', '"Pens\\, inks"', ""], ["Mugs", "Pens, inks", ""]),
        ("Room", ["main hall", "Main Hall", "Main Hall"], ["Main Hall"] * 3),
    ],
)
def test_a_room_is_one_place_with_one_name(saved, headings, rows, rooms):
    path = saved(f"id,name,{headings}\n" + "".join(map("{0},N{0},{1}\n".format, "abc", rows)))
    assert [item.cluster for item in read_catalogue(path)] == rooms


def test_variants_with_ids_of_their_own_are_copies_of_one_product(saved):
    path = saved(
        "ID,Name,Categories,Description,Parent\n1,Hat,Wear,Wool,\n2,Hat - Red,,,id:1\n3,Pen,Desk,,\n"
    )
    hat, red, pen = read_catalogue(path)
    assert hat.work == red.work != pen.work
    assert (red.cluster, red.content[0].description) == ("Wear", "Wool")
    path = saved("SKU,Item Name,Variation Name\n1,Hat,Small\n2,Hat,Large\n3,Pen,Regular\n")
    assert [item.work for item in read_catalogue(path)] == ["Hat", "Hat", "Pen"]
    assert not any(item.work for item in read_catalogue(saved("id,name\n1,Untitled\n2,Untitled\n")))


def test_a_records_own_marks_do_not_reach_visitors(saved):
    path = saved('id,title,author,year,subject\n1,Emma /,"Austen, Jane,",1815.0,Love^^Class\n')
    content = Content(maker="Austen, Jane", date="1815", keywords=("Love", "Class"))
    assert read_catalogue(path) == [Item("1", "Emma", content=(content,))]


@pytest.mark.parametrize("headings", ["HOMELOC,TEMPLOC", "Home location,Current location"])
def test_the_present_location_overrules_the_home(saved, headings):
    rows = ["a,A,Storage A,Hall", "b,B,Hall,On loan", "c,C,Storage A,", *(f"{n},N,Barn," for n in "def")]
    path, notes = saved("\n".join([f"id,name,{headings}", *rows])), []
    items = read_catalogue(path, TableOptions(note=notes.append))
    assert closed(items) == "bc" and [item.cluster for item in items[:4]] == ["Hall", "", "", "Barn"]
    assert not any("not used" in note for note in notes)
