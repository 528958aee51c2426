"""Pictures travel in bundles, so that no request names the one that is on a visitor's screen.

A bundle is a line of JSON, which lists each picture's name and length, and then the pictures' bytes.
static/pictures.js reads it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from tools.guide.files import Files, hash_of_pieces

SUFFIX = ".bin"
PICTURES_PER_BUNDLE = 16
"""Give or take a few. On a slow connection, the visitor waits about a tenth of a second for each."""


def bundle_pieces(names: Iterable[str], sources: Mapping[str, Path]) -> list[bytes | Path]:
    paths = {name: sources[name] for name in names if name in sources}
    index = [(name, path.stat().st_size) for name, path in paths.items()]
    return [msgspec.json.encode(index) + b"\n", *paths.values()]


def add_bundle(files: Files, names: Iterable[str], sources: Mapping[str, Path]) -> str:
    """Gives the hash that names it."""
    pieces = bundle_pieces(names, sources)
    files.put(bundle_path(digest := hash_of_pieces(pieces)), *pieces)
    return digest


def bundle_path(digest: str) -> str:
    return f"data/{digest}{SUFFIX}"


def add_bundles(
    files: Files, parts: Sequence[Sequence[str]], sources: Mapping[str, Path]
) -> list[dict[str, str]]:
    """For each part, the bundle of each of its pictures, which `parts` lists room by room.

    A bundle stays within one part. Otherwise a tap's two requests would have just its own item in common.
    Only a picture that many parts use is bundled once for them all.
    """

    def deal_out(names: list[str]) -> dict[str, str]:
        count = max(1, round(len(names) / PICTURES_PER_BUNDLE)) if names else 0
        hands = [names[start::count] for start in range(count)]
        return {
            name: digest for hand in hands for digest in [add_bundle(files, hand, sources)] for name in hand
        }

    distinct = [[name for name in dict.fromkeys(names) if name in sources] for names in parts]
    uses = Counter(name for names in distinct for name in names)
    common = deal_out([name for name, count in uses.items() if count >= PICTURES_PER_BUNDLE])
    return [
        deal_out([name for name in names if name not in common])
        | {name: common[name] for name in names if name in common}
        for names in distinct
    ]
