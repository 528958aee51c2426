"""Times the preparing of 12-megapixel photographs, and of the largest scan that is accepted.

python benchmarks/pictures.py
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

PHOTOGRAPHS = 60
PHONE_SIZE, SCAN_SIZE = (4032, 3024), (13_000, 13_000)


def invented_photographs(folder: Path) -> list[Path]:
    """Blotches with a sensor's noise on them, which make a JPEG of about 3 MB, as a phone's is."""
    rng = np.random.default_rng(0)
    blotches = Image.fromarray(rng.integers(0, 255, (90, 120, 3), np.uint8)).resize(PHONE_SIZE)
    noisy = np.asarray(blotches) + rng.normal(0, 4, (*PHONE_SIZE[::-1], 1))
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(first := folder / "0.jpg", quality=90)
    paths = [folder / f"{number}.jpg" for number in range(PHOTOGRAPHS)]
    photograph = first.read_bytes()
    for path in paths:
        path.write_bytes(photograph + path.name.encode())  # Or they would be prepared only once.
    return paths


def init(folder: Path, name: str, pictures: list[Path]) -> tuple[float, float]:
    """The CPU seconds and the seconds of making a venue of these pictures."""
    sheet = folder / f"{name}.csv"
    rows = [f"i{number},{path.name}" for number, path in enumerate(pictures)]
    sheet.write_text("\n".join(["item,picture", "none,", *rows]), encoding="utf-8")
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    words = ["init", str(folder / name), "--items", str(sheet), "--chip", "ntag216"]
    subprocess.run([sys.executable, "-m", "tools", *words], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - start


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        bare = init(folder, "bare", [])
        cpu, seconds = np.subtract(init(folder, "photos", invented_photographs(folder)), bare) / PHOTOGRAPHS
        print(f"A photograph: {cpu:.3f} CPU s, {seconds:.3f} s")
        draw = f"from PIL import Image; Image.new('RGBA', {SCAN_SIZE}, 'red').save('scan.png')"
        subprocess.run([sys.executable, "-c", draw], cwd=folder, check=True)
        cpu, _ = init(folder, "scan", [folder / "scan.png"])
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
        print(f"A PNG of 169 megapixels: {cpu:.1f} CPU s, at most {megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
