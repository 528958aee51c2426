"""Makes a Linux machine a lent device: two systemd services, for the app and for its full-screen browser.

The browser runs in cage, a compositor that shows one window and nothing else. The services are apart so
that the screen stays up, and says so, while the app restarts.
"""

import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from reader.storage.files import write_atomically
from tagformat.errors import TagtrailError

APP_SERVICE, SCREEN_SERVICE = "tagtrail-app.service", "tagtrail-screen.service"
_SERVICES_FOLDER = Path("etc/systemd/system")
_STARTED_AT_BOOT = "multi-user.target.wants"
_HEADING = "# Written by `tagtrail autostart`, which replaces it. `tagtrail autostart --remove` removes it."

_BROWSER_OPTIONS = (
    "--kiosk",
    "--incognito",
    "--no-first-run",
    "--noerrdialogs",
    "--disable-pinch",
    "--disable-background-networking",
    "--disable-features=Translate,OverscrollHistoryNavigation,TouchpadOverscrollHistoryNavigation",
    "--password-store=basic",
    # Through Xwayland, since Chromium with --app crashes as a Wayland client of cage 0.1.
    "--ozone-platform=x11",
)

_APP = """\
[Unit]
Description=tagtrail on a lent device
StartLimitIntervalSec=0

[Service]
Type=notify
User={user}
ExecStart={command}
Restart=always
RestartSec=1
"""

_SCREEN = """\
[Unit]
Description=tagtrail's full-screen browser
Wants={app} systemd-logind.service
After={app} systemd-logind.service systemd-user-sessions.service plymouth-quit-wait.service getty@tty1.service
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
ExecStart={command}
Restart=always
RestartSec=2
"""


def install_services(root: Path, user: str, app_arguments: Sequence[str], url: str) -> list[Path]:
    """Start `tagtrail app` and the browser at every boot of the system under `root`. Gives the files."""
    cage, browser = _find(root, "cage"), _find(root, "chromium", "chromium-browser")
    _find(root, "Xwayland")
    app = [sys.executable, "-m", "tools", "app", *app_arguments]
    # Only with --app can Chromium's window be narrower than 500 pixels, as a small display is.
    browser_command = [browser, *_BROWSER_OPTIONS, "--user-data-dir=/run/tagtrail-screen", f"--app={url}"]
    screen = [cage, "-s", "--", *browser_command]  # -s lets Ctrl-Alt-F2 lead to a login prompt.
    services = {
        APP_SERVICE: _APP.format(user=user, command=_command_line(app)),
        SCREEN_SERVICE: _SCREEN.format(user=user, app=APP_SERVICE, command=_command_line(screen)),
    }
    _require_ours(root)
    folder = root / _SERVICES_FOLDER
    (folder / _STARTED_AT_BOOT).mkdir(parents=True, exist_ok=True)
    for name, text in services.items():
        unit = f"{_HEADING}\n\n{text}\n[Install]\nWantedBy=multi-user.target\n"
        write_atomically(folder / name, unit.encode(), public=True)
        link = folder / _STARTED_AT_BOOT / name
        link.unlink(missing_ok=True)
        link.symlink_to("/" / _SERVICES_FOLDER / name)
    return [folder / name for name in services]


def remove_services(root: Path) -> list[Path]:
    """Gives the files that there were."""
    files = _require_ours(root)
    for path in files:
        (path.parent / _STARTED_AT_BOOT / path.name).unlink(missing_ok=True)
        path.unlink()
    return files


def tell_systemd_ready() -> None:
    """Under the app's service, let the browser start: its first request will now be answered."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)


def _require_ours(root: Path) -> list[Path]:
    paths = [root / _SERVICES_FOLDER / name for name in (APP_SERVICE, SCREEN_SERVICE)]
    present = [path for path in paths if path.exists()]
    for path in present:
        if not path.read_bytes().startswith(_HEADING.encode()):
            raise TagtrailError(f"{path} was not written by this command. Move it away first.")
    return present


def _find(root: Path, *names: str) -> str:
    for name in names:
        for folder in ("usr/bin", "usr/local/bin"):
            if os.path.lexists(root / folder / name):
                return f"/{folder}/{name}"
    raise TagtrailError(
        f"A lent device needs {names[0]}. Install it with `sudo apt install cage chromium xwayland`."
    )


def _command_line(words: Sequence[str]) -> str:
    """Quoted as systemd.service(5) asks, under "Command lines"."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "%": "%%", "$": "$$"})
    return " ".join(f'"{word.translate(escapes)}"' for word in words)
