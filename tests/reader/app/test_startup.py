"""`tagtrail autostart`, on a scratch root, and the commands that it installs."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from configparser import ConfigParser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from emulator import demo_venue
from emulator.chips import new_tag
from emulator.field import touch
from emulator.serve.pn532 import Pn532Server
from emulator.store import Tags
from reader.app import kiosk
from reader.app.lent_device import LentDevice
from reader.app.server import listen, serving
from reader.app.staff_tag import staff_tag_frame
from tagformat.chips import CHIPS
from tests.support.browser import CHROMIUM_FLAGS, PATIENCE_MS, open_screen
from tests.support.cli import run
from tests.support.rigs import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="autostart is for Linux")
NOT_ROOT = 1
SYSTEMD = "/lib/systemd/systemd"


@pytest.fixture
def root(tmp_path):
    programs = tmp_path / "root/usr/bin"
    programs.mkdir(parents=True)
    for name in ("cage", "chromium", "Xwayland", "udisksctl", "pkaction"):
        (programs / name).touch()
    return tmp_path / "root"


@pytest.fixture
def museum(tmp_path):
    folder = tmp_path / 'Town "Museum" 100% $HOME'
    venue = demo_venue.create(CHIPS["ntag216"])
    shutil.copytree(demo_venue.MEDIA, folder / "media")
    venue.save(folder)
    if not os.getuid():
        os.chown(folder, NOT_ROOT, NOT_ROOT)
    return folder, venue


def service(root, name):
    unit = ConfigParser(interpolation=None, strict=False)
    unit.read(root / f"etc/systemd/system/tagtrail-{name}.service")
    return unit["Service"]


def command_of(root, name):
    return shlex.split(service(root, name)["ExecStart"].replace("%%", "%").replace("$$", "$"))


def test_the_services_are_installed_replaced_and_removed(root, museum):
    folder, _ = museum
    run("autostart", folder, "--root", root)
    run("autostart", folder, "--root", root, "--desk", "--port", 9000)
    assert command_of(root, "app")[4:] == [
        "app",
        str(folder),
        "--reader=auto",
        "--port=9000",
        "--desk",
        "--no-browser",
    ]
    assert command_of(root, "screen")[-1] == "--app=http://127.0.0.1:9000/"
    assert service(root, "app")["User"] == service(root, "screen")["User"] == folder.owner()
    links = sorted(root.glob("etc/systemd/system/multi-user.target.wants/*"))
    assert [str(link.readlink()) for link in links] == [f"/etc/systemd/system/{link.name}" for link in links]
    assert len(links) == 3
    run("autostart", "--remove", "--root", root)
    assert list(root.rglob("*.service")) == []


def test_one_command_for_every_venue_installs_a_device_that_takes_sticks(root, monkeypatch):
    monkeypatch.delenv("SUDO_USER", raising=False)
    assert "--user" in run("autostart", "--root", root, fails=True)
    monkeypatch.setenv("SUDO_USER", "pi")
    run("autostart", "--root", root)
    assert command_of(root, "app")[4:7] == ["app", "venue", "--sticks=usb"]
    assert (service(root, "app")["User"], service(root, "app")["WorkingDirectory"]) == ("pi", "~")
    [rule] = root.glob("etc/polkit-1/rules.d/*")
    assert 'subject.user === "pi"' in rule.read_text()
    run("autostart", "--remove", "--root", root)
    assert not rule.exists()


# The dependencies between Debian's units for lightdm and plymouth.
DESKTOP = {
    "display-manager.service": "Conflicts=plymouth-quit.service\nAfter=plymouth-quit.service",
    "plymouth-quit.service": "",
    "plymouth-quit-wait.service": "",
}


def test_every_boot_of_a_desktop_system_ends_the_splash_and_starts_our_screen(root, require):
    require(Path(SYSTEMD).exists(), "systemd")
    run("autostart", "--root", root, "--user", "pi")
    with TemporaryDirectory() as name:  # One that systemd can read: it refuses a dry run as root.
        (units := Path(name)).chmod(0o755)
        for path in root.glob("etc/systemd/system/*.service"):
            shutil.copy(path, units)
        for unit, needs in DESKTOP.items():
            (units / unit).write_text(f"[Unit]\n{needs}\n[Service]\nExecStart=/bin/true")
        wanted = " ".join(path.name for path in units.iterdir())
        (units / "boot.target").write_text(f"[Unit]\nWants={wanted}")
        (units / "sysinit.target").write_text("[Unit]")
        for _ in range(20):
            plan = subprocess.check_output(
                [SYSTEMD, "--test", "--system", "--unit=boot.target", "--no-pager"],
                env={"SYSTEMD_UNIT_PATH": name},
                user=None if os.getuid() else NOT_ROOT,
                stderr=subprocess.DEVNULL,
                text=True,
            )
            started = set(re.findall(r"Action: (\S+) -> start", plan))
            assert {"tagtrail-splash.service", "tagtrail-screen.service"} <= started
            assert "display-manager.service" not in started
    assert service(root, "splash")["ExecStart"].endswith("plymouth quit")


def test_systemd_accepts_the_services(root, museum, require):
    require(shutil.which("systemd-analyze"), "systemd")
    run("autostart", museum[0], "--root", root)
    units = sorted(root.glob("etc/systemd/system/*.service"))
    checked = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert [
        line for line in checked.stderr.splitlines() if "tagtrail" in line and "not executable" not in line
    ] == []


def test_nothing_is_installed_that_could_not_start(root, museum, tmp_path):
    folder, _ = museum
    assert "not a venue" in run("autostart", tmp_path, "--root", root, fails=True)
    assert "real reader" in run("autostart", folder, "--root", root, "--reader", "emulator", fails=True)
    (root / "usr/bin/cage").unlink()
    assert "apt install cage" in run("autostart", folder, "--root", root, fails=True)
    assert not (root / "etc").exists()


def test_another_service_of_the_same_name_is_left_alone(root, museum):
    theirs = root / "etc/systemd/system/tagtrail-app.service"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("[Service]")
    for words in ([museum[0]], ["--remove"]):
        assert "not written by this command" in run("autostart", *words, "--root", root, fails=True)
    assert theirs.read_text() == "[Service]"


def test_the_browser_is_ended_only_once_its_page_has_gone_silent(monkeypatch):
    monkeypatch.setattr(kiosk, "_LOOK_EVERY_S", 0.05)
    browser = [sys.executable, "-c", "import time; time.sleep(60)"]
    with listen(0) as listener, serving(LentDevice(60), listener) as url:
        supervisor = Thread(target=kiosk.supervise, args=(url, browser))
        supervisor.start()
        for _ in range(30):
            urlopen(f"{url}api/device").close()
            time.sleep(0.05)
        assert supervisor.is_alive()
        wait_until(lambda: not supervisor.is_alive())


def spawn(stack, command, **options):
    process = stack.enter_context(subprocess.Popen(command, **options))
    stack.callback(process.terminate)
    return process


def start_app(stack, root, tmp_path):
    """As systemd does: it waits for the app to say that it is ready."""
    address = tmp_path / "notify"
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(address))
        manager.settimeout(PATIENCE_MS / 1000)
        app = spawn(stack, command_of(root, "app"), env=os.environ | {"NOTIFY_SOCKET": str(address)})
        assert manager.recv(64) == b"READY=1"
    return app


def start_kiosk(stack, root, tmp_path, playwright_browser):
    """The service's own Chromium command, on an X display of 480 by 320 in place of cage's."""
    display = spawn(
        stack,
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "480x320x24"],
        stdout=subprocess.PIPE,
        text=True,
    )
    options = command_of(root, "screen")[9:]
    profile = tmp_path / "profile"
    here = ["--window-size=480,320", "--window-position=0,0", "--no-sandbox",
            f"--user-data-dir={profile}", "--remote-debugging-port=0", *CHROMIUM_FLAGS]  # fmt: skip
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    environment = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
    spawn(stack, [program, *options, *here], env=environment, stderr=subprocess.DEVNULL)
    port_file = profile / "DevToolsActivePort"
    port = wait_until(lambda: port_file.exists() and port_file.read_text().split()[:1])[0]
    debugger = f"http://127.0.0.1:{port}"

    def has_loaded():
        with urlopen(f"{debugger}/json") as tabs:
            return any(tab["title"] == demo_venue.NAME for tab in json.load(tabs))

    # Playwright can hang if it attaches while the first page is loading.
    wait_until(has_loaded)
    browser = playwright_browser.browser_type.connect_over_cdp(debugger)
    stack.callback(browser.close)
    return browser.contexts[0].pages[0]


def test_a_day_in_a_real_kiosk(root, museum, tmp_path, stack, chromium, require):
    require(shutil.which("Xvfb"), "Xvfb")
    expect.set_options(timeout=PATIENCE_MS)
    folder, venue = museum
    tags, reader = Tags(venue), Pn532Server(tmp_path / "pn532")
    with listen(0) as free:
        port = free.getsockname()[1]
    run("autostart", folder, "--root", root, "--reader", f"pn532:{tmp_path / 'pn532'}", "--port", port)
    app = start_app(stack, root, tmp_path)
    page = start_kiosk(stack, root, tmp_path, chromium)
    trouble, here = page.locator("#trouble"), page.locator("#here")

    expect(trouble).to_contain_text("The reader is not connected")
    stack.enter_context(reader).place(tags[7])
    expect(page.locator("#status")).to_have_text("Visit counted")
    width, height = page.evaluate("[document.documentElement.scrollWidth, innerHeight]")
    assert width <= 480 and 300 < height <= 320
    expect(here).to_be_in_viewport(ratio=1)
    expect(page.locator("#next .row-name").first).to_be_in_viewport(ratio=1)

    page.locator("#next li").first.click()
    page.get_by_role("button", name="About this").click()
    assert (page.locator("a").count(), len(page.context.pages)) == (0, 1)
    page.locator("#language").click()
    reader.place(tags[12])
    expect(here).to_have_text("Giant Globe")
    expect(page.locator("dialog")).to_have_count(0)

    reader.remove()
    reader.unplug()
    expect(trouble).to_contain_text("The reader is not connected")
    reader.plug_in()
    expect(here).to_have_text("Giant Globe")

    app.kill()
    expect(trouble).to_contain_text("not answering")
    assert "Giant Globe" not in page.content()
    start_app(stack, root, tmp_path)
    open_screen(page, "visit")
    expect(page.locator("#stops li")).to_have_count(2)

    staff_tag = new_tag(venue.chip, serial=1)
    touch(staff_tag).format()
    staff_tag.load_user_area(staff_tag_frame(venue.chip))
    reader.place(staff_tag)
    expect(page.locator("#notice")).to_contain_text("The visit has ended")
    expect(page.locator(".welcome")).to_be_visible()
    assert list(Path(folder, "visits").iterdir()) == []
