"""Catalogues as shops, libraries and museums export them."""

import json
import tracemalloc
from zipfile import ZipFile

import pytest

from reader.core.catalogue import Content, Item
from tools.tables.catalogue import read_catalogue, read_catalogue_file
from tools.tables.errors import TableError
from tools.tables.options import CATALOGUE_ROLES, TableOptions
from tools.tables.roles import CATALOGUE


def named(items):
    return {item.id: item.name for item in items}


def columns(**headings):
    return TableOptions(columns=tuple(headings.items()))


def with_notes(path, options=None):
    notes = []
    return read_catalogue(path, (options or TableOptions())._replace(note=notes.append)), " ".join(notes)


@pytest.mark.parametrize(
    ("case", "names"),
    [
        ("01-shopify-products", {"owl-mug": "Owl Mug", "fern-pen": "Fern Pen"}),
        ("03-square-blank-sku", {"QX1": "Owl Mug", "QX2": "Fern Pen", "QX3": "Moth Cap"}),
        ("06-typed-headings", {"mug": "Mug", "pen": "Pen"}),
        ("07-title-and-object-name", {"1": "Harbour at Dusk", "2": "Two Herons"}),
        ("14-prefixed-headings", {"A-1": "Harbour at Dusk", "A-2": "Two Herons"}),
    ],
)
def test_the_cases(cases_dir, case, names):
    assert named(read_catalogue(cases_dir / case / "items.csv")) == names


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_garbles_nothing_else(cases_dir, encoding):
    path = cases_dir / "08-utf8-with-stray-byte" / "items.csv"
    items, notes = with_notes(path, TableOptions(encoding=encoding))
    assert [item.name for item in items[:2]] == ["Café Mornings", "Kırmızı Kapı"]  # noqa: RUF001
    assert "line 4 has bytes that are not utf-8" in notes


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Дом", "cp1251"),
        ("Ваза", "koi8-r"),
        ("Αμφορέας", "cp1253"),
        ("Książka", "cp1250"),
        ("青い花瓶", "shift-jis"),
    ],
)
def test_one_foreign_name_in_a_long_file_is_not_misread(saved, name, encoding):
    path = saved(
        "item,name\n" + "".join(f"{n},Plain\n" for n in range(500)) + f"x,{name}\n", encoding=encoding
    )
    with pytest.raises(TableError, match="--encoding"):
        read_catalogue(path)
    assert read_catalogue(path, TableOptions(encoding=encoding))[-1].name == name


@pytest.mark.parametrize("name", ["„Gruß“", "«\xa0Été\xa0»", "Conceição", "£5, 2 m³", "créée", "Âge d’or"])  # noqa: RUF001
def test_western_names_need_no_option(saved, name):
    path = saved(f"item;name\n1;{name}\n", encoding="cp1252")
    assert read_catalogue(path)[0].name == name.replace("\xa0", " ")


@pytest.mark.parametrize(
    "headings",
    [
        "o:id,dcterms:description,dcterms:title",
        "dc.identifier,dc.description[en],dc.title[en]",
        "item_id:token,description:token_seq,title:token_seq",
        "items.barcode,Description,biblio.title",
        "ID,Description,Title_EN",
        "ID,Description (English),Title (English)",
        "ID,descriptionEn,titleEn",
        "ID,en_description,en_title",
        "ID,Description en-GB,dcterms:title @en",
        "ID,Object Name,Title",
        "ID,Artist.Name,Title",
    ],
)
def test_headings_with_a_prefix_a_type_or_a_language(saved, headings):
    assert named(read_catalogue(saved(f"{headings}\n1,A long story.,Vase\n"))) == {"1": "Vase"}


def test_content_in_several_languages(saved):
    text = (
        "Object ID,Title (en),Title_DE,Description,Description \uff08fr\uff09,Artist,Artist ID,Date,"
        "Image 1,Image 2,Audio_DE\n"
        '1,Vase,Krug,"One.\r\n\r\nTwo.",Un.,Anon,77,c. 1900,a.jpg,b.jpg,a.mp3\n2,,Topf,,,NULL,,,,,\n'
    )
    vase, pot = read_catalogue(saved(text))
    assert vase.name == "Vase" and vase.content == (
        Content("", "", "One.\n\nTwo.", "Anon", "c. 1900", "a.jpg"),
        Content("de", "Krug", audio="a.mp3"),
        Content("en", "Vase"),
        Content("fr", description="Un."),
    )
    assert pot == Item("2", "Topf", content=(Content("de", "Topf"),))


