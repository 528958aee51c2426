"""Text from outside: a tag, a spreadsheet or a catalogue."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def printable(text: str) -> str:
    """The text with a space for each run of control characters, which a terminal would act on."""
    return _CONTROLS.sub(" ", text)
