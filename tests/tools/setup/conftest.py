from pathlib import Path

import pytest

from tests.support.cli import run


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def sheet():
    """sheet(header, *rows) writes items.csv, and gives the option that names it."""

    def write(header, *rows):
        Path("items.csv").write_text("\n".join([header, *map(str, rows)]) + "\n", encoding="utf-8")
        return "--items", "items.csv"

    return write


@pytest.fixture
def init():
    return lambda *words, chip="ntag216", **options: run("init", "v", "--chip", chip, *words, **options)
