from itertools import pairwise

import numpy as np
import pytest

from emulator import bare_heads
from emulator.user_model import UserModel
from reader.core.catalogue import Catalogue
from reader.core.ranking.paper import Prob
from reader.core.settings import default_settings
from tools.studies.evaluation.contenders import Lent, on_tags, the_papers, tuned
from tools.studies.evaluation.rivals import RIVALS, base, pairs
from tools.studies.evaluation.rivals.paper import Paper
from tools.studies.evaluation.scores import per_tap
from tools.studies.evaluation.trial import Trial
from tools.tables.catalogue import read_catalogue
from tools.tables.visits import read_visits

# Hit, precision and next stop of alg, deshp and markov, from a separate implementation.
REFERENCE = {
    "museum-hecht": [(0.796, 0.510, 0.336), (0.819, 0.553, 0.310), (0.853, 0.538, 0.698)],
    "city-edinburgh": [(0.577, 0.262, 0.431), (0.623, 0.276, 0.485), (0.645, 0.273, 0.534)],
    "city-melbourne": [(0.394, 0.164, 0.251), (0.407, 0.167, 0.271), (0.417, 0.169, 0.316)],
    "park-epcot": [(0.709, 0.342, 0.470), (0.720, 0.364, 0.457), (0.683, 0.325, 0.533)],
    "park-magic-kingdom": [(0.593, 0.276, 0.291), (0.595, 0.278, 0.290), (0.536, 0.242, 0.355)],
}
EASE_AND_STAN = {
    "museum-hecht": [(0.819, 0.541, 0.348), (0.871, 0.597, 0.654)],
    "city-edinburgh": [(0.623, 0.270, 0.492), (0.649, 0.280, 0.534)],
    "city-melbourne": [(0.404, 0.165, 0.279), (0.425, 0.174, 0.311)],
    "park-epcot": [(0.716, 0.349, 0.484), (0.727, 0.359, 0.508)],
    "park-magic-kingdom": [(0.586, 0.265, 0.300), (0.596, 0.272, 0.332)],
}


@pytest.mark.parametrize("log", REFERENCE)
def test_baselines_agree_with_the_reference(data_dir, log):
    catalogue = Catalogue(read_catalogue(data_dir / log / "items.csv"))
    visits = read_visits(data_dir / log / "visits.csv").visits
    trial = Trial(catalogue, (map(catalogue.number, visit.items) for visit in visits))
    results = [
        the_papers(trial)["alg"],
        *(tuned(trial, n, RIVALS[n])[n] for n in ("deshp", "markov", "ease", "stan")),
    ]
    for (card, _), expected in zip(results, [*REFERENCE[log], *EASE_AND_STAN[log]], strict=True):
        found = [card.estimate(measure).value for measure in ("hit", "precision", "next_stop")]
        assert found == pytest.approx(expected, rel=0.02)


def plain_rows(name, setting, visits, items):
    """A rival's rows the slow way, and the fraction of the previous score that it keeps."""
    rows, before, visitors = np.zeros((items, items)), np.zeros((items, items)), np.zeros(items)
    for visit in visits:
        visitors[visit] += 1
        if name == "deshp":
            rows[np.ix_(visit, visit)] += len(visit) ** -0.5 if setting.by_length else 1
        for place, (last, here) in enumerate(pairwise(visit), 1):
            earlier = visit[:place]
            before[here, earlier] += 1
            if name == "markov":
                rows[last, here] += 1
                rows[here, last] += 0.1
            elif name == "alg":
                rows[here, earlier] = (1 + visitors[earlier] / visitors[here]) * before[here, earlier]
    if name == "markov":
        return rows / (rows.sum(1, keepdims=True) + 5), setting.fraction
    if name == "deshp":
        np.fill_diagonal(rows, 0)
        rows /= np.maximum(visitors, 1) ** setting.alpha
        for row in rows:
            row[np.lexsort((-visitors, -row))[setting.entries or items :]] = 0
        return rows / np.maximum(rows.sum(1, keepdims=True), 1e-9), 1
    return (rows, 0) if name == "alg" else (rows + visitors, 0)


@pytest.mark.parametrize("same_cluster", [False, True])
@pytest.mark.parametrize("name", ["alg", "popularity", "deshp", "markov"])
@pytest.mark.parametrize("most_items", [0, 150])
def test_lists_have_the_best_scores_of_a_dense_model(name, same_cluster, most_items, monkeypatch):
    monkeypatch.setattr(pairs, "_MOST_ITEMS_FOR_A_MATRIX", most_items)
    monkeypatch.setattr(base, "_PIECE_CELLS", 500)
    model = UserModel(150, 3, straying=1)
    visits = model.visits(70)
    trial = Trial(Catalogue(model.items), visits, 4, same_cluster)
    contender = (RIVALS | {"alg": Paper})[name](trial)
    for index, visit in enumerate(visits):
        if index % 16 == 3 and len(visit) > 1:
            for setting, lists in zip(contender.SETTINGS, contender.lists(trial[index]), strict=True):
                if name == "alg" and setting.name != "alg":
                    continue
                if name == "deshp" and all(setting):
                    continue  # Products of roots tie at the cut, and rounding picks which entry stays.
                (rows, kept), scores = plain_rows(name, setting, visits[:index], 150), 0
                for place, listed in enumerate(lists):
                    scores = rows[visit[place]] + kept * scores
                    allowed = (model.cluster_of == model.cluster_of[visit[place]]) | (not same_cluster)
                    allowed[visit[: place + 1]] = False
                    assert allowed[listed].all() and len(set(listed)) == 4
                    assert scores[listed] == pytest.approx(np.sort(scores[allowed])[:-5:-1], abs=1e-5)
        contender.learn(trial[index])


def test_rnd_is_uniform_over_what_is_left():
    trial = Trial(Catalogue(UserModel(12).items), [[0, 1, 2]] * 600)
    rnd = RIVALS["rnd"](trial)
    counts = np.bincount(np.ravel([rnd.lists(visit)[0, 1] for visit in trial]))
    assert counts[:2].sum() == 0
    assert counts[2:] == pytest.approx(180, rel=0.2)


def test_intervals_keep_their_promise_when_taps_cluster_by_visit():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(500):
        taps = rng.integers(1, 30, 80)
        _, low, high = per_tap(rng.binomial(taps, rng.beta(0.5, 0.5, 80)), taps)
        covered += low <= 0.5 <= high
    assert 460 <= covered <= 490


def test_the_model_of_roomy_tags_is_close_to_the_readers_code(monkeypatch):
    monkeypatch.setattr(bare_heads, "MOST_SLOTS", 16)
    model = UserModel(80, 2, straying=1)
    trial = Trial(Catalogue(model.items), model.visits(700))
    tags = bare_heads.BareHeads(default_settings("alg"), lambda number: bare_heads.roomy_shape(80))
    real, modelled = on_tags(trial, tags, {"alg-tags": Lent(0), "prob": Lent(0, Prob())}), the_papers(trial)
    for name, (card, _) in real.items():
        _, low, high = card.estimate("precision")
        assert low < modelled[name].card.estimate("precision").value < high
