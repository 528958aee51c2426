"""A lent device's wait for sticks, and what its screen says of each."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from reader.app.lent_device import StaffNote
from tagformat.errors import TagtrailError, message_of
from tools.sticks.layout import Stick
from tools.sticks.ports import Ports, ports_named
from tools.sticks.receiving import Receipt, Receiver, StickOutcome

_LOOK_EVERY_S = 0.5
_MAKE_IT_AGAIN = "In the console, put a new pack on it."
_WORDS = {
    StickOutcome.DONE: "This device is up to date, and its counts are on the stick.",
    StickOutcome.HAD_IT: "This device has had this pack, and gave its counts then. For newer counts, "
    "put a new pack on the stick.",
    StickOutcome.NOT_OURS: "This stick was not made by this venue's console.",
    StickOutcome.NEWER_FORMAT: "This stick was made by a newer tagtrail. Ask for this device to be upgraded.",
    StickOutcome.OLDER: f"This stick's pack is older than this device's. {_MAKE_IT_AGAIN}",
    StickOutcome.DAMAGED: f"This stick's pack is missing or damaged. {_MAKE_IT_AGAIN}",
    StickOutcome.UNREADABLE: "This stick can't be read. Plug it in again, or use another, in FAT32 or exFAT.",
    StickOutcome.PACK_REFUSED: "This pack is another venue's, or lacks items or passwords that this "
    "device has. Make it from the venue's latest folder.",
    StickOutcome.DEVICE_FAILED: "This device could not finish.",
    StickOutcome.STICK_FULL: "The stick is full. Make room on it, and plug it in again.",
    StickOutcome.STICK_UNWRITABLE: "The stick is read-only or faulty. Unlock it and try again, "
    "or use another.",
}
_WORKING = StaffNote("working", "Reading the stick", ("Leave it in.",))
_CUT_OFF = StaffNote(
    "bad", "The last stick was not finished", ("This device went off meanwhile. Plug the stick in again.",)
)


def start_taking_sticks(
    where: str, folder: Path, use_folder: Callable[[], None], tell: Callable[[StaffNote | None], None]
) -> None:
    """`use_folder` is called at once if the device has had a stick, and again after each new pack."""
    receiver = Receiver(folder, use_folder)
    try:
        if receiver.name:
            use_folder()
    except (OSError, TagtrailError) as error:
        lines = message_of(error).found, "Tell whoever installed this device."
        tell(StaffNote("bad", "The venue can't be opened", lines))
    Thread(target=StickWatcher(ports_named(where), receiver, tell).watch, daemon=True).start()


class StickWatcher:
    def __init__(self, ports: Ports, receiver: Receiver, tell: Callable[[StaffNote | None], None]) -> None:
        self._ports, self._receiver, self._tell = ports, receiver, tell
        self._served: set[str] = set()
        self._awaited: str | None = None
        """The stick that the screen asks staff to pull out."""
        if receiver.was_cut_off:
            tell(_CUT_OFF)

    def watch(self) -> None:
        while True:
            try:
                self.look()
            except Exception:  # Nobody could restart this thread, and the next stick may bring the cure.
                logging.getLogger(__name__).exception("A stick met a fault in tagtrail.")
                self._tell(StaffNote("bad", "Pull the stick out", (_WORDS[StickOutcome.DEVICE_FAILED],)))
            time.sleep(_LOOK_EVERY_S)

    def look(self) -> None:
        """Serve each stick that has arrived, once."""
        present = self._ports.plugged_in()
        self._served &= present
        if self._awaited and self._awaited not in present:
            self._awaited = None
            self._tell(None)
        for stick in sorted(present - self._served):
            self._served.add(stick)
            self._serve(stick)

    def _serve(self, name: str) -> None:
        with self._ports.opened(name) as roots:
            if roots is None:
                return
            self._tell(_WORKING)
            # A Mac gives a stick a hidden partition in front of the one that staff see.
            sticks = sorted(map(Stick, roots), key=lambda stick: not os.path.isdir(stick.folder))  # noqa: PTH112
            receipt = self._receiver.receive(sticks[0]) if sticks else Receipt(StickOutcome.UNREADABLE)
        if receipt.outcome is not StickOutcome.DONE:
            time.sleep(_LOOK_EVERY_S)  # Reading fails a moment before the system says that a stick has gone.
        self._awaited = name if name in self._ports.plugged_in() else None
        self._tell(self._note(receipt, is_in=bool(self._awaited)))

    def _note(self, receipt: Receipt, *, is_in: bool) -> StaffNote:
        outcome, name = receipt.outcome, self._receiver.name or ""
        words = f"{_WORDS[outcome]} {receipt.cause}".strip()
        if outcome in (StickOutcome.DONE, StickOutcome.HAD_IT):
            return StaffNote("good", "Pull the stick out" if is_in else "Finished", (words,), name)
        state = "This device has the new pack, but" if receipt.has_pack else "This device is not updated, and"
        state += " its counts are not on the stick."
        if is_in:
            return StaffNote("bad", "Pull the stick out", (words, state), name)
        return StaffNote("bad", "The stick came out too soon", (state, "Plug it in again."), name)
