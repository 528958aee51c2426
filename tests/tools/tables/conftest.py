import openpyxl
import pytest


@pytest.fixture
def saved(tmp_path):
    """saved(text): the path of a file with exactly that text."""

    def save(text, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """workbook(Sheet=rows, ...): the path of an xlsx file. `edit` gets the first sheet before it is saved."""

    def save(edit=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book.worksheets[0])
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return save
