"""The USB sticks that are plugged into the staff's computer."""

from pathlib import Path

import psutil

# As Linux, macOS and Windows name the file systems that a lent device can read.
_FAT = ("vfat", "msdos", "exfat", "fat", "fat32")
_OTHERS = ("ntfs", "ntfs3", "fuseblk")
_WHERE_STICKS_APPEAR = ("/media/", "/run/media/", "/Volumes/")


def plugged_in_sticks() -> list[Path]:
    found = psutil.disk_partitions()
    return [Path(one.mountpoint) for one in found if _is_stick(one.mountpoint, one.fstype, one.opts)]


def _is_stick(place: str, file_system: str, options: str) -> bool:
    kind = file_system.lower()
    if not place.startswith("/"):  # Windows calls some large sticks fixed disks.
        return kind in _FAT or (kind in _OTHERS and "removable" in options.split(","))
    return kind in (*_FAT, *_OTHERS) and place.startswith(_WHERE_STICKS_APPEAR)
