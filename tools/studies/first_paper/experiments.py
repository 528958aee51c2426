"""One run of the paper's section 5, on one sample."""

from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from emulator.measures import Ints, mark_each_length
from emulator.user_model import Floats
from reader.core.ranking.ranker import Ranker
from reader.core.ranking.recommendation import NONE
from reader.core.ranking.tap_batch import Walk
from reader.core.settings import default_settings
from reader.core.stop import Stop
from tools.studies.evaluation.rivals.base import best_columns
from tools.studies.evaluation.rivals.deshp import Deshp
from tools.studies.evaluation.trial import Trial
from tools.studies.first_paper.estimator import Estimators, mean_tau
from tools.studies.first_paper.samples import Sample
from tools.studies.parallel import Advance, unwatched

TOPS = range(1, 11)
ALGORITHMS = ("alg", "prob", "rnd", "deshp", "alg-tags")
MEASURES = ("hit", "precision", "recall")
LONGEST_VISIT = 100


class Validation(NamedTuple):
    """Figure 5 and section 5.3."""

    weights: Floats
    """Each item's share of the stops, largest first."""
    lengths: Floats
    """The share of visits that have one stop, two, and so on."""
    mean_length: float
    exponent: float
    """Of the Zipf's law under which `weights` is most likely."""
    order_by_item: float
    """The correlation between an item's weight and its mean place in a visit."""
    order_by_stop: float
    """The same, over single stops."""


def validate(sample: Sample) -> Validation:
    trial = Trial(sample.catalogue(), filter(None, sample.visits))
    stops, visitors = trial.stops, np.bincount(trial.stops, minlength=trial.items)
    places = np.arange(len(stops)) - trial.bounds[:-1].repeat(trial.lengths)
    seen, shares = visitors > 0, np.sort(visitors)[::-1] / len(stops)
    mean_places = np.bincount(stops, places, trial.items)[seen] / visitors[seen]
    return Validation(
        shares,
        np.bincount(trial.lengths, minlength=LONGEST_VISIT + 1)[1:] / len(trial),
        float(trial.lengths.mean()),
        zipf_exponent(shares),
        _correlation(sample.weights[seen], mean_places),
        _correlation(sample.weights[stops], places),
    )


def zipf_exponent(shares: Floats) -> float:
    ranks = np.arange(1.0, len(shares) + 1)
    fit = minimize_scalar(lambda s: s * shares @ np.log(ranks) + np.log((ranks**-s).sum()), bounds=(0, 5))
    return float(fit.x)


def _correlation(first: Floats, second: Floats | Ints) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def similarity(sample: Sample, checkpoints: Sequence[int], advance: Advance = unwatched) -> Floats:
    """Figure 6: Kendall's tau after so many visitors, by checkpoint and estimator."""
    estimators, visits, taus = Estimators(sample.catalogue()), iter(sample.visits), []
    for done, checkpoint in pairwise([0, *checkpoints]):
        estimators.learn(islice(visits, checkpoint - done))
        taus.append([mean_tau(sample.weights, estimates) for estimates in estimators.both()])
        advance((checkpoint - done) / checkpoints[-1])
    return np.array(taus)


def quality(sample: Sample, phases: Sequence[int], seed: int) -> Floats:
    """Figures 7 and 8, by training phase, ALGORITHMS, MEASURES and TOPS.

    Nothing is learnt after the training phase. Every phase is scored on the visitors after the longest.
    """
    catalogue, rng = sample.catalogue(), np.random.default_rng(seed)
    visits = [visit for visit in sample.visits[max(phases) :] if len(visit) > 1]
    histories = np.zeros((sum(map(len, visits)) - len(visits), len(catalogue)), np.float32)
    for row, history in zip(histories, (v[:n] for v in visits for n in range(1, len(v))), strict=True):
        row[history] = 1
    here = np.array([item for visit in visits for item in visit[:-1]], np.intp)

    def marked(lists: Ints) -> Floats:
        marks = mark_each_length(visits, lists)
        return np.array([[getattr(each, measure).mean() for each in marks] for measure in MEASURES])

    def marked_best(scores: Floats, columns: Ints) -> Floats:
        allowed = np.where(histories[:, columns] > 0, -np.inf, scores).astype(np.float32)
        return marked(np.append(columns, NONE)[best_columns(allowed, TOPS[-1])])

    results, every = [], np.arange(len(catalogue))
    for phase in phases:
        estimators, training = Estimators(catalogue), Trial(catalogue, sample.visits[:phase])
        estimators.learn(sample.visits[:phase])
        walks = [
            Walk.before_end([_stop(estimators, item, turn) for item in visit])
            for turn, visit in enumerate(visits)
        ]
        from_tags, prob = (
            marked(Ranker(catalogue, default_settings(name)).rank(walks, TOPS[-1]).items)
            for name in ("alg", "prob")
        )
        central = Deshp(training)
        for visit in training:
            central.learn(visit)
        order, model = central.matrix()
        tried = [marked_best(histories[:, order] @ rows, order) for rows in model.swapaxes(0, 1)]
        deshp = max(tried, key=lambda marks: marks[MEASURES.index("precision")].mean())
        rnd = marked_best(rng.random(histories.shape), every)
        results.append([marked_best(estimators.exact()[here], every), prob, rnd, deshp, from_tags])
    return np.array(results)


def _stop(estimators: Estimators, item: int, turn: int) -> Stop:
    """The tag as training left it. `prob` seeds its draw with the count of visits, so that alone moves on."""
    head = estimators.head(item).copy()
    head.visits += turn
    return Stop(item, head)
