"""Every stored format has a version. Older ones are read, and newer ones are refused."""

from tagformat.errors import TagtrailError


class NewerVersionError(TagtrailError):
    """Something was saved in a format that this release does not know."""


def require_known_version(found: int, newest: int, what: object) -> None:
    """`what` opens the message: a path, or words such as "This venue"."""
    if found > newest:
        raise NewerVersionError(f"{what} was saved by a newer tagtrail. Upgrade to open it.")
