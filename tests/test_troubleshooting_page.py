"""The messages that the troubleshooting page quotes are in the source, word for word."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("tagformat", "reader", "emulator", "federation", "tools")
# The system and SQLite word these.
NOT_SPELT_OUT = {"No space left on device", "database or disk is full"}


def test_every_quoted_message_exists():
    texts = "\n".join(
        node.value
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    texts += (ROOT / "reader/screens/words/en.json").read_text("utf-8")
    cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/troubleshooting.md").read_text("utf-8"), re.M)
    pieces = {
        piece.strip() for cell in cells for quote in cell.split("`")[1::2] for piece in quote.split("…")
    }
    assert {piece for piece in pieces if piece not in texts} == NOT_SPELT_OUT
