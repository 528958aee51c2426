import csv
from zipfile import ZipFile

import click
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reader.core.catalogue import Item
from tests.support.cli import invoke
from tools.tables.catalogue import read_catalogue
from tools.tables.errors import TableError
from tools.tables.grids import Limits
from tools.tables.options import TableOptions, table_options
from tools.tables.writing import write_csv

CLEAN = 'item,name,cluster,lat,lon\n007,"Café, € 5",Room 2,55.125,-3.5\n7,Größe,Room 10,,\n'
ITEMS = [Item("007", "Café, € 5", "Room 2", "", 55.125, -3.5), Item("7", "Größe", "Room 10")]
SAVED_AS = {
    "semicolons": "item;name;cluster;lat;lon\n007;Café, € 5;Room 2;55,125;-3,5\n7;Größe;Room 10;;\n",
    "tabs, short rows": "item\tname\tcluster\tlat\tlon\r"
    "007\tCafé, € 5\tRoom 2\t55.125°N\t3.5 W\r7\tGröße\tRoom 10",
    "synonyms": CLEAN.replace("item,name,cluster,lat,lon", " Object No. ,TITLE,Gallery,Latitude (°),Lng"),
    "item is the name": CLEAN.replace("item,name", "Item ID,Item"),
    "title rows": 'sep=,\nItem\n"Spring" list\nExported by,Front desk\n\n' + CLEAN,
    "group names": "About,About,Place,Place,Place\n" + CLEAN,
    "empty rows": CLEAN.replace("\n7", "\n\n,,,,\n  \n7") + ",,,,\n" * 600,
    "extra columns": CLEAN.replace("\n", ",note,\n"),
    "padding": CLEAN.replace("007,", " 007\xa0, ").replace("Room 2", "Room\xa02").replace("é", "e\u0301"),
    "kept as text": CLEAN.replace("007", '"=""007"""').replace("\n7", "\n'7"),
    "two exports joined": CLEAN + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_as_people_save_it(saved, text):
    assert read_catalogue(saved(text)) == ITEMS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert read_catalogue(saved(CLEAN.replace("\n", "\r\n"), encoding=encoding)) == ITEMS


@given(st.text(st.characters(categories=["Lu", "Ll", "Lo", "So"]), min_size=1, max_size=6))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_utf_8_is_never_taken_for_another_encoding(saved, name):
    path = saved(f"item,name\n1,{name}\n")
    assert read_catalogue(path) == read_catalogue(path, TableOptions(encoding="utf-8"))


def test_another_encoding_is_refused_and_can_be_named(saved):
    path = saved("item,name\n1,Ваза\n", encoding="cp1251")
    with pytest.raises(TableError, match="--encoding cp1251"):
        read_catalogue(path)
    assert read_catalogue(path, TableOptions(encoding="windows-1251")) == [Item("1", "Ваза")]
    with pytest.raises(TableError, match="klingon is not an encoding"):
        read_catalogue(path, TableOptions(encoding="klingon"))


def test_ids_alone_are_a_catalogue_and_unused_columns_are_pointed_out(saved):
    notes = []
    items = read_catalogue(saved("SKU,Wording\nA1,Mug\n"), TableOptions(note=notes.append))
    assert items == [Item("A1", "A1")]
    assert "'Wording'" in notes[0] and "--column name=" in notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("item,name\n", "row 1: there are no rows"),
        (
            "Inv,Name,Kind\n1,Atlas,Book\n2,Vase,Pot\n",
            r"row 1: .*found: 'Inv', 'Name', 'Kind'.*--column item=",
        ),
        ("id,item\n1,Vase\n", "'id', 'item' could each be the item"),
        ("item,name\n1,A\n\n1,B\n", "row 4: the item '1' is also on row 2"),
        ("item,name\n1,A\n,B\n", "row 3: the item is empty"),
        ("item,name,cluster\n1,Pots, pans,Room 2\n", "row 2: the row has 4 cells"),
        ('item,name\n1,A\n2,"B\n3,C\n', "row 3: a quotation mark"),
        ("item,url\n1,https://a.org\n2,javascript:alert(1)\n", "row 3: the link .* https://"),
        ("item,url\n1,www.a.org\n", "--column url="),
        ("item,url\n1,https://a.org/a b\n", "%20"),
        ("item,url\n1,https://a.org/" + "é" * 494, "1,002 bytes"),
        ("item\n9.78014E+12\n", "rounded"),
        ("item\n#REF!\n", "spreadsheet's error"),
        ("item\n" + "x" * 201, "limit for an id"),
        ("item,lat,lon\n1,91,0\n", "row 2: the lat '91'"),
        ("item,lat,lon\n1,51,\n", "both"),
        ("i\0t\0e\0m\0", "--encoding utf-16-le"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_a_fault_is_named_with_its_row(saved, text, message):
    with pytest.raises(TableError, match=message):
        read_catalogue(saved(text))


def test_limits(saved):
    text = "item\n" + "".join(f"{number}\n" for number in range(60_000))
    assert len(read_catalogue(saved(text))) == 60_000
    with pytest.raises(TableError, match="row 60002: the limit is 60,000 items"):
        read_catalogue(saved(text + "x\n"))
    with pytest.raises(TableError, match="1,400,001 lines"):
        read_catalogue(saved("item\n" + "x\n" * 1_400_000))
    with pytest.raises(TableError, match=r"2\.4 MB, and the limit is 1 MB"):
        Limits(rows=1, megabytes=1).check_file(saved("x" * 2_400_000))


def test_a_workbook_is_read_as_it_looks(workbook):
    def edit(sheet):
        sheet["B4"].number_format = "000"
        sheet.merge_cells("D4:D5")

    rows = [[], [None, "Our items"], [None, "ID", "Name", "Room"], [None, 7, "A", "Hall"], [None, 7.0, 1984]]
    path = workbook(edit, Items=rows, Notes=[["Remember the tags"]], Blank=[])
    assert read_catalogue(path) == [Item("007", "A", "Hall"), Item("7", "1984", "Hall")]


def test_two_likely_sheets_need_a_choice(workbook):
    path = workbook(Old=[["item"], ["a"]], New=[["item", "name"], ["b", "B"]])
    with pytest.raises(TableError, match=r"'Old', 'New' .*--sheet"):
        read_catalogue(path)
    with pytest.raises(TableError, match="none of its sheets"):
        read_catalogue(path, TableOptions(sheets=("Newer",)))
    assert read_catalogue(path, TableOptions(sheets=("new",))) == [Item("b", "B")]


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("A3", "#N/A", "sheet 'Items', row 3: .*error"),
        ("A3", 12345678901234567890, "rounded"),
        ("XFD1048576", "stray", "as far as cell XFD1048576"),
    ],
)
def test_faults_in_a_workbook(workbook, cell, value, message):
    path = workbook(lambda sheet: sheet.__setitem__(cell, value), Items=[["item"], ["a"]])
    with pytest.raises(TableError, match=message):
        read_catalogue(path)


