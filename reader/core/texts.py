"""The form of a long text: a description, a transcript or a welcome.

It is plain text, and never markup:

- a blank line ends a paragraph, and a single line break is kept as one;
- a line that starts with `BULLET` is an entry of a list. One of a numbered list starts with its "1. ";
- `ITALIC` and `BOLD` each stand on both sides of their words, within one line.

Those two are control characters, which are taken out of whatever staff give. So nothing needs escaping.
"""

BULLET = "• "
ITALIC, BOLD = "\x01", "\x02"


def without_emphasis(text: str) -> str:
    return text.replace(ITALIC, "").replace(BOLD, "")
