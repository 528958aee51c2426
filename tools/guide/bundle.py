"""Joins modules or style sheets into one file, because each request costs a slow phone a round trip.

It knows only our own style: an import is one line, comments have lines of their own, and no two modules
declare the same name.
"""

import re
from pathlib import Path

_IMPORT = re.compile(r'^@?import .*"(.+)";$', re.MULTILINE)
_COMMENT = re.compile(r"^ *(//.*|/\*(?s:.*?)\*/)$", re.MULTILINE)
_EXPORT_OR_INDENT = re.compile(r"^(export | *\n| +)", re.MULTILINE)


def bundle(entry: Path) -> str:
    texts: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in texts:
            text = path.read_text(encoding="utf-8")
            for name in _IMPORT.findall(text):
                add((path.parent / name).resolve())
            texts[path] = _IMPORT.sub("", text)

    add(entry)
    return _EXPORT_OR_INDENT.sub("", _COMMENT.sub("", "".join(texts.values())))
