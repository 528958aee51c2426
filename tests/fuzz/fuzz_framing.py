"""Any bytes give a Frame, and `message_end` agrees with it.

Run with atheris installed: python tests/fuzz/fuzz_framing.py -max_total_time=120
"""

import sys

import atheris

with atheris.instrument_imports(include=["tagformat", "ndef"]):
    import ndef  # noqa: F401  (Imported here to be instrumented: framing imports it late.)

    from tagformat.chips import CHIPS
    from tagformat.framing import FRAME_PEEK, message_end, read_frame

_CHIPS = list(CHIPS.values())


def check(data):
    if not data:
        return
    chip = _CHIPS[data[0] % len(_CHIPS)]
    area = data[1:][: chip.user_bytes]
    found = read_frame(chip.tag_type, area)
    end = message_end(chip, area[:FRAME_PEEK])
    assert found.detail.isprintable()
    assert found.kind == "message" or not (found.links or found.texts)
    assert found.end is None or found.end <= len(area)
    assert end is None or end <= chip.user_bytes
    if found.kind == "message" and end is not None:
        assert end - found.end in (0, 1)  # Other people's tags may lack the terminator.


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
