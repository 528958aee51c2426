import numpy as np
import pytest

from federation import factors
from federation.blurring import Shared
from federation.factors import Counts, Fit
from federation.ratings import Question, Ratings


def fit(parts, scale=(1, 5)):
    held = [Shared(Ratings.of(part)) for part in parts]
    fitting = Fit([Counts.of(ratings) for ratings in held], scale)
    while not fitting.done:
        fitting.step([fitting.model.round_sums(ratings) for ratings in held])
    return fitting.model


def predict(model, given, items):
    profile = Ratings.of([("", item, value) for item, value in given.items()], [""])
    return model.predict(Question(profile, np.zeros(len(items), int), items))


def test_two_ratings_place_a_visitor_in_their_camp(planted):
    ratings, basis = predict(fit([planted()]), {"000": 5, "001": 1}, ["002", "003"])
    assert ratings[0] > 4 and ratings[1] < 2
    assert basis.tolist() == ["personal", "personal"]


def test_fallbacks_are_named(planted):
    ratings, basis = predict(fit([planted()]), {"unheard of": 5}, ["002", "2"])
    assert ratings == pytest.approx([3, 3], abs=0.4)
    assert basis.tolist() == ["item-average", "unknown-item"]


@pytest.mark.parametrize("repositories", [2, 7])
def test_the_fit_does_not_depend_on_where_users_live(planted, monkeypatch, repositories):
    rows = planted()
    central = predict(fit([rows]), {"000": 5, "003": 2}, ["001", "002"])[0]
    monkeypatch.setattr("federation.ratings._USERS_AT_ONCE", 3)
    parts = [[row for row in rows if int(row[0][5:]) % repositories == home] for home in range(repositories)]
    assert predict(fit([*parts, []]), {"000": 5, "003": 2}, ["001", "002"])[0] == pytest.approx(
        central, abs=0.01
    )


def test_the_scale_makes_no_difference(planted):
    stars = predict(fit([planted()]), {"000": 5, "001": 1}, ["002", "003"])[0]
    percent = [(user, item, 25 * (value - 1)) for user, item, value in planted()]
    found = predict(fit([percent], (0, 100)), {"000": 100, "001": 0}, ["002", "003"])[0]
    assert found / 25 + 1 == pytest.approx(stars, abs=0.01)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], 3),
        ([(f"u{user}", "a", 4.0) for user in range(5)], 4),
        ([(f"u{user}", item, 5.0) for user in range(30) for item in "abc"], 5),
        ([(f"u{user}", "ab"[user % 2], 1.0 + 4 * (user % 2)) for user in range(200)], 1),
    ],
    ids=["no ratings", "one item", "all alike", "one rating each"],
)
def test_degenerate_data_gives_a_sensible_answer(rows, expected):
    assert predict(fit([rows]), {}, ["a"])[0] == pytest.approx([expected], abs=0.1)


def test_the_gradient_is_that_of_a_plain_loop_over_users(planted):
    rows = planted(users=8, items=5)
    model, shared = fit([rows]), Shared(Ratings.of(rows), floor=5, secret="any")
    expected = np.zeros((len(model.items), factors.WIDTH))
    for user, weight in zip(shared.ratings.users, shared.weights, strict=True):
        rated = [(model.items.index(item), value) for who, item, value in rows if who == user]
        columns = [column for column, _ in rated]
        loadings = np.c_[np.ones(len(rated)), model.vectors[columns, 1:]]
        targets = (
            np.array([(value - model.mean) / model.spread for _, value in rated]) - model.vectors[columns, 0]
        )
        gram = loadings.T @ loadings + np.diag([0, *model.variances[columns, 1:].sum(axis=0)])
        covariance = np.linalg.inv(gram / model.noise + model.taste_precision)
        taste = covariance @ (loadings.T @ targets / model.noise + model.taste_precision @ model.taste_mean)
        for column, loading, target in zip(columns, loadings, targets, strict=True):
            expected[column] += weight * (target - taste @ loading) * np.r_[1, taste[1:]]
            expected[column, 1:] -= weight * (covariance @ loading)[1:]
    assert model.round_sums(shared).gradients == pytest.approx(expected, abs=1e-3)
