"""`doctor`, on made-up machines and on real drivers."""

import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import nfc.clf.transport
import pytest
import usb1
from serial.tools import list_ports

from reader.links.diagnosis import diagnose

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the made-up machines are Linux's")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    # Without pyscard, nothing here can reach the real machine's PC/SC service.
    monkeypatch.setitem(sys.modules, "smartcard", None)
    monkeypatch.delitem(sys.modules, "reader.links.pcsc", raising=False)
    monkeypatch.setattr(usb1, "getVersion", lambda: (1, 0, 26))
    monkeypatch.setattr("reader.links.diagnosis.serial_ports", lambda: [f"{tmp_path}/dev/ttyUSB0"])

    def build(product="ACR122U", ids="072f 2200", driver=None, pcscd=False):
        vendor, number = ids.split()
        files = {"idVendor": vendor, "idProduct": number, "busnum": "1", "devnum": "7", "product": product}
        files = {f"sys/bus/usb/devices/1-2/{name}": text for name, text in files.items()}
        files |= {"sys/bus/usb/devices/1-2/1-2:1.0/uevent": "", "dev/bus/usb/001/007": "", "dev/ttyUSB0": ""}
        for name, text in (files | {"proc/42/comm": "pcscd" if pcscd else "bash"}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
        if driver:
            (tmp_path / driver).mkdir()
            (tmp_path / "sys/bus/usb/devices/1-2/1-2:1.0/driver").symlink_to(tmp_path / driver)
        return tmp_path

    return build


def only_problem(root):
    diagnosis = diagnose(root)
    assert diagnosis.readers == []
    (problem,) = diagnosis.problems
    assert not re.search("`|--", problem.cause + problem.cure.found)
    return " ".join(problem)


def test_a_free_reader_is_listed_with_its_path(machine):
    diagnosis = diagnose(root := machine())
    assert (diagnosis.readers, diagnosis.problems) == ([("ACR122U", "usb:001:007", (2, 4))], [])
    assert diagnosis.notes == [
        f"There may be a PN532 on {root}/dev/ttyUSB0. To use it, give --reader pn532:{root}/dev/ttyUSB0."
    ]


@pytest.mark.parametrize(
    "state, words",
    [
        ({"driver": "pn533_usb", "pcscd": True}, ["kernel module pn533_usb", "modprobe -r", "blacklist"]),
        ({"driver": "usbfs", "pcscd": True}, ["pcscd holds", "--reader auto", "systemctl stop"]),
        ({"driver": "usbfs"}, ["Another program", "fuser"]),
        ({"product": "ACR1552 1S CL Reader", "ids": "072f 2303"}, ["only through PC/SC", ".[pcsc]"]),
        ({"product": "Keyboard", "ids": "1234 5678"}, ["No NFC reader", "--reader emulator"]),
    ],
)
def test_cause_and_cure(machine, state, words):
    problem = only_problem(machine(**state))
    assert [word for word in words if word not in problem] == []


def test_a_permission_error_gets_a_udev_rule(machine, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert 'ATTRS{idVendor}=="072f", ATTRS{idProduct}=="2200"' in only_problem(machine())


def test_a_missing_libusb_is_named(machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "usb1", None)
    assert "libusb-1.0-0" in only_problem(machine())


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_on_windows_and_macos_an_acr122u_is_reached_through_pcsc(platform, acr122u, monkeypatch):
    import reader.links.pcsc  # noqa: F401  (pyscard looks at the platform when it is imported)

    monkeypatch.setattr(usb1, "getVersion", lambda: (1, 0, 26))
    monkeypatch.setattr(nfc.clf.transport.USB, "find", lambda path: [(0x072F, 0x2200, 1, 7)])
    monkeypatch.setattr(list_ports, "comports", lambda: [SimpleNamespace(device="COM3", vid=0x1A86)])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        diagnosis = diagnose()
    assert {reader.path.partition(":")[0] for reader in diagnosis.readers} == {"pcsc"}
    assert diagnosis.problems == [] and "pn532:COM3" in diagnosis.notes[0]


def run_doctor(*arguments, **settings):
    command = [sys.executable, "-m", "tools", "doctor", *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_the_command_lists_pcsc_readers(acr1552u):
    readers = json.loads(run_doctor("--json").stdout)["readers"]
    (virtual,) = [reader for reader in readers if reader["path"] == "pcsc:Virtual PCD 00 00"]
    assert "st25dv64k" in virtual["chips"]
    assert '--reader "pcsc:Virtual PCD 00 00"' in run_doctor().stdout


def test_the_command_tries_a_named_reader(pn532, tmp_path):
    no_pcscd = {"PCSCLITE_CSOCK_NAME": str(tmp_path / "none")}
    working = run_doctor("--reader", pn532.path, **no_pcscd)
    assert working.returncode == 0
    assert "PN532v1.6" in working.stdout
    assert "slix2" not in working.stdout
    pn532.unplug()
    unplugged = run_doctor("--reader", pn532.path, **no_pcscd)
    assert unplugged.returncode == 1
    assert "not plugged in" in unplugged.stdout
