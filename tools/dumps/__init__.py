"""Reads and writes the files that hold a tag's memory: raw, Flipper Zero, Proxmark3 and phone apps."""

from tools.dumps.dump import Dump, DumpError
from tools.dumps.files import decode_dump, encode_dump, read_dump, write_dump

__all__ = ["Dump", "DumpError", "decode_dump", "encode_dump", "read_dump", "write_dump"]
