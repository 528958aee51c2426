"""A PC in QEMU's software emulation, with no network, and its screen read by Tesseract."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

_PATIENCE_S = 600
_numbers = count(1)


def wait_for(what: str, is_so: Callable[[], object], every_s: float = 0.2) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not is_so():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(every_s)


class Machine:
    """It is switched on when it is made. Its pictures and its journal go into `out`."""

    def __init__(self, root: Path, card: Path, reader_port: Path, out: Path) -> None:
        self._out, self._started = out, time.monotonic()
        self._last_seen, self._words = b"", ""
        self.journal = out / f"{next(_numbers):02}-journal.txt"
        options = {
            "-accel": "tcg", "-cpu": "Nehalem", "-smp": 1, "-m": 2048,
            "-nic": "none", "-display": "none", "-qmp": "stdio",
            "-kernel": max(root.glob("boot/vmlinuz-*")), "-initrd": max(root.glob("boot/initrd.img-*")),
            "-append": "root=/dev/vda quiet splash mitigations=off",
            "-drive": f"file={card},format=raw,if=virtio",
            "-serial": f"file:{self.journal}",
            "-chardev": f"serial,id=reader,path={reader_port}",
        }  # fmt: skip
        # QEMU's serial adapter is an FTDI, so `--reader auto` has to find it.
        devices = ("virtio-vga,xres=800,yres=480", "qemu-xhci", "usb-serial,chardev=reader,always-plugged=on")
        words = [str(word) for pair in options.items() for word in pair]
        words += [word for device in devices for word in ("-device", device)]
        self._qemu = subprocess.Popen(
            ["qemu-system-x86_64", "-nodefaults", *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._ask("qmp_capabilities")

    def cut_power(self) -> None:
        self._qemu.kill()
        self._qemu.wait()

    def plug_in(self, image: Path, *, read_only: bool = False, slow: bool = False) -> None:
        self._stick = f"stick{next(_numbers)}"
        options = f"if=none,format=raw,id={self._stick},file={image}"
        options += ",readonly=on" * read_only + ",throttling.bps-read=40000" * slow
        self._ask("human-monitor-command", **{"command-line": f"drive_add 0 {options}"})
        self._ask("device_add", driver="usb-storage", id=f"usb-{self._stick}", drive=self._stick)

    def pull_out(self) -> None:
        self._ask("device_del", id=f"usb-{self._stick}")

    def see(self, words: str) -> None:
        """Wait for the screen to show these words, and keep a picture of it."""
        picture = self._out / "latest.png"
        wait_for(words, lambda: words.lower() in self._read_screen(picture), every_s=1)
        picture.replace(self._out / f"{next(_numbers):02}-{words.replace(' ', '-')}.png")
        print(f"{time.monotonic() - self._started:5.0f} s  {self._words}", flush=True)

    def _read_screen(self, picture: Path) -> str:
        self._ask("screendump", filename=str(picture), format="png")
        if (seen := picture.read_bytes()) != self._last_seen:
            text = subprocess.check_output(
                ["tesseract", picture, "-", "--psm", "11"],
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},
                stderr=subprocess.DEVNULL,
                text=True,
            )
            self._last_seen, self._words = seen, " ".join(text.split())
        return self._words.lower()

    def _ask(self, command: str, **arguments: str) -> None:
        assert self._qemu.stdin and self._qemu.stdout
        self._qemu.stdin.write(json.dumps({"execute": command, "arguments": arguments}).encode() + b"\n")
        self._qemu.stdin.flush()
        for answer in map(json.loads, self._qemu.stdout):
            if "error" in answer:
                raise RuntimeError(answer["error"]["desc"])
            if "return" in answer:
                return
        raise RuntimeError("QEMU has ended.")
