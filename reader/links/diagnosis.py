"""Which readers are attached, and what stands between them and tagtrail. No reader is opened."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from reader.links.drivers import serial_ports
from reader.links.tag import ReaderError
from tagformat.messages import Message, Remedy, Step

_ACR122U = (0x072F, 0x2200)
_KERNEL_MODULES = {"pn533_usb": "pn533_usb pn533 nfc", "pn533": "pn533 nfc", "port100": "port100"}
_PCSC_ONLY = ("ACR1252", "ACR1552")
_ACS_DRIVER = {"linux": "The reader's driver is in the package libacsccid1."}


class AttachedReader(NamedTuple):
    name: str
    path: str
    """What to give `--reader`."""
    tag_types: tuple[int, ...]


class ReaderProblem(NamedTuple):
    cause: str
    cure: Message


def _for_installer(how: str, *other_ways: Remedy) -> Message:
    """A cure that takes a terminal."""
    return Message("", *other_ways, Remedy(Step.SET_UP_COMPUTER, "free it" if other_ways else "", how))


@dataclass
class Diagnosis:
    readers: list[AttachedReader] = field(default_factory=list)
    problems: list[ReaderProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _UsbDevice(NamedTuple):
    ids: tuple[int, int]
    bus: int
    address: int
    product: str
    claimed_by: str = ""
    """The kernel driver bound to it. `usbfs` stands for a program."""


def diagnose(root: Path = Path("/"), known: Sequence[AttachedReader] = ()) -> Diagnosis:
    """Examine the machine whose /sys, /proc and /dev are under `root`, given the readers `known` to work."""
    diagnosis = Diagnosis(list(known))
    pcscd_runs = any(_text(name) == "pcscd" for name in root.glob("proc/[0-9]*/comm"))
    libusb_problem = _libusb_problem()
    devices = list(_usb_devices(root, libusb_works=not libusb_problem))
    direct = _nfcpy_readers(devices)
    on_linux = sys.platform == "linux"
    # Elsewhere the system's own driver holds an ACR122U, and PC/SC is the way to it.
    through_pcsc = [each for each in devices if any(name in each.product for name in _PCSC_ONLY)]
    through_pcsc += [each for each in direct if each.ids == _ACR122U and not on_linux]
    for device in (each for each in direct if each not in through_pcsc):
        if problem := libusb_problem or _usb_problem(device, root, pcscd_runs):
            diagnosis.problems.append(problem)
        else:
            path = f"usb:{device.bus:03}:{device.address:03}"
            diagnosis.readers.append(AttachedReader(device.product, path, (2, 4)))
    if libusb_problem and on_linux and not direct:
        diagnosis.notes.append(Message(libusb_problem.cause, *libusb_problem.cure.remedies))
    # On Linux, asking would start pcscd on demand, which would then take the reader that works now.
    if pcscd_runs or not diagnosis.readers or not on_linux:
        _examine_pcsc(diagnosis, [each.product for each in through_pcsc])
    ports = serial_ports()
    diagnosis.notes += map(_serial_port_note, ports)
    if not diagnosis.readers and not diagnosis.problems:
        trial = [Remedy(Step.CHOOSE_READER, "try the serial ports", "auto")] if ports else []
        cure = Message("Plug one in.", *trial, Remedy(Step.REHEARSE, "go on without one"))
        diagnosis.problems.append(ReaderProblem("No NFC reader was found.", cure))
    return diagnosis


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace").strip()
    return ""


def _libusb_problem() -> ReaderProblem | None:
    try:
        import usb1

        usb1.getVersion()
    except (ImportError, OSError):
        return ReaderProblem(
            "The libusb library is missing, and USB readers need it.",
            _for_installer("install libusb-1.0-0 (Debian), libusb (Homebrew) or libusb-1.0.dll (Windows)"),
        )
    return None


def _usb_devices(root: Path, *, libusb_works: bool) -> Iterator[_UsbDevice]:
    if sys.platform == "linux":
        for folder in sorted(root.glob("sys/bus/usb/devices/*")):
            with suppress(ValueError):  # An interface, or a device that has just gone.
                ids = int(_text(folder / "idVendor"), 16), int(_text(folder / "idProduct"), 16)
                bus, address = int(_text(folder / "busnum")), int(_text(folder / "devnum"))
                driver = next((link.resolve().name for link in sorted(folder.glob("*:*/driver"))), "")
                yield _UsbDevice(ids, bus, address, _text(folder / "product") or "USB reader", driver)
    elif libusb_works:
        from nfc.clf.transport import USB

        for vendor, product, bus, address in USB.find("usb"):
            name = "ACR122U" if (vendor, product) == _ACR122U else f"USB reader {vendor:04x}:{product:04x}"
            yield _UsbDevice((vendor, product), bus, address, name)


def _nfcpy_readers(devices: list[_UsbDevice]) -> list[_UsbDevice]:
    from nfc.clf.device import usb_device_map

    return [device for device in devices if device.ids in usb_device_map]


def _usb_problem(device: _UsbDevice, root: Path, pcscd_runs: bool) -> ReaderProblem | None:
    if modules := _KERNEL_MODULES.get(device.claimed_by):
        return ReaderProblem(
            f"The kernel module {device.claimed_by} holds the {device.product}.",
            _for_installer(
                f"run `sudo modprobe -r {modules}`. To keep it away, put the line "
                f"`blacklist {device.claimed_by}` in /etc/modprobe.d/blacklist-nfc.conf"
            ),
        )
    if device.claimed_by == "usbfs" and pcscd_runs:
        through_it = [Remedy(Step.CHOOSE_READER, "go through pcscd", "auto")] * (device.ids == _ACR122U)
        return ReaderProblem(
            f"pcscd holds the {device.product}.",
            _for_installer("run `sudo systemctl stop pcscd.socket pcscd`", *through_it),
        )
    node = root / f"dev/bus/usb/{device.bus:03}/{device.address:03}"
    if device.claimed_by:
        return ReaderProblem(
            f"Another program holds the {device.product}.",
            _for_installer(f"find it with `sudo fuser -v {node}`"),
        )
    if sys.platform == "linux" and not os.access(node, os.R_OK | os.W_OK):
        vendor, product = device.ids
        rule = f'SUBSYSTEM=="usb", ATTRS{{idVendor}}=="{vendor:04x}", ATTRS{{idProduct}}=="{product:04x}"'
        return ReaderProblem(
            f"You have no permission to use the {device.product} ({node}).",
            _for_installer(
                f'put the line `{rule}, GROUP="plugdev", MODE="0660"` in /etc/udev/rules.d/70-nfc.rules, '
                "join the group plugdev, and plug the reader in again"
            ),
        )
    return None


def _examine_pcsc(diagnosis: Diagnosis, needing_pcsc: list[str]) -> None:
    try:
        from reader.links.pcsc import PcscDriver, tag_types_of

        with closing(PcscDriver()) as driver:
            diagnosis.readers += [
                AttachedReader(name, f"pcsc:{name}", tag_types_of(name)) for name in driver.reader_names
            ]
    except ReaderError as error:
        if not needing_pcsc:
            diagnosis.notes.append(error.message)
        for product in needing_pcsc:
            driver_source = _ACS_DRIVER.get(sys.platform, "Its driver is on the website of ACS.")
            cure = error.message.after(f"{driver_source} ")
            diagnosis.problems.append(ReaderProblem(f"The {product} works only through PC/SC.", cure))


def _serial_port_note(port: str) -> str:
    forbidden = sys.platform == "linux" and not os.access(port, os.R_OK | os.W_OK)
    access = [Remedy(Step.SET_UP_COMPUTER, "be allowed to", "join the group dialout")] * forbidden
    use = Remedy(Step.CHOOSE_READER, "use it", f"pn532:{port}")
    return Message(f"There may be a PN532 on {port}.", use, *access)
