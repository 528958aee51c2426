"""R_i(r), twice: as the paper's Figure 3 has it in real numbers, and as a reader gets it from a tag.

A tag keeps F_i / F_r in steps of 15%, and a head counts past 512 only approximately. Keeping both side by
side tells a fault of the paper from a fault of the format.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from emulator.bare_heads import BareHeads, roomy_shape
from emulator.user_model import Floats
from reader.core.catalogue import Catalogue
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import NONE
from reader.core.ranking.tap_batch import Walk
from reader.core.settings import default_settings
from reader.core.stop import Stop
from tagformat.head import Head

ESTIMATORS = ("exact", "tags")


class Estimators:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._items = catalogue, range(len(catalogue))
        shape = roomy_shape(len(catalogue))
        self._tags = BareHeads(default_settings("alg"), lambda number: shape)
        self._visitors = [0] * len(catalogue)
        self._before = [[0] * len(catalogue) for _ in self._items]
        self._exact = [[0.0] * len(catalogue) for _ in self._items]

    def learn(self, visits: Iterable[Sequence[int]]) -> None:
        visitors = self._visitors
        for visit in visits:
            self._tags.walk(visit)
            for place, here in enumerate(visit):
                visitors[here] += 1
                before, exact = self._before[here], self._exact[here]
                for item in visit[:place]:
                    before[item] += 1
                    exact[item] = (1 + visitors[item] / visitors[here]) * before[item]

    def head(self, item: int) -> Head:
        return self._tags.head(item)

    def exact(self) -> Floats:
        """R_i(r), with a row for each tag r. Zero where nobody came from i."""
        return np.array(self._exact)

    def from_tags(self) -> Floats:
        """The same, as the scores of the reader's own ranking."""
        walks = [Walk.at_end([Stop(item, self.head(item))]) for item in self._items]
        lists = Ranker(self._catalogue, self._tags.settings).rank(walks, len(walks) - 1)
        estimates = np.zeros((len(walks), len(walks)))
        tags, places = np.nonzero(lists.items != NONE)
        estimates[tags, lists.items[tags, places]] = lists.scores[tags, places]
        return estimates

    def both(self) -> Floats:
        """In the order of ESTIMATORS."""
        return np.array([self.exact(), self.from_tags()])


def kendall_tau(truth: Floats, estimates: Floats) -> float:
    """The paper's 4P / n(n - 1) - 1, with a tied pair counting half towards P."""
    agreement = np.sign(truth[:, None] - truth) * np.sign(estimates[:, None] - estimates)
    return float(agreement.sum()) / (len(truth) * (len(truth) - 1))


def mean_tau(weights: Floats, estimates: Floats) -> float:
    """Over the tags that have estimates for two items or more, each on those items alone."""
    taus = [kendall_tau(weights[row > 0], row[row > 0]) for row in estimates if np.count_nonzero(row) >= 2]
    return float(np.mean(taus)) if taus else 0.0