def test_a_description_names_items_only_where_nothing_else_does(saved):
    assert read_catalogue(saved("SKU,Name,Description\n1,,Mug\n")) == [Item("1", "Mug")]
    items = read_catalogue(saved("SKU,Title,Description\n1,Mug,Long.\n2,,Long.\n3,,Long.\n"))
    assert named(items) == {"1": "Mug", "2": "2", "3": "3"}


def test_what_staff_know(saved):
    text = "item;Floor;Route;Closed;Promoted;Work;x;y\na;1;2,5;yes;x;W;0,25;50%\nb;;;no;;;;\n"
    assert read_catalogue(saved(text)) == [
        Item("a", "a", floor="1", route=2.5, closed=True, promoted=True, work="W", x=0.25, y=0.5),
        Item("b", "b"),
    ]
    assert set(CATALOGUE_ROLES) == {role.name for role in CATALOGUE}


@pytest.mark.parametrize(
    ("heading", "cells", "closed"),
    [
        ("On view", ["No", "Yes", ""], "a"),
        ("is_on_view", ["TRUE", "FALSE", "TRUE"], "b"),
        ("On display", ["Gallery 4", "Not on view", "Gallery 5"], "b"),
        ("Stock", ["0", "12", "-1"], "ac"),
        ("Current Quantity Main Street", ["0.00", "1", "1"], "a"),
        ("In stock?", ["1", "0", "1"], "b"),
        ("Stock", ["0", "0", "0"], ""),
        ("Stock", ["0", "0", ""], "ab"),
        ("Closed", ["Mondays", "Sundays", "1"], ""),
    ],
)
def test_closing_is_never_silent(saved, heading, cells, closed):
    path = saved(
        f"item,{heading}\n" + "".join(f"{id_},{cell}\n" for id_, cell in zip("abc", cells, strict=True))
    )
    items, notes = with_notes(path)
    assert "".join(item.id for item in items if item.closed) == closed
    assert repr(heading) in notes
    assert not any(item.closed for item in read_catalogue(path, columns(closed="")))


def test_an_optional_column_that_means_something_else_fails_only_if_it_was_asked_for(saved):
    path = saved("item,Route,X,Y,Image,Photo,link:url\n1,Red,512,300,a,b,none\n")
    items, notes = with_notes(path)
    assert items == [Item("1", "1", content=(Content(picture="a"),))] and "--column route=" in notes
    with pytest.raises(TableError, match="row 2: the route 'Red' is not a number"):
        read_catalogue(path, columns(route="Route"))
    assert read_catalogue(path, columns(date="Day of the visit")) == items


def test_rows_that_continue_an_item(saved):
    path = saved(
        "Handle,Title,Body (HTML),Variant SKU,Variant Inventory Qty,Image Src\n"
        "mug,Mug,<p>Tea &amp; more</p>,M1,0,1.jpg\nmug,,,M2,3,2.jpg\nmug,,,,,3.jpg\n"
        "pen,Pen,,P1,0,\n,,,,,4.jpg\n"
    )
    mug, pen = read_catalogue(path)
    assert mug == Item("mug", "Mug", content=(Content(description="Tea & more", picture="1.jpg"),))
    assert pen == Item("pen", "Pen", closed=True, content=(Content(picture="4.jpg"),))
    variants = read_catalogue(path, columns(item="Variant SKU"))
    assert [(item.id, item.name, item.work, item.closed) for item in variants] == [
        ("M1", "Mug", "mug", True),
        ("M2", "Mug", "mug", False),
        ("P1", "Pen", "pen", True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Product ID,SKU,Title\nmug,M1,Mug\n,M2,\n,M3,\npen,P1,Pen\n",
        "Title,URL handle,SKU,Barcode,Option1 name\nMug,mug,M1,1,Size\n,mug,M2,2,\nPen,pen,P1,3,Size\n",
    ],
)
def test_variants_do_not_make_their_products_id_patchy(saved, text):
    assert named(read_catalogue(saved(text))) == {"mug": "Mug", "pen": "Pen"}


