"""Writing the page and its tables."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

from reader.storage.files import write_atomically
from tools.report.page import render_page
from tools.report.report import Report
from tools.report.sources import ReportError, Sources
from tools.report.tables import ReportTable, make_tables
from tools.tables.writing import write_csv

_PAGE_SUFFIXES = (".html", ".htm")


class SavedReport(NamedTuple):
    report: Report
    tables: dict[str, ReportTable]
    table_paths: dict[str, Path]


def save_report(
    sources: Sources,
    page: Path,
    *,
    csv_folder: Path | None = None,
    title: str | None = None,
    inputs: Iterable[Path] = (),
) -> SavedReport:
    """The tables go beside the page unless there is a `csv_folder`. None of `inputs` is ever replaced."""
    report = Report(sources, title)
    tables = make_tables(report)
    # Each carries the page's name, so that none lands on the catalogue's own items.csv.
    paths = {name: (csv_folder or page.parent) / f"{page.stem}-{name}.csv" for name in tables}
    _check_outputs(page, paths.values(), inputs)
    html = render_page(report, [path.name for path in paths.values()])
    for parent in {path.parent for path in (page, *paths.values())}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_csv(paths[name], table.header, table.rows)
    write_atomically(page, html, public=True)
    return SavedReport(report, tables, paths)


def _check_outputs(page: Path, tables: Iterable[Path], inputs: Iterable[Path]) -> None:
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
