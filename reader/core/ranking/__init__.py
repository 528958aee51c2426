"""Where to go next, from the heads that a visitor has read. No I/O, and nothing beyond numpy."""
