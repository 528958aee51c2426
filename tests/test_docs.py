"""The manual's examples run, and its links lead somewhere.

A page's `sh` and `python` blocks run in order, in one folder that starts with what
`tagtrail demo --export` writes. Blocks that need hardware or outside data are marked otherwise.
"""

import os
import re
import select
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from emulator.store import flashed_tag
from reader import Venue
from reader.core.catalogue import Item
from reader.folder import create_folder
from tagformat.chips import CHIPS
from tests.support.rigs import PATIENCE_S

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def examples(name):
    return re.findall(r"^```(sh|python)\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("name", [name for name in PAGES if examples(name)])
def test_examples_run(name, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = ["trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT"]
    script += [] if name == "README.md" else ["tagtrail demo --export ."]
    script += [code if kind == "sh" else f"python -c {shlex.quote(code)}" for kind, code in examples(name)]
    command = ["bash", "-euxo", "pipefail", "-c", "\n".join(script)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "No predictions for now" not in done.stdout


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files_and_headings(name):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[name].read_text(encoding="utf-8")
    ):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_kiosk_example_recommends_on_a_real_driver(pn532, tmp_path):
    (code,) = re.findall(
        r"^```py\n(.*?)^```", PAGES["docs/reference/python.md"].read_text(encoding="utf-8"), re.M | re.S
    )
    venue = Venue.create([Item("1", "Loom"), Item("2", "Mask")], CHIPS["ntag216"])
    create_folder(tmp_path / "museum", venue)
    pn532.place(flashed_tag(venue, 0))
    command = [sys.executable, "-u", "-c", code.replace('"auto"', repr(pn532.path))]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as kiosk:
        try:
            assert select.select([kiosk.stdout], [], [], PATIENCE_S)[0]
            assert kiosk.stdout.readline().startswith("Mask You have not seen")
        finally:
            kiosk.kill()
