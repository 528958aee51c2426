"""Reads and writes the files that hold a tag's memory: raw, Flipper Zero and Proxmark3."""

from tools.dumps.dump import Dump, DumpError
from tools.dumps.files import decode_dump, read_dump, write_dump

__all__ = ["Dump", "DumpError", "decode_dump", "read_dump", "write_dump"]
