"""Every screen, by axe-core and by keyboard."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.console import go, press, see

_VIOLATIONS = (
    "async (options) => (await axe.run(options)).violations.map((each) => [each.id, each.nodes[0].html])"
)


def test_no_screen_has_a_finding_or_scrolls_sideways(open_console):
    page, findings = open_console(), []
    page.evaluate(Axe().axe_script)

    def examine(words):
        see(page, words)
        for colours, width, only in (("dark", 360, {"runOnly": ["color-contrast"]}), ("light", 1280, {})):
            page.emulate_media(color_scheme=colours)
            page.set_viewport_size({"width": width, "height": 760})
            # The guide and the report, in their frames, have tests of their own.
            found = page.evaluate(_VIOLATIONS, {"iframes": False, "resultTypes": ["violations"], **only})
            findings.extend((words, colours, *each) for each in found)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), words

    for screen, buttons, words in (
        ("", [], "None was found"),
        ("", ["Recover a venue"], "Your latest backup"),
        ("", ["Cancel", "Try the example museum", "Preview the guide"], "An item"),
        ("", ["Use another column"], "What it holds"),
        ("", ["Cancel"], "Added: 30 items"),
        ("", ["Make the venue"], "The venue is made"),
        ("Items", ["Close: Tide Clock", "Promote: Tide Clock"], "Unpromote"),
        ("", ["Move: Tide Clock"], "% across"),
        ("", ["Cancel"], "30 items"),
        ("", ["Undo the last change"], "not promoted"),
        ("Tags", ["Write tags", "Hold an emulated tag to the reader"], "Written: Tide Clock"),
        ("", ["Stop"], "Stopped"),
        ("Tags", [], "29 items have no tag"),
        ("", ["Correct a date"], "The wrong day"),
        ("", ["Cancel"], "29 items have no tag"),
        ("Learn", [], "Nothing yet"),
        ("Devices", [], "Make a pack"),
        ("Publish", [], "Try a tag"),
        ("Report", [], "Open it to print"),
        ("Overview", [], "has not been downloaded"),
    ):
        if screen:
            go(page, screen)
        press(page, *buttons)
        examine(words)
    assert findings == []


def test_a_job_can_be_done_by_keyboard(open_console, folder):
    page = open_console(folder)

    def tab_to_and_press(words):
        see(page, words)
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == words:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {words}")

    tab_to_and_press("Tags")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    tab_to_and_press("Write tags")
    tab_to_and_press("Hold an emulated tag to the reader")
    see(page, "Written: Thing 0")
    page.keyboard.press("Enter")
    see(page, "Written: Thing 1")
