"""The console words remedies as its own controls, and leaves users' text alone.

Besides, every test that opens a page fails if a text there names a command or an option.
"""

import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tagformat.messages import Message, Step
from tests.support.console import COMMAND, give, go, present, press, saved_by, see
from tests.support.staff import back_up, equipped, walk
from tools import console
from tools.staff.buttons import BUTTONS


def test_no_step_is_worded_as_a_command():
    assert COMMAND.search(Message("", Step.FORCE)) and COMMAND.search(Message("", Step.MEND))
    assert not COMMAND.search(Message("Found.", *Step).worded(BUTTONS))


def test_the_pages_have_every_control_that_a_step_names():
    scripts = "".join(path.read_text("utf-8") for path in Path(console.__file__).parent.rglob("*.js"))
    named = {name for words in BUTTONS.values() for name in re.findall("“(.*?)”", words)}
    assert {name for name in named if f'"{name}"' not in scripts} == {"former id"}


def test_users_text_is_never_rewritten(open_console, tmp_path):
    page = open_console(tmp_path / "new")
    text = "The cluster bomb, an emulated tag; Flash it again"
    give(page, tmp_path / "The cluster.csv", f'id,name\n"{text}",A\n"{text}",B\n')
    expect(page.locator(".notice.bad").first).to_contain_text(re.compile(f"^The cluster.csv, .*{text}"))


@pytest.mark.parametrize("screen", ["Set up", "Learn", "Devices"])
def test_a_wrong_file_goes_by_its_own_name(open_console, folder, tmp_path, screen):
    page = open_console(folder, screen=screen)
    for name, content in {"list.csv": b"", "book.xlsx": b"PK\3\4", "letter.pdf": b"%PDF-1.4"}.items():
        give(page, tmp_path / name, content)
        expect(page.locator(".notice.bad").filter(has_text=name).first).to_have_text(re.compile(f"^{name}"))


def test_a_report_speaks_of_buttons(open_console, tmp_path, pn532):
    tags = equipped(folder := tmp_path / "venue")
    back_up(folder, *tags)
    walk(folder, tags)
    tags[2].load_user_area(tags[2].user_area()[:64].ljust(len(tags[2].user_area()), b"\x55"))
    page = open_console(folder, pn532.path, "Tags")
    press(page, "Check the tags")
    present(page, pn532, tags[2], "Damaged: Thing 2")
    press(page, "Stop")
    see(page, "Stopped")
    go(page, "Report")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("press “Mend a tag”")
    archive = zipfile.ZipFile(saved_by(page, "Download it with its tables", tmp_path))
    tables = [archive.read(name).decode() for name in archive.namelist() if name.endswith(".csv")]
    assert tables
    assert not any(map(COMMAND.search, tables))


def test_no_staff_guide_but_installing_contains_a_command():
    guides = [path for path in Path(__file__).parents[3].glob("docs/guides/*.md") if path.stem != "install"]
    assert guides
    # Single backticks are for the headings of columns.
    assert not [
        path.name for path in guides if COMMAND.search(re.sub("`([^`\n]+)`", r"\1", path.read_text("utf-8")))
    ]
