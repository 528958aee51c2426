"""Text for people to read."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def printable(text: str) -> str:
    """Outside text, with a space for each run of control characters, which a terminal would act on."""
    return _CONTROLS.sub(" ", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
