"""Makes a Linux machine a lent device: systemd services for the app and for its full-screen browser.

The browser runs in cage, a compositor that shows one window and nothing else. The services are apart so
that the screen stays up, and says so, while the app restarts. A rule for polkit lets the app mount USB
sticks.
"""

import json
import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from reader.storage.files import write_atomically
from tagformat.errors import TagtrailError

_SERVICES_FOLDER = Path("etc/systemd/system")
_STARTED_AT_BOOT = "multi-user.target.wants"
_STICK_RULE_FILE = Path("etc/polkit-1/rules.d/50-tagtrail.rules")
_INSTALL_PACKAGES = "sudo apt install cage chromium xwayland udisks2 polkitd"
_HEADING = "Written by `tagtrail autostart`, which replaces it. `tagtrail autostart --remove` removes it."

_BROWSER_OPTIONS = (
    "--kiosk",
    "--incognito",
    "--no-first-run",
    "--noerrdialogs",
    "--disable-pinch",
    "--disable-background-networking",
    "--disable-features=Translate,OverscrollHistoryNavigation,TouchpadOverscrollHistoryNavigation",
    "--password-store=basic",
    # On a slow start, Chromium's own processes would give up after 15 seconds, and leave the window empty.
    "--ipc-connection-timeout=120",
    # Through Xwayland, since Chromium with --app crashes as a Wayland client of cage 0.1.
    "--ozone-platform=x11",
)

_APP = """\
[Unit]
Description=tagtrail on a lent device
StartLimitIntervalSec=0

[Service]
Type=notify
TimeoutStartSec=5min
User={user}
WorkingDirectory=~
ExecStart={app}
Restart=always
RestartSec=1
"""

# A display manager ends the boot splash itself, so systemd may drop plymouth-quit.service from the boot, and
# then drop the display manager for our screen. Nothing else would end the splash.
_SPLASH = """\
[Unit]
Description=End the boot splash for tagtrail's screen
After=plymouth-start.service tagtrail-app.service
ConditionPathExists=/usr/bin/plymouth

[Service]
Type=oneshot
ExecStart=-/usr/bin/plymouth quit
TimeoutSec=20
"""

_SCREEN = """\
[Unit]
Description=tagtrail's full-screen browser
Wants=tagtrail-app.service systemd-logind.service
After=tagtrail-app.service tagtrail-splash.service
After=systemd-logind.service systemd-user-sessions.service getty@tty1.service
Conflicts=getty@tty1.service display-manager.service
StartLimitIntervalSec=0

[Service]
User={user}
# A login session on the first console, which gives cage the display and the touch screen.
PAMName=login
TTYPath=/dev/tty1
TTYReset=yes
TTYVHangup=yes
StandardInput=tty-fail
StandardOutput=journal
Environment=XDG_SESSION_TYPE=wayland WLR_LIBINPUT_NO_DEVICES=1
# The browser's profile is in memory, and is new at each start.
RuntimeDirectory=tagtrail-screen
RuntimeDirectoryMode=0700
ExecStart={screen}
Restart=always
RestartSec=2
"""

_SERVICES = {
    "tagtrail-app.service": _APP,
    "tagtrail-splash.service": _SPLASH,
    "tagtrail-screen.service": _SCREEN,
}

# The app has no seat, so UDisks takes every stick for one at another seat.
_STICK_RULE = """\
polkit.addRule(function (action, subject) {
  var mount = "org.freedesktop.udisks2.filesystem-mount";
  if (subject.user === %s && (action.id === mount || action.id === mount + "-other-seat")) {
    return polkit.Result.YES;
  }
});
"""


def install_services(root: Path, user: str, app_arguments: Sequence[str], url: str, *, sticks: bool) -> None:
    """Start `tagtrail app`, in the user's home, and the browser whenever the system under `root` boots."""
    cage, browser = _find(root, "cage"), _find(root, "chromium", "chromium-browser")
    for program in ("Xwayland", "udisksctl", "pkaction") if sticks else ("Xwayland",):
        _find(root, program)
    # -P keeps a folder in the user's home from passing for one of our packages.
    python = [sys.executable, "-P", "-m"]
    app = _command_line([*python, "tools", "app", *app_arguments])
    # Only with --app can Chromium's window be narrower than 500 pixels, as a small display is.
    browser_command = [browser, *_BROWSER_OPTIONS, "--user-data-dir=/run/tagtrail-screen", f"--app={url}"]
    screen = _command_line(
        [cage, "-s", "--", *python, "reader.app.kiosk", url, *browser_command]
    )  # -s lets Ctrl-Alt-F2 lead to a login prompt.
    remove_services(root)
    folder = root / _SERVICES_FOLDER
    (folder / _STARTED_AT_BOOT).mkdir(parents=True, exist_ok=True)
    for name, template in _SERVICES.items():
        text = template.format(user=user, app=app, screen=screen)
        unit = f"# {_HEADING}\n\n{text}\n[Install]\nWantedBy=multi-user.target\n"
        write_atomically(folder / name, unit.encode(), public=True)
        (folder / _STARTED_AT_BOOT / name).unlink(missing_ok=True)
        (folder / _STARTED_AT_BOOT / name).symlink_to("/" / _SERVICES_FOLDER / name)
    if sticks:
        (root / _STICK_RULE_FILE).parent.mkdir(parents=True, exist_ok=True)
        rule = f"// {_HEADING}\n\n{_STICK_RULE % json.dumps(user)}"
        write_atomically(root / _STICK_RULE_FILE, rule.encode(), public=True)


def remove_services(root: Path) -> list[Path]:
    """Gives the files that there were."""
    paths = [*(root / _SERVICES_FOLDER / name for name in _SERVICES), root / _STICK_RULE_FILE]
    files = [path for path in paths if path.exists()]
    for path in files:
        if _HEADING.encode() not in path.read_bytes():
            raise TagtrailError(f"{path} was not written by this command. Move it away first.")
    for path in files:
        (path.parent / _STARTED_AT_BOOT / path.name).unlink(missing_ok=True)
        path.unlink()
    return files


def tell_systemd_ready() -> None:
    """Under the app's service, let the browser start: its first request will now be answered."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)


def _find(root: Path, *names: str) -> str:
    for name in names:
        for folder in ("usr/bin", "usr/local/bin"):
            if os.path.lexists(root / folder / name):
                return f"/{folder}/{name}"
    raise TagtrailError(f"A lent device needs {names[0]}. Install it with `{_INSTALL_PACKAGES}`.")


def _command_line(words: Sequence[str]) -> str:
    """Quoted as systemd.service(5) asks, under "Command lines"."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%", "$": "$$"})
    return " ".join(f'"{word.translate(escapes)}"' for word in words)
