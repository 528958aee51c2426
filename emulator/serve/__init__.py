"""Emulated tags for other software: each module plays one kind of reader or card."""
