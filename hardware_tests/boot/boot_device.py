"""Boots a lent device under QEMU, and takes it through sticks, taps and a power cut.

    sudo python hardware_tests/boot/boot_device.py FOLDER

It needs an x86-64 Linux with Python 3.11, as Debian 12 has, and the packages mmdebstrap, qemu-system-x86,
mtools, fdisk and tesseract-ocr. FOLDER takes 5 GB, and FOLDER/run gets a picture of each screen.
"""

import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from machine import Machine, wait_for
from system import StickImage, build_card

from emulator import demo_venue
from emulator.chips import Firmware, new_tag
from emulator.field import Step, touch
from emulator.serve.pn532 import Pn532Server
from emulator.store import Tags
from reader.app.staff_tag import staff_tag_frame
from reader.folder import create_folder
from reader.storage.place import Place
from reader.storage.snapshot import VISITS_BETWEEN_EXPORTS
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.history.opening import reading
from tools.sticks.layout import Stick
from tools.sticks.sending import put_pack, take_snapshots

FIRST_VISIT, LATER_STOP = (7, 12, 3), 0
_AWAY_S = 1.2


def hold(reader: Pn532Server, tag: Firmware) -> None:
    """Until the device has finished with it, and only polls."""
    trace: list[Step] = []
    reader.place(tag, trace=trace)
    wait_for("a tap", lambda: len(trace) > 3 and all(step[2] == "ACTIVATE" for step in trace[-3:]))
    reader.remove()
    time.sleep(_AWAY_S)


def main(folder: Path) -> None:
    root, card, out = folder / "root", folder / "card.img", folder / "run"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    build_card(root, card)

    master, venue = out / "master", demo_venue.create(CHIPS["ntag216"])
    create_folder(master, venue, lambda draft: shutil.copytree(demo_venue.MEDIA, draft / "media"))
    tags, staff_tag = Tags(venue), new_tag(venue.chip, serial=1)
    touch(staff_tag).format()
    staff_tag.load_user_area(staff_tag_frame(venue.chip))
    stick = StickImage(out / "stick.img")

    def new_pack() -> None:
        put_pack(master, Stick(stick.folder))
        stick.leave_laptop()

    def try_stick(words: str, then: str, **how: bool) -> None:
        machine.plug_in(stick.file, **how)
        machine.see(words)
        machine.pull_out()
        machine.see(then)

    def switch_on() -> Machine:
        reader.unplug()
        reader.plug_in()
        machine = Machine(root, card, reader.port, out)
        stack.callback(machine.cut_power)
        return machine

    with ExitStack() as stack:
        reader = stack.enter_context(Pn532Server())
        machine = switch_on()
        machine.see("Waiting for its first stick")
        wait_for("the boot's end", lambda: b"Reached target graphical.target" in machine.journal.read_bytes())
        stick.leave_laptop()
        try_stick("not made by this venue", "Waiting for its first stick")
        new_pack()
        try_stick("its counts are on the stick", "Far Harbour")
        stick.reach_laptop()
        [name] = take_snapshots(master, Stick(stick.folder)).devices
        for number in FIRST_VISIT:
            hold(reader, tags[number])
            machine.see(last_stop := venue.catalogue.items[number].name)
            machine.see("Visit counted")
        new_pack()
        try_stick("Reading the stick", "too soon", slow=True)
        try_stick("read-only", last_stop, read_only=True)
        stick.fill()
        try_stick("is full", last_stop)
        new_pack()
        machine.plug_in(stick.file, slow=True)
        machine.see("Reading the stick")
        time.sleep(10)
        machine.cut_power()

        machine = switch_on()
        machine.see("went off meanwhile")
        # A device gives out its counts only once they hold enough visits.
        for _ in range(VISITS_BETWEEN_EXPORTS - 1):
            hold(reader, tags[LATER_STOP])
            hold(reader, staff_tag)
        try_stick("its counts are on the stick", "Far Harbour")

    stick.reach_laptop()
    assert take_snapshots(master, Stick(stick.folder)).devices == [name]
    with reading(Place(master), Venue.load(master)) as history:
        visits = [history.lives[number].visits for number in (*FIRST_VISIT, LATER_STOP)]
    print(f"The laptop took in {visits} visits from {name}.")
    assert visits == [1, 1, 1, VISITS_BETWEEN_EXPORTS - 1]


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
