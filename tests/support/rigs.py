"""Real reader software around emulated tags. Every test has these fixtures.

    def test_something(pn532):
        pn532.place(new_tag(chip))             # also: remove(), unplug(), plug_in()
        run("tagtrail", ..., "--reader", pn532.path)

`pn532`, `udp`, `acr122u` and `acr1552u` all work this way, in this process and in its children.
pcscd looks for cards every 0.4 s, so a swap takes up to a second on the last two.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Timer

import pytest

from emulator.serve.pn532 import Pn532Server
from emulator.serve.udp import UdpServer
from emulator.serve.vpcd import VPCD_PORT, VpcdServer

PATIENCE_S = 20
_SYSTEM_PATH = os.pathsep.join((os.environ.get("PATH", ""), "/usr/sbin", "/sbin"))
_VPCD_DRIVER = Path("/usr/lib/pcsc/drivers/serial/libifdvpcd.so")
_UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]

# Runs in the namespace, and hands its sockets to the test. When the test hangs up, pcscd ends.
_INSIDE = """
import os, socket, subprocess, sys
folder, control = sys.argv[1], socket.socket(fileno=int(sys.argv[2]))
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
subprocess.run(["mount", "--bind", folder + "/run", "/run"], check=True)
if os.path.isdir("/dev/bus/usb"):
    subprocess.run(["mount", "-t", "tmpfs", "none", "/dev/bus/usb"], check=True)
usage = subprocess.run(["pcscd", "--help"], capture_output=True, text=True).stdout
options = ["--disable-polkit"] if "--disable-polkit" in usage else []
pcscd = subprocess.Popen(["pcscd", "--foreground", "--config", folder + "/readers", *options])
try:
    while control.recv(1):
        with socket.socket() as new:
            socket.send_fds(control, [b"."], [new.fileno()])
finally:
    pcscd.kill()
    pcscd.wait()
"""


def wait_until(condition):
    """Return the condition's first true value, or fail the test."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


@contextmanager
def watchdog(device):
    """End the device's `arrivals` if a test would otherwise wait for ever."""
    timer = Timer(PATIENCE_S, device.stop)
    timer.start()
    try:
        yield device
    finally:
        timer.cancel()


@cache
def _pcscd_folder():
    """One for the whole process, since libpcsclite reads the name of its socket only once."""
    folder = Path(tempfile.mkdtemp(prefix="pcscd-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "run").mkdir()
    (folder / "readers").mkdir()
    entry = f'FRIENDLYNAME "Virtual PCD"\nDEVICENAME /dev/null:{VPCD_PORT:#x}\nLIBPATH {_VPCD_DRIVER}\n'
    (folder / "readers" / "vpcd").write_text(f"{entry}CHANNELID {VPCD_PORT:#x}\n")
    return folder


@cache
def _can_unshare():
    return (
        shutil.which("unshare") and subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0
    )


class PcscRig(VpcdServer):
    """A real pcscd, in a private network namespace because vpcd listens on every interface.

    Unplugging stops pcscd itself, as Windows stops its service when the last reader goes.
    """

    def __init__(self, model):
        super().__init__(model, new_socket=self._socket_from_namespace)
        self.daemon_socket = _pcscd_folder() / "run" / "pcscd" / "pcscd.comm"

    def _socket_from_namespace(self):
        self._control.sendall(b".")
        return socket.socket(fileno=socket.recv_fds(self._control, 1, 1)[1][0])

    def plug_in(self):
        shutil.rmtree(self.daemon_socket.parent, ignore_errors=True)
        self._control, theirs = socket.socketpair()
        with theirs:
            self._namespace = subprocess.Popen(
                [*_UNSHARE, sys.executable, "-S", "-c", _INSIDE, _pcscd_folder(), str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PATH": _SYSTEM_PATH},
            )
        wait_until(self._daemon_listens)
        super().plug_in()

    def _daemon_listens(self):
        assert self._namespace.poll() is None, "pcscd could not be started"
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.daemon_socket)) == 0

    def unplug(self):
        try:
            super().unplug()
        finally:
            self._control.close()
            self._namespace.wait()


def _pcsc_rig(model, require, monkeypatch):
    require(find_spec("smartcard"), "pyscard (the pcsc extra)")
    programs = all(shutil.which(name, path=_SYSTEM_PATH) for name in ("pcscd", "ip"))
    require(programs and _VPCD_DRIVER.exists(), "the packages pcscd, vsmartcard-vpcd and iproute2")
    require(_can_unshare(), "the right to make a private network namespace")
    rig = PcscRig(model)
    monkeypatch.setenv("PCSCLITE_CSOCK_NAME", str(rig.daemon_socket))
    return rig


@pytest.fixture
def acr122u(require, monkeypatch):
    with _pcsc_rig("acr122u", require, monkeypatch) as rig:
        yield rig


@pytest.fixture
def acr1552u(require, monkeypatch):
    with _pcsc_rig("acr1552u", require, monkeypatch) as rig:
        yield rig


@pytest.fixture
def pn532():
    with Pn532Server() as server:
        yield server


@pytest.fixture
def udp():
    with UdpServer() as server:
        yield server
