"""CPU seconds of each step of a USB stick's trip, with no visits. A real stick's own time comes on top."""

import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from reader.core.catalogue import Content, Item
from reader.folder import MEDIA_FOLDER, create_folder
from reader.venue import Venue
from tagformat.chips import CHIPS
from tools.sticks.layout import Stick
from tools.sticks.receiving import Receiver, StickOutcome
from tools.sticks.sending import put_pack, take_snapshots

PICTURE_BYTES = 150_000


def timed(work: Callable[[], object]) -> str:
    started = time.process_time()
    work()
    return f"{time.process_time() - started:12.2f}"


def trip(home: Path, count: int, pictures: int) -> str:
    rng, master, stick = random.Random(0), home / "master", Stick(home)
    names = [f"{rng.getrandbits(64):016x}.webp" for _ in range(pictures)]
    contents = [(Content(picture=name),) for name in names] + [()] * (count - pictures)
    items = [Item(str(number), f"Thing {number}", content=each) for number, each in enumerate(contents)]
    create_folder(master, Venue.create(items, CHIPS["ntag216"]))
    (master / MEDIA_FOLDER).mkdir()
    for name in names:
        (master / MEDIA_FOLDER / name).write_bytes(rng.randbytes(PICTURE_BYTES))
    device = Receiver(home / "device")

    def receive() -> None:
        assert device.receive(stick).outcome is StickOutcome.DONE

    steps = [lambda: put_pack(master, stick), receive] * 2 + [lambda: take_snapshots(master, stick)]
    return "".join(map(timed, steps)) + f"{stick.pack.stat().st_size / 1e6:12.0f}"


def main() -> None:
    headings = "items", "first pack", "device", "next pack", "device", "take in", "MB"
    print("".join(f"{heading:>12}" for heading in headings))
    for count, pictures in ((30, 30), (400, 400), (20_000, 1000)):
        with TemporaryDirectory() as home:
            print(f"{count:12,}{trip(Path(home), count, pictures)}")


if __name__ == "__main__":
    main()
