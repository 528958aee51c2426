"""How a lent device sees sticks come and go."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

USB = "usb"
# Only what sticks are sold with, so that a stranger's stick reaches few of the kernel's file systems.
_FILE_SYSTEMS = ("vfat", "exfat", "ntfs")
_MOUNTED_STICKS = ("/media/", "/run/media/")
_PATIENCE_S = 60
_SETTLING_S = 0.5


class Ports(Protocol):
    def plugged_in(self) -> set[str]: ...

    @contextmanager
    def opened(self, stick: str) -> Iterator[list[Path] | None]:
        """The top folder of each of its partitions that can be read. None for one of the system's own disks.

        The stick can be pulled out safely once the block has ended.
        """
        yield None


def ports_named(where: str) -> Ports:
    return UsbPorts() if where == USB else MountFolder(Path(where))


class MountFolder:
    """A folder in which something else makes each stick appear, as a desktop does in /media/USER."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def plugged_in(self) -> set[str]:
        return {path.name for path in self._folder.glob("*")}

    @contextmanager
    def opened(self, stick: str) -> Iterator[list[Path] | None]:
        yield [self._folder / stick]


class UsbPorts:
    """Linux's USB disks, mounted through UDisks for as long as they are needed."""

    def __init__(self, links: Path = Path("/dev/disk")) -> None:
        self._links = links

    def plugged_in(self) -> set[str]:
        """By port. udev links a partition under by-uuid once it has found a file system there."""
        formatted = {link.resolve() for link in self._links.glob("by-uuid/*")}
        on_usb = (link for link in self._links.glob("by-path/*-usb-*") if link.resolve() in formatted)
        return {link.name.partition("-part")[0] for link in on_usb}

    @contextmanager
    def opened(self, stick: str) -> Iterator[list[Path] | None]:
        time.sleep(_SETTLING_S)  # For udev to look at its other partitions.
        disk = self._links / "by-path" / stick
        volumes = _volumes(disk)
        if any(not (volume["mountpoint"] or "/media/").startswith(_MOUNTED_STICKS) for volume in volumes):
            yield None
            return
        with ExitStack() as stack:
            for volume in volumes:
                if volume["fstype"] in _FILE_SYSTEMS:
                    place = ("--no-user-interaction", "--block-device", volume["path"])
                    _run("udisksctl", "mount", *place)
                    stack.callback(_run, "udisksctl", "unmount", "--force", *place)
            yield [Path(volume["mountpoint"]) for volume in _volumes(disk) if volume["mountpoint"]]


def _volumes(disk: Path) -> list[dict[str, str]]:
    listing = _run("lsblk", "--json", "--list", "--output", "PATH,FSTYPE,MOUNTPOINT", str(disk.resolve()))
    return list(json.loads(listing)["blockdevices"]) if listing else []


def _run(*command: str) -> str:
    """Its output, or nothing if it fails, as each of these does when the stick has gone."""
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output(command, text=True, errors="replace", timeout=_PATIENCE_S)
    return ""
