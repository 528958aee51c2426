"""Benchmarks are too slow for the tests, but they must not fall behind the code that they import."""

import importlib
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"
# It runs in the peers' own virtualenv.
NAMES = sorted({path.stem for path in FOLDER.glob("*.py")} - {"federation_one_peer"})


@pytest.mark.parametrize("name", NAMES)
def test_each_imports_and_says_what_it_is_for(name, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # One of them sets it, and this undoes that.
    assert importlib.import_module(name).__doc__
