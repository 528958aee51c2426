"""What a visitor's device does: history, UPDATE, ranking and the tap. The names here are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reader.core.ranking.interface import Ranking, Situation
    from reader.core.ranking.reasons import Reason
    from reader.core.ranking.recommendation import Recommendation
    from reader.history import History, HistoryFile, Status
    from reader.links.devices import open_device
    from reader.links.tag import ReaderError, TagLostError
    from reader.snapshot import Snapshot
    from reader.tap import Reader, Tap
    from reader.venue import Venue
    from tagformat.errors import TagtrailError, UnusableTagError

__all__ = [
    "History", "HistoryFile", "Ranking", "Reader", "ReaderError", "Reason", "Recommendation", "Situation",
    "Snapshot", "Status", "TagLostError", "TagtrailError", "Tap", "UnusableTagError", "Venue",
    "open_device",
]  # fmt: skip

# Imported on first use, so that a command that ranks nothing does not wait for numpy.
_MODULES = (
    "tagformat.errors", "reader.links.tag", "reader.venue", "reader.history", "reader.links.devices",
    "reader.tap", "reader.core.ranking.interface", "reader.core.ranking.reasons",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in __all__:
        return next(getattr(module, name) for module in map(import_module, _MODULES) if hasattr(module, name))
    raise AttributeError(name)
