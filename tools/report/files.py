"""Writing the page and its tables."""

from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path

from tools.report.sources import ReportError
from tools.report.tables import Table
from tools.tables.writing import write_csv

_PAGE_SUFFIXES = (".html", ".htm")


def table_paths(page: Path, folder: Path | None, names: Iterable[str]) -> dict[str, Path]:
    """Each carries the page's name, so that none lands on the catalogue's own items.csv."""
    return {name: (folder or page.parent) / f"{page.stem}-{name}.csv" for name in names}


def check_outputs(page: Path, tables: Iterable[Path], inputs: Iterable[Path]) -> None:
    """A venue's folder stands for its files, other than earlier reports."""
    kept = []
    for path in inputs:
        own = (file for file in path.glob("*") if file.suffix.lower() not in (*_PAGE_SUFFIXES, ".csv"))
        kept += [file for file in own if file.is_file()] if path.is_dir() else [path]
    for output, source in product([page, *tables], kept):
        if output.exists() and output.samefile(source):
            raise ReportError(f"Writing {output} would replace {source}. Choose another name with --out.")
    if page.suffix.lower() not in _PAGE_SUFFIXES:
        raise ReportError(f"The report is a web page, so --out must end in .html, and {page} does not.")


def write_report(page: Path, html: str, tables: Mapping[Path, Table]) -> None:
    for folder in {path.parent for path in (page, *tables)}:
        folder.mkdir(parents=True, exist_ok=True)
    for path, table in tables.items():
        write_csv(path, table.header, table.rows)
    # A title taken from a file's name may hold bytes that are not text.
    page.write_text(html, encoding="utf-8", errors="replace")
