"""Going: see reader.fit, Catalogue.active_number and tools.setup.settings."""

from typing import Any

from reader.fit import check_fit
from reader.venue import Venue

__all__ = ["active_number", "check_fit"]


def active_number(venue: Venue, item: str | None) -> Any:
    return None if item is None else venue.catalogue.active_number(item)