def test_a_complete_column_is_chosen_even_if_the_gaps_come_late(saved):
    rows = "".join(f"T{n},{n if n < 300 else ''},,Hall\n" for n in range(400))
    items, notes = with_notes(saved("Token,SKU,Room,Category,Gallery\n" + rows.replace(",Hall", ",Hall,")))
    assert (items[0].id, items[0].cluster) == ("T0", "Hall") and "'SKU'" in notes


def test_a_message_about_a_cell_names_its_column_and_the_option(saved):
    with pytest.raises(TableError, match=r"row 3: the item is empty.*'SKU'.*--column item=") as caught:
        read_catalogue(saved("SKU,Name\n1,A\n,B\n"))
    error = caught.value
    assert (error.role, error.headings, error.sample[0]) == ("item", ["SKU", "Name"], ["1", "A"])


def test_a_later_file_is_read_as_the_first_was(saved):
    path = saved("itemnumber,barcode,title,url\n1,B1,Ваза,none\n", encoding="cp1251")
    first = read_catalogue_file(path, columns(item="2", url="")._replace(encoding="cp1251"))
    assert first.columns == {"item": 1, "name": 2} and first.sample == [["1", "B1", "Ваза", "none"]]
    reading = json.loads(json.dumps(first.reading))
    assert read_catalogue_file(path, remembered=reading) == first
    path = saved("url,Name,title,itemnumber,barcode,Old ID,room\nnone,X,Ваза,1,B2,B1,\n")
    later = read_catalogue_file(path, remembered=reading)
    assert (later.items, later.former_ids) == ([Item("B2", "Ваза")], {"B2": "B1"})
    assert "url" in later.missing and "cluster" not in later.missing
    assert named(read_catalogue_file(path, columns(name="Name"), reading).items) == {"B2": "X"}


def test_a_remembered_header_gives_way_to_a_real_one(saved):
    reading = read_catalogue_file(saved("Vase,1\n"), TableOptions(header=("name", "item"))).reading
    for text in ("Pot,2\n", "ID,Title\n2,Pot\n"):
        assert read_catalogue_file(saved(text), remembered=reading).items == [Item("2", "Pot")]


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("00714cam a2200205 a 4500001", "a MARC file"),
        ("=LDR  00714cam", "a MARC file"),
        ('<?xml version="1.0"?>\n<collection xmlns="http://www.loc.gov/MARC21/slim">', "a MARCXML file"),
        ('[\n {"id": 1}]', "a JSON file"),
        ("%PDF-1.7", "a PDF document"),
        ("<html><table>", "an HTML page"),
    ],
)
def test_other_kinds_of_file_are_named(saved, start, kind):
    with pytest.raises(TableError, match=f"this is {kind}"):
        read_catalogue(saved(start))


def test_a_stray_cell_is_named_before_the_sheet_is_laid_out(cases_dir, tmp_path):
    with pytest.raises(TableError, match="cell ALL60000"):
        read_catalogue(cases_dir / "19-stray-cell" / "items.xlsx")
    with ZipFile(tmp_path / "items.ods", "w") as book:
        book.writestr(
            "content.xml",
            '<table:table><table:table-row table:number-rows-repeated="59999"/><table:table-row>'
            '<table:table-cell table:number-columns-repeated="999"/>'
            '<table:table-cell office:value-type="string"/>',
        )
    with pytest.raises(TableError, match="cell ALL60000"):
        read_catalogue(tmp_path / "items.ods")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("," * 5_000_000, "row 3: the line is over the limit"),
        ('"' + "x" * 5_000_000 + '"', "row 3: the line is over the limit"),
        ('"' + "some words\n" * 450_000 + '"', "row 3: a cell is over the limit"),
        (("," * 500_000 + "\n") * 10, "row 3: the row has 500,002 cells"),
    ],
    ids=["commas", "cell", "cell of many lines", "rows of commas"],
)
def test_memory_follows_the_content(saved, row, message):
    path = saved(f"item,name\n1,A\n2,{row}\n")
    tracemalloc.start()
    with pytest.raises(TableError, match=message):
        read_catalogue(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * path.stat().st_size
