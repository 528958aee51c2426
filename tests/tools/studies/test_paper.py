import numpy as np
import pytest
from scipy.stats import kendalltau

from emulator.user_model import UserModel
from reader.core.catalogue import Catalogue
from tests.support.cli import run
from tools.studies.first_paper import samples, study
from tools.studies.first_paper.estimator import Estimators, kendall_tau
from tools.studies.first_paper.films import read_viewings
from tools.tables.options import TableOptions


def test_the_model_selects_and_orders_by_weight():
    model = UserModel(10)
    visits = model.visits(20_000, keep_empty=True)
    shares = np.bincount([item for visit in visits for item in visit]) / len(visits)
    assert shares == pytest.approx(model.weights, abs=0.01)
    first, _, third = np.argsort(-model.weights)[:3]
    in_order = [visit.index(first) < visit.index(third) for visit in visits if {first, third} <= set(visit)]
    assert np.mean(in_order) == pytest.approx(0.75, abs=0.02)


def test_reshuffling_keeps_each_clusters_weights():
    model = UserModel(20, [0, 1] * 10)
    before = model.weights
    model.reshuffle()
    assert (model.weights != before).any()
    assert sorted(model.weights[::2]) == sorted(before[::2]) == sorted(before[1::2])


def test_tags_hold_the_exact_estimate_to_half_a_step():
    model = UserModel(15)
    estimators = Estimators(Catalogue(model.items))
    estimators.learn(model.visits(500))
    assert estimators.exact().any()
    assert estimators.from_tags() == pytest.approx(estimators.exact(), rel=0.075)


def test_tau_is_kendalls():
    first, second = np.random.default_rng(0).random((2, 30))
    assert kendall_tau(first, second) == pytest.approx(kendalltau(first, second).statistic)


def test_netflix_comedies_are_found_by_title(tmp_path):
    for film in (1, 2):
        (tmp_path / f"mv_000000{film}.txt").write_text(f"{film}:\n7,4,2005-01-0{film}\n8,4,2005-02-01\n")
    (tmp_path / "movie_titles.txt").write_text("1,1998,The Big Joke\n2,1999,Tears\n")
    (lens := tmp_path / "lens").mkdir()
    (lens / "ratings.dat").write_text("1::1::5::9\n")
    (lens / "movies.dat").write_text("1::Big Joke, The (1998)::Comedy\n2::Tears (1999)::Drama\n")
    viewings = read_viewings(tmp_path, lens, TableOptions())
    assert viewings.films.tolist() == [0, 0]
    with pytest.raises(samples.TooFewRatingsError):
        samples.real(viewings, 100, 0)


def test_reproduce_finds_the_claims_true_of_ratings_that_follow_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "QUICK", study.Plan(1, 1_000, (100, 500), 3_000, 5_000))
    visits = UserModel(seed=9).visits(1_000)
    rows = (
        f"{user}::{film}::5::{10**9 + at}\n" for user, v in enumerate(visits) for at, film in enumerate(v)
    )
    (tmp_path / "ratings.dat").write_text("".join(rows))
    words = ["reproduce", "--out", tmp_path / "out", "--data", tmp_path, "--quick", "--runs=1", "--jobs=1"]
    results = run(*words, "--json")
    verdicts = {claim["where"]: claim["verdict"] for claim in results["claims"]}
    assert [verdicts[where] for where in ("Figure 5a", "Section 5.3", "Theorem 1", "Theorem 2")] == [
        "holds"
    ] * 4
    assert verdicts["Section 5.4"] == "does not hold"
    assert len(list((tmp_path / "out").glob("figure-?.png"))) == 4
