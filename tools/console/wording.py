"""Puts the commands' messages into the console's words.

This only changes what staff read. Which buttons they are offered goes by fields, never by these texts.
"""

import re

from tagformat.text import printable

SCRATCH_PREFIX = "tagtrail-console-"

_READING = "under “How the file is read”"
_COLUMNS = "under “Columns”"
# Tried in order. Each is a pattern, and what takes its place.
_PHRASES = [
    # The temporary folder of a dropped file.
    (rf"(?:[A-Za-z]:\\[^:]*?|/\S*?){SCRATCH_PREFIX}\w+[\\/]+\w+[\\/]+", ""),
    (r"(?<![\w\\/])(received|arranged)[\\/]+(\d{13}[\\/]+)?", ""),
    # Spreadsheets.
    (r" Columns found: .*|^.*: columns not used: .*", ""),
    (r"^cluster$", "room"),
    (r"\b([Tt]he) url\b", r"\1 link"),
    (r"or name its encoding: --encoding.*", f"or choose its alphabet {_READING}."),
    (r"or use --encoding", f"or choose another alphabet {_READING}"),
    (r"Choose one with --sheet NAME", f"Choose one {_READING}"),
    (r"Name one with --sheet NAME", "Unhide one, and drop the file again"),
    (r"--sheet names none of its sheets, which are", "it lacks the sheet that was chosen. It has"),
    (r"Say which with --decimal point or --decimal comma", f"Choose the decimal mark {_READING}"),
    (r", as --decimal names it", ""),
    (r"no column is headed 'item'.*", f"no column plainly holds the items' ids. Choose it {_COLUMNS}."),
    (r"name all its columns in order with --header.*", f"say so {_READING}."),
    (r"--column asks for (.*) as the", r"\1 was chosen as the"),
    (r"(?:with|use|say so, as in) --column \S+=HEADING(?:, or [^.]*--column [^.]*)?", _COLUMNS),
    (r"Choose (?=under “Columns)", "You can change that "),
    (r": (?=under “)", ": choose one "),
    (r"(The|the|as the|for the) cluster\b", r"\1 room"),
    (r"(The|the) item is read from", r"\1 id is read from"),
    (
        r"(was not found in|is outside) the catalogue's folder(\. Copy it there, .* from there)?",
        "is not among the files that you gave",
    ),
    (r"Put the file beside the catalogue", "Give the file itself, and put its name in that cell"),
    # Settings and folders.
    (r"^--guide", "The guide's address"),
    (r"^--url", "The address of items' pages"),
    (r"that --url takes", "that the address of items' pages takes"),
    (r"^--language takes", "The language must be"),
    (r" Make one with `tagtrail init`.*", " A venue's folder holds a file called venue.json."),
    (r"Change it with `tagtrail update`", "Open it from the first page"),
    (r"again with `tagtrail update`", "again, on the page “Set up”"),
    (
        r"To bring them back, run `.*",
        "To bring them back, drop the spreadsheet and its pictures on “Set up”.",
    ),
    (r"Once you know its address, run `.*", "Once you know its address, enter it on the page “Set up”."),
    (r"For real ones, give a backup of them", "Check the real tags, or take in a snapshot, to use theirs"),
    (r" Make one with `tagtrail (backup|pack)`\.", ""),
    # Tags and readers.
    (r"^Keep a copy of .* somewhere safe.*", ""),
    (r"Give it an item with `tagtrail flash`", "“Write tags” gives it an item"),
    (r"Staff can mend it with `.*?` or `.*?`", "“Mend” puts it right"),
    (r"Replace them with `restore`", "Replace them"),
    (r"`restore` mends them|`restore --force` rolls it back", "“Mend” puts that right"),
    (r"`restore`", "“Mend”"),
    (r"is not in the register", "is not on record"),
    (r"can flash tags", "can write tags"),
    (r"`tagtrail restore --items`", "the latest copy of the venue's folder"),
    (r"until `tagtrail restore .*", "until whoever recovered it has been round the tags."),
    (r", so use --reader auto", ""),
    (r"`flash`", "“Write again”"),
    (r"Flash(ing)? (it|them) again", lambda found: f"Writ{found[1] or 'e'} {found[2]} again"),
    (r"It was flashed already", "It was written already"),
    (r"press Ctrl-C and give --finish", "press “Stop”, and then “Finish anyway” on “Devices”"),
    (r"Give --reader\.", "Switch to real tags."),
    (r"To replace a tag, name its ITEM", "To replace one, use “Replace a tag”"),
    (r"--replace moves it", "“Replace a tag” moves it"),
    (r"To lose its counts, name that ITEM and give --force", "Use a blank tag"),
    (r"(ask|run) `tagtrail doctor`( why it is not seen)?", "press “Check the reader”"),
    (r"`tagtrail doctor` may", "“Check the reader” may"),
    (r"(?<=go without) \(--open\)|(?<=without one) \(--open\)", ""),
    (r"\bemulated (tags?)", r"rehearsal \1"),
    # What is left of these has a button instead.
    (r"(?<=\.) (--(force|restart) |To use it, give --chip|If the tag is out of use, `|To flash one).*", ""),
    (r" (If it is that item's tag, name the ITEM|`tagtrail chips` lists [^.]*)\.", ""),
]
_PATTERNS = [(re.compile(pattern), words) for pattern, words in _PHRASES]


def plain(message: object) -> str:
    text = printable(str(message))
    for pattern, words in _PATTERNS:
        text = pattern.sub(words, text)  # type: ignore[call-overload]
    return text.strip()


def plain_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return plain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.")
    return plain(error)
