from contextlib import ExitStack

import pytest

from reader.screens.content import STATIC, ScreenContent
from tests.support.guide import Host, awkward_venue, hosting, phone

PAGE = b"""<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="screens/screens.css"><body><script type="module">
import { startScreens } from "./screens/js/screens.js";
import { screenKeyboard } from "./screens/js/keyboard.js";
window.calls = [];
const names = ["newVisit", "forget", "choose", "rate", "dismiss"];
const noting = (name) => [name, (...given) => void calls.push([name, ...given])];
const actions = Object.fromEntries(names.map(noting));
actions.listFor = async (number) => [{ number: (number + 1) % 3, why: "alike" }];
const settings = ["top", "same_room", "surprise", "ratings"];
const options = { content: "content/", settings, idleSeconds: 1800, actions, keyboard: screenKeyboard };
window.screens = await startScreens(options);
screens.show({});
</script>"""


def device_files(content):
    """The least that a lent device's server has to be."""

    def read(path):
        folder, _, name = path.partition("/")
        if folder == "screens":
            return (STATIC / name).read_bytes()
        return content.read(name) if folder == "content" else PAGE

    return read


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "venue"


@pytest.fixture
def venue(folder):
    return awkward_venue(folder)


@pytest.fixture
def open_device(chromium, venue, folder):
    with ExitStack() as stack:

        def open_page(*size, venue=venue, **options):
            host = stack.enter_context(hosting(Host(device_files(ScreenContent(venue, folder)))))
            page = stack.enter_context(phone(chromium, *size, **options)).new_page()
            page.goto(host.url)
            page.wait_for_selector("body[data-ready]")
            return page

        yield open_page
