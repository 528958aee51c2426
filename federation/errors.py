"""What can go wrong, sorted by what the caller would do about it."""


class FederationError(Exception):
    """Base of every expected error. The message is written for the user."""


class InvalidError(FederationError):
    """A rating, a setting or a message is not acceptable. Sending it again will not help."""


class StoreError(FederationError):
    """The store cannot be opened, read or written. No rating is lost, and the call is safe to repeat."""


class UnavailableError(FederationError):
    """The repository did not answer in time. A write may still have happened, and is safe to repeat."""


class MissingExtraError(FederationError, ImportError):
    """An optional dependency is not installed."""

    def __init__(self, package: str) -> None:
        super().__init__(
            f"federation needs {package}, which is not installed. Install tagtrail with its federation "
            "extra: pip install '.[federation]' in the source folder."
        )
