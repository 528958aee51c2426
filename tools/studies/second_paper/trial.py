"""One hold-out trial: fill the stores, start a process for each, and ask them about the test set."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from federation import limits
from federation.errors import InvalidError, UnavailableError
from federation.ratings import Array
from federation.store import Store
from tools.ratings import conversion
from tools.studies.second_paper import cluster, splits
from tools.tables.ratings import RatingsTable

_PATIENCE_S = 600.0  # A loaded machine must make a trial slow, never partial.


@dataclass(frozen=True)
class Accuracy:
    actual: Array
    predicted: Array
    personal: float
    """The share of predictions that needed no fallback."""

    @property
    def mae(self) -> float:
        return float(np.abs(self.predicted - self.actual).mean())

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.square(self.predicted - self.actual).mean()))


@dataclass(frozen=True)
class HoldOut:
    data: RatingsTable
    test: Array
    homes: Array
    processes: list[cluster.Process]
    askers: ThreadPoolExecutor

    def run(self, scheme: str) -> Accuracy:
        """Each test rating is put to the repository that would have held it."""
        predicted, personal = np.zeros(len(self.test)), np.zeros(len(self.test), bool)

        def ask(home: int) -> None:
            theirs = np.flatnonzero(self.homes[self.test] == home)
            for start in range(0, len(theirs), limits.MAX_PREDICTIONS):
                places = theirs[start : start + limits.MAX_PREDICTIONS]
                pairs = [(user, item) for user, item, _ in conversion.table(self.data, self.test[places])]
                answer = self.processes[home].client.predict_pairs(
                    pairs, scheme=scheme, fresh=True, deadline_s=limits.MAX_DEADLINE_S
                )
                if answer.partial or answer.stale:
                    reasons = "; ".join(f"{name}: {why}" for name, why in answer.missing.items())
                    raise UnavailableError(f"the trial is incomplete ({reasons or 'the fit did not finish'})")
                predicted[places] = [prediction.rating for prediction in answer.predictions]
                personal[places] = [prediction.basis == "personal" for prediction in answer.predictions]

        for done in as_completed([self.askers.submit(ask, home) for home in range(len(self.processes))]):
            done.result()
        return Accuracy(conversion.values(self.data, self.test), predicted, float(personal.mean()))


@contextmanager
def started(
    data: RatingsTable, repositories: int, seed: int, schemes: Sequence[str], floor: int
) -> Iterator[HoldOut]:
    """`schemes` must all be topical, or none of them, because they share one spread of the ratings."""
    filters = [scheme for scheme in schemes if scheme in limits.TRAITS]
    if filters and not data.people:
        raise InvalidError(
            f"the scheme '{filters[0]}' needs each user's {filters[0]}, from a MovieLens u.user or users.dat "
            "beside the ratings"
        )
    train, test = splits.hold_out(len(data), seed)
    spread = splits.by_topic if schemes[0] in limits.TOPICAL_SCHEMES else splits.by_user
    homes, scale = spread(data, repositories, seed), conversion.scale(data)
    traits = conversion.traits(data) if filters else {}
    # The processes end before the askers are awaited, which is what frees the askers after Ctrl-C.
    with (
        tempfile.TemporaryDirectory(prefix="tagtrail-") as folder,
        ThreadPoolExecutor(repositories) as askers,
    ):
        loads = {}
        for home in range(repositories):
            path, own = Path(folder) / f"repository-{home + 1}.db", train[homes[train] == home]
            store = Store(path, create=True, scale=scale)
            store.set_floor(floor)
            store.save_settings(blur_secret=f"{seed} {home}")  # So that a trial can be repeated.
            loads[path] = conversion.table(data, own)
        settings = {"schemes": schemes, "floor": floor, "patience_s": _PATIENCE_S}
        with cluster.running(loads, traits, **settings) as processes:
            yield HoldOut(data, test, homes, processes, askers)
