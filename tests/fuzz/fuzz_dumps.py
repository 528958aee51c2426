"""Any bytes, in any dump format, give a Dump or a DumpError.

Run with atheris installed, on a scratch folder that starts with copies of some dumps:
python tests/fuzz/fuzz_dumps.py FOLDER -max_total_time=120
"""

import sys

import atheris

with atheris.instrument_imports(include=["tagformat", "tools"]):
    from tagformat.framing import read_frame
    from tools.dumps import DumpError, decode_dump


def check(data):
    for suffix in (".bin", ".nfc", ".json", ".eml"):
        try:
            dump = decode_dump(data, suffix)
        except DumpError:
            continue
        read_frame(dump.tag_type, dump.user_area)
        assert dump.uid is None or dump.uid == bytes.fromhex(dump.uid).hex().upper()
        assert all(len(dump.user_area) == chip.user_bytes for chip in dump.candidates)
        assert dump.complete or not dump.candidates


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
