"""The staff console: a page on this machine whose buttons call what the commands call."""
