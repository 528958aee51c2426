"""The errors that callers are expected to handle."""


class TagtrailError(Exception):
    """Something that a user can put right. The message says what was found and what to do."""
