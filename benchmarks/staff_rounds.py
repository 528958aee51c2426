"""CPU seconds and peak memory of the staff commands on a large emulated venue, each in its own process.

python -m benchmarks.staff_rounds [ITEMS] [CHIP] [more options for init]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tools.history.backups import load_backup


def measure(folder: Path, *words: str) -> None:
    process = subprocess.Popen([sys.executable, "-m", "tools", *words], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed.")
    print(f"{words[0]:8} {used.ru_utime + used.ru_stime:6.1f} s {used.ru_maxrss // 1024:5} MB", flush=True)


def main(items: str = "36000", chip: str = "ntag216", *options: str) -> None:
    count, chance = int(items), Random(1)
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = (f"i{number},Thing {number},Shelf {number // 50}\n" for number in range(count))
        (folder / "items.csv").write_text("item,name,cluster\n" + "".join(rows))
        taps = (f"v{tap // 6},i{chance.randrange(count)}\n" for tap in range(count // 2))
        (folder / "visits.csv").write_text("visitor,item\n" + "".join(taps))
        for words in (
            (
                "init",
                "v",
                "--items",
                "items.csv",
                "--chip",
                chip,
                "--url",
                "https://example.org/{item}",
                *options,
            ),
            ("replay", "v", "visits.csv"),
            ("backup", "v", "--out", "b"),
            ("flash", "v"),
            ("restore", "v", "b", "--forward"),
            ("rekey", "v"),
            ("pack", "v", "--out", "p"),
            ("join", "p", "lent"),
            ("image", "v", "--all", "--out", "order"),
        ):
            measure(folder, *words)
        start_s = time.process_time()
        load_backup(folder / "b")
        print(f"loading the backup {time.process_time() - start_s:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
