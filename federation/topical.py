"""The topical schemes. Each item lives in one repository, and a user has the same id in all of them.

`topical` is the paper's: only ids cross. The other repositories name the active user's local neighbours, and
the initiator, which holds the target item, ranks those candidates by its own ratings.

`topical-pooled` repairs it. Every repository returns its similarity and overlap for each user, and each
user's total and number of ratings, and the initiator pools them all.
"""

from functools import partial

import numpy as np

from federation import neighbours
from federation.channel import Channel
from federation.limits import MAX_RATINGS
from federation.messages import Body, Fields
from federation.neighbours import SHRINKAGE, K, Neighbours
from federation.partner_calls import USERS_PER_REQUEST, PartnerCalls, in_batches
from federation.ratings import Array, Estimates, Question, Ratings, positions
from federation.ratings_cache import RatingsCache
from federation.store import Store


class Topical:
    def __init__(
        self, channel: Channel, store: Store, cache: RatingsCache[Ratings], schemes: set[str]
    ) -> None:
        self._name, self._store, self._cache = channel.agent.name, store, cache
        if "topical" in schemes:
            channel.play("candidates", self._candidates)
        if "topical-pooled" in schemes:
            channel.play("overlaps", self._overlaps)

    def predict(self, question: Question, scheme: str, partners: PartnerCalls) -> Estimates:
        initiate = self._as_published if scheme == "topical" else self._pooled
        return in_batches(question, partial(initiate, stored=self._cache.current()[1], partners=partners))

    def _as_published(self, question: Question, stored: Ratings, partners: PartnerCalls) -> Estimates:
        active = question.profiles

        def read(body: Fields) -> tuple[Array, Array]:
            users = body.ids("users", K * len(active.users))
            rows = body.indices("rows", None, below=len(active.users))
            return rows, positions(users, stored.users)[body.indices("named", len(rows), below=len(users))]

        replies = partners.ask("candidates", {"users": active.users}, read)
        replies.pop(self._name, None)
        similarities, _ = _compare(stored, active)
        if replies:  # With nobody to ask, every local user is a candidate.
            named = np.zeros(similarities.shape, bool)
            for rows, columns in replies.values():
                named[rows[columns >= 0], columns[columns >= 0]] = True
            similarities *= named
        means = stored.user_sums / stored.user_counts
        return self._estimates(question, stored, similarities, means, active.user_sums, active.user_counts)

    def _pooled(self, question: Question, stored: Ratings, partners: PartnerCalls) -> Estimates:
        active = question.profiles

        def read(body: Fields) -> tuple[list[str], Array, Array]:
            users = body.ids("users", MAX_RATINGS)
            pairs = body.array("pairs", 2, len(active.users), len(users))
            return users, pairs, body.array("totals", 2, len(users))

        replies = partners.ask("overlaps", {"users": active.users}, read)
        replies.pop(self._name, None)
        similarities, overlaps = _compare(stored, active)
        pairs = np.stack([similarities * overlaps, overlaps])
        totals = np.stack([stored.user_sums, stored.user_counts]).astype(np.float64)
        own = np.stack([active.user_sums, active.user_counts]).astype(np.float64)
        for users, their_pairs, their_totals in replies.values():
            there = positions(stored.users, users)
            pairs[:, :, there >= 0] += their_pairs[:, :, there[there >= 0]]
            for wanted, sums in ((there, totals), (positions(active.users, users), own)):
                sums[:, wanted >= 0] += their_totals[:, wanted[wanted >= 0]]
        pooled = pairs[0] / (np.abs(pairs[1]) + SHRINKAGE)
        return self._estimates(question, stored, pooled, totals[0] / np.maximum(totals[1], 1), *own)

    def _estimates(
        self,
        question: Question,
        stored: Ratings,
        similarities: Array,
        means: Array,
        sums: Array,
        counts: Array,
    ) -> Estimates:
        weights, columns = neighbours.as_weights(similarities), positions(question.items, stored.items)
        found = Neighbours.find(stored, means, weights, question.rows, columns, self._store.setting("floor"))
        deviations, weights = found.sums(neighbours.thresholds([found.best()], found.size))
        own = sums[question.rows], counts[question.rows]
        return neighbours.estimates(*own, deviations, weights, self._store.scale)

    def _candidates(self, request: Fields) -> Body:
        stored, similarities, _ = self._compare_requested(request)
        weights = neighbours.as_weights(similarities)
        best = np.argsort(-weights, axis=1, kind="stable")[:, :K]
        best.sort(axis=1)  # Their order would say more than the paper's scheme does.
        rows, places = np.nonzero(np.take_along_axis(weights, best, axis=1))
        columns, named = np.unique(best[rows, places], return_inverse=True)
        return {"users": [stored.users[column] for column in columns], "rows": rows, "named": named}

    def _overlaps(self, request: Fields) -> Body:
        stored, similarities, overlaps = self._compare_requested(request)
        # A total over a single rating would be that rating.
        enough = stored.user_counts >= self._store.setting("floor")
        return {
            "users": stored.users,
            "pairs": np.stack([similarities * overlaps, overlaps]).astype(np.float32),
            "totals": np.stack([stored.user_sums, stored.user_counts]) * enough.astype(np.float64),
        }

    def _compare_requested(self, request: Fields) -> tuple[Ratings, Array, Array]:
        users, (_, stored) = request.ids("users", USERS_PER_REQUEST), self._cache.current()
        return stored, *_compare(stored, self._store.read(users))


def _compare(stored: Ratings, active: Ratings) -> tuple[Array, Array]:
    """Similarities and overlaps, in which nobody is their own neighbour."""
    similarities, overlaps = neighbours.pearson(stored, active)
    selves = positions(active.users, stored.users)
    similarities[selves >= 0, selves[selves >= 0]] = 0
    return similarities, overlaps
