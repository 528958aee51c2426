"""The suite for real readers, run on the emulator and through nfcpy's PN532 driver."""

import subprocess
import sys
from pathlib import Path

import pytest

from emulator.chips import new_tag
from tagformat.chips import CHIPS


def suite(*options):
    command = [sys.executable, "-m", "pytest", "hardware_tests", "-p", "no:cacheprovider", *options]
    result = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.mark.parametrize("chip", ["st25ta64k", "st25dv64k"])
def test_it_passes_on_the_emulator(chip):
    assert "4 passed" in suite("--reader=emulator", f"--chip={chip}", "--overwrite")


def test_it_writes_only_when_allowed_and_prints_both_times(pn532, tmp_path):
    field = pn532.place(new_tag(CHIPS["ntag216"]))
    assert "1 passed, 4 skipped" in suite(f"--reader={pn532.path}")
    assert not field.writes
    printed = suite(f"--reader={pn532.path}", "--overwrite", f"--record={tmp_path / 'trace'}")
    assert "5 passed" in printed and "ms measured" in printed and "the model has" in printed
    assert "PWD_AUTH" in (tmp_path / "trace").read_text()
