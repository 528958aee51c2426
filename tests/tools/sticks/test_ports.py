"""Finding sticks, on made-up machines. `hardware_tests/boot` meets the real UDisks."""

import json
from types import SimpleNamespace

import psutil
import pytest

from tools.sticks import ports
from tools.sticks.drives import plugged_in_sticks

PORT = "pci-0000:00:04.0-usb-0:1:1.0-scsi-0:0:0:0"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A memory card, an empty USB card reader, and a stick with three partitions."""
    links = {
        "by-path/platform-mmc-part1": "mmcblk0p1",
        "by-uuid/card": "mmcblk0p1",
        "by-path/x-usb-0:2": "sdb",
    }
    links |= {f"by-path/{PORT}": "sda", f"by-path/{PORT}-part2": "sda2", "by-uuid/stick": "sda2"}
    for link, device in links.items():
        (tmp_path / link).parent.mkdir(exist_ok=True)
        (tmp_path / link).symlink_to(tmp_path / device)
    kinds = {"sda": None, "sda1": "vfat", "sda2": "exfat", "sda3": "hfsplus"}
    mounted = {}

    def run(program, action, *arguments):
        if program == "lsblk":
            rows = [{"path": name, "fstype": kinds[name], "mountpoint": mounted.get(name)} for name in kinds]
            return json.dumps({"blockdevices": rows})
        mounted[arguments[-1]] = f"/media/pi/{arguments[-1]}" if action == "mount" else None

    monkeypatch.setattr(ports, "_run", run)
    monkeypatch.setattr(ports, "_SETTLING_S", 0)
    return SimpleNamespace(usb=ports.UsbPorts(tmp_path), mounted=mounted)


def test_a_stick_is_mounted_only_while_it_is_needed(machine):
    assert machine.usb.plugged_in() == {PORT}
    with machine.usb.opened(PORT) as roots:
        assert [root.name for root in roots] == ["sda1", "sda2"]
    assert not any(machine.mounted.values())


def test_a_usb_disk_that_the_system_runs_from_is_left_alone(machine):
    machine.mounted["sda1"] = "/boot/firmware"
    with machine.usb.opened(PORT) as roots:
        assert roots is None
    assert machine.mounted == {"sda1": "/boot/firmware"}


def test_the_laptop_lists_sticks_and_none_of_its_own_disks(monkeypatch):
    sticks = [("E:\\", "FAT32", "rw,removable"), ("F:\\", "exFAT", "rw,fixed"), ("/Volumes/A", "msdos", "rw")]
    sticks += [("/media/me/B", "vfat", "rw")]
    others = [("C:\\", "NTFS", "rw,fixed"), ("G:\\", "", "removable"), ("/boot/efi", "vfat", "rw")]
    others += [("/Volumes/Backup", "apfs", "rw")]
    monkeypatch.setattr(
        psutil,
        "disk_partitions",
        lambda: [
            SimpleNamespace(mountpoint=place, fstype=kind, opts=options)
            for place, kind, options in others + sticks
        ],
    )
    assert [str(path) for path in plugged_in_sticks()] == [place for place, _, _ in sticks]