def test_a_title_as_wide_as_the_table(saved):
    assert read_catalogue(saved("Our stock\nItem\n007\n")) == [Item("007", "007")]


def test_damaged_styles(workbook, tmp_path):
    path = workbook(lambda sheet: setattr(sheet["A2"], "number_format", "000"), Items=[["item"], [7]])
    with ZipFile(path) as good, ZipFile(tmp_path / "bad.xlsx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, b"<" if name == "xl/styles.xml" else good.read(name))
    with pytest.raises(TableError, match="cannot be opened as a workbook"):
        read_catalogue(tmp_path / "bad.xlsx")


def test_a_cut_off_workbook(workbook):
    path = workbook(Items=[["item"], ["a"]])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(TableError, match="cannot be opened as a workbook"):
        read_catalogue(path)


def test_the_options_reach_the_reader_from_a_command(saved):
    @click.command()
    @click.argument("file")
    @table_options
    def command(file, table):
        click.echo([(item.id, item.name) for item in read_catalogue(file, table)])

    def run(text, *options):
        return invoke(saved(text), *options, command=command, catch_exceptions=True)

    assert run("id,item\n1,Vase\n", "--column", "item=ID").stdout == "[('1', 'Vase')]\n"
    assert run("Code,Code\n1,Vase\n", "--column", "item=2").stdout == "[('Vase', 'Vase')]\n"
    assert run("Vase;1\n", "--header", "name,item").stdout == "[('1', 'Vase')]\n"
    assert "not ROLE=HEADING" in run("item\n1\n", "--column", "colour=x").stderr
    assert "no such column" in str(run("item\n1\n", "--column", "name=Wording").exception)


def test_written_text_cannot_become_a_formula_and_comes_back_as_it_was(tmp_path):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1", "青"]
    write_csv(
        tmp_path / "out.csv",
        ["item", "name", "=lat"],
        [(str(at), name, -3.5) for at, name in enumerate(names)],
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["item", "name", "'=lat"]
    assert [row[1:] for row in rows] == [[f"'{name}", -3.5] for name in names[:5]] + [
        ["a;=1", -3.5],
        ["青", -3.5],
    ]
    items = read_catalogue(tmp_path / "out.csv", TableOptions(columns=(("lat", ""),)))
    assert [item.name for item in items] == [name.strip() for name in names]
