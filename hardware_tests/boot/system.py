"""A Debian system with a desktop and a boot splash, on which tagtrail is installed as the manual says."""

import shutil
import subprocess
import sys
from pathlib import Path

_SOURCE = Path(__file__).parents[2]
_PACKAGES = (
    "linux-image-amd64 systemd-sysv udev dbus libpam-systemd sudo fonts-dejavu-core libusb-1.0-0 "
    "python3-venv lightdm lightdm-gtk-greeter xserver-xorg-core plymouth plymouth-themes "
    "cage chromium xwayland udisks2 polkitd"
)
_PROGRAM = "/home/pi/tagtrail-program"
_FILES = {
    "etc/hostname": "lent",
    "etc/fstab": "/dev/vda / ext4 defaults 0 1",
    "etc/machine-id": "",
    "etc/systemd/journald.conf.d/serial.conf": "[Journal]\nForwardToConsole=yes\nTTYPath=/dev/ttyS0",
    # QEMU has no graphics chip, and Debian 12's cage crashes in Mesa's stand-in for one.
    "etc/systemd/system/tagtrail-screen.service.d/qemu.conf": "[Service]\nEnvironment=WLR_RENDERER=pixman",
}


def run(*command: object) -> None:
    subprocess.run([*map(str, command)], check=True)


def build_card(root: Path, card: Path) -> None:
    """Debian and the libraries are kept in `root` for the next time. tagtrail is installed afresh."""
    if not root.exists():
        run("mmdebstrap", "--variant=important", f"--include={_PACKAGES}", "bookworm", root)
    wheels = root / "opt/wheels"
    pip = ("chroot", root, f"{_PROGRAM}/bin/pip", "install", "--quiet", "--no-index", "-f", "/opt/wheels")
    if not (root / "home/pi").exists():
        run("chroot", root, "useradd", "--create-home", "--groups=dialout,video", "pi")
        run("chroot", root, "python3", "-m", "venv", _PROGRAM)
    shutil.rmtree(wheels, ignore_errors=True)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", wheels, _SOURCE)
    run(*pip, "--force-reinstall", "--no-deps", "tagtrail")
    run(*pip, "tagtrail")
    shutil.rmtree(wheels)
    for name, text in _FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text and f"{text}\n")
    run("chroot", root, "env", "SUDO_USER=pi", f"{_PROGRAM}/bin/tagtrail", "autostart")
    card.unlink(missing_ok=True)
    run("mke2fs", "-q", "-t", "ext4", "-d", root, card, "4G")


class StickImage:
    """As a stick is sold: one FAT32 partition. `folder` is what the laptop sees of it."""

    def __init__(self, file: Path) -> None:
        self.file, self.folder, self._volume = file, file.with_suffix(""), f"{file}@@1M"
        self.folder.mkdir()

    def leave_laptop(self) -> None:
        with self.file.open("wb") as file:
            file.truncate(64 << 20)
        subprocess.run(["sfdisk", "--quiet", self.file], input=b"start=2048, type=c", check=True)
        run("mformat", "-F", "-v", "STICK", "-i", self._volume)
        for path in self.folder.iterdir():
            run("mcopy", "-s", "-i", self._volume, path, "::")

    def reach_laptop(self) -> None:
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        run("mcopy", "-s", "-i", self._volume, "::*", self.folder)

    def fill(self) -> None:
        """Take up all the room that is left."""
        listing = subprocess.check_output(["mdir", "-i", self._volume], text=True)
        free = int(listing.rpartition("bytes free")[0].splitlines()[-1].replace(" ", ""))
        subprocess.run(["mcopy", "-i", self._volume, "-", "::film"], input=bytes(free), check=True)
