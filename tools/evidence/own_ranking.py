"""A ranking that the user names on the command line. Nothing that is stored can name one."""

import pkgutil
import sys
from pathlib import Path

from reader.core.ranking.interface import Ranking, RankingError
from reader.core.settings import ALGORITHMS


def load_ranking(name: str) -> Ranking:
    """From `module:Name`, a class that takes no arguments. The module may lie in the current folder."""
    if ":" not in name:
        choices = ", ".join(ALGORITHMS)
        raise RankingError(f"--algorithm takes {choices}, or module:Name for your own, and not {name!r}.")
    # Last, so that no file here can stand in for a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(name)
        ranking = found() if isinstance(found, type) else found
    except Exception as error:
        raise RankingError(f"Cannot load --algorithm {name}. {type(error).__name__}: {error}") from error
    if not isinstance(ranking, Ranking):
        raise RankingError(f"--algorithm {name} has no method scores(situation).")
    return ranking
