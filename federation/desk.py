"""The desk: where a venue's own devices ask its repository to predict, to rate and to forget.

It has a Zenoh session of its own, which partners can neither reach nor overhear.
"""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from federation.channel import Channel
from federation.errors import InvalidError
from federation.factors import Model
from federation.limits import (
    DEFAULT_SCHEME,
    MAX_DEADLINE_S,
    MAX_ITEMS,
    MAX_PREDICTIONS,
    TOPICAL_SCHEMES,
    checked_id,
    checked_rating,
)
from federation.messages import Body, Fields
from federation.model_updates import ModelUpdater
from federation.partner_calls import PartnerCalls
from federation.ratings import Estimates, Question, Ratings
from federation.store import Store

_WORKERS = 16
_SHARE_OF_DEADLINE = 0.75  # The rest is for the arithmetic and the way back.


class Scheme(Protocol):
    def predict(self, question: Question, scheme: str, partners: PartnerCalls) -> Estimates: ...


class Desk:
    def __init__(
        self,
        channel: Channel,
        store: Store,
        start_calls: Callable[[float], PartnerCalls],
        updater: ModelUpdater | None,
        schemes: Mapping[str, Scheme],
    ) -> None:
        self._store, self._start_calls, self._updater, self._schemes = store, start_calls, updater, schemes
        channel.play("predict", self._predict, _WORKERS)
        channel.play("roll", lambda request: {"missing": self._call_partners(request).missing}, _WORKERS)
        channel.play("scale", lambda _: {"low": store.scale[0], "high": store.scale[1]})
        channel.play("write", self._write)  # One worker, so that a rating cannot overtake its deletion.

    def _call_partners(self, request: Fields) -> PartnerCalls:
        return self._start_calls(request.number("deadline_s", 0, MAX_DEADLINE_S) * _SHARE_OF_DEADLINE)

    def _write(self, request: Fields) -> Body:
        user = request.id("user")
        if request.has("forget"):
            return {"ratings": self._store.forget(user)}
        self._store.add(
            [(user, request.id("item"), checked_rating(request.content.get("rating"), self._store.scale))]
        )
        return {}

    def _predict(self, request: Fields) -> Body:
        scheme = request.id("scheme")
        updater = self._updater if scheme == DEFAULT_SCHEME else None
        if updater is None and scheme not in self._schemes:
            raise InvalidError(
                f"this repository does not allow the scheme '{scheme}'. Serve it with --allow."
            )
        if scheme in TOPICAL_SCHEMES and not request.has("users"):
            raise InvalidError("the topical schemes need the id of a stored user")
        partners = self._call_partners(request)
        profiles = self._profiles(request)
        if updater is None:
            question, stale = self._question(request, profiles, None), False
            estimates = self._schemes[scheme].predict(question, scheme, partners)
        else:
            if request.get("fresh", bool):
                updater.wait_for(partners.present, partners.remaining_s)
            fitted = updater.fitted
            question = self._question(request, profiles, fitted.model)
            stale = not fitted.covers(partners.present)
            estimates = Estimates(*fitted.model.predict(question))
            for name in partners.present.keys() - fitted.revisions.keys():
                partners.missing[name] = "not in the model yet"
        chosen = np.arange(len(question.items))
        if request.has("top"):
            chosen = np.argsort(-estimates.ratings, kind="stable")[: int(request.number("top", low=1))]
        return {
            "items": [question.items[target] for target in chosen],
            "ratings": np.clip(estimates.ratings[chosen], *self._store.scale),
            "basis": estimates.basis[chosen].tolist(),
            "missing": dict(sorted(partners.missing.items())),
            "stale": stale,
            "unknown_users": [profiles.users[row] for row in np.flatnonzero(profiles.user_counts == 0)],
        }

    def _profiles(self, request: Fields) -> Ratings:
        """Stored users' ratings, or those that a visitor brings along, which are not kept."""
        if request.has("users"):
            users = request.ids("users", MAX_PREDICTIONS)
            if not users:
                raise InvalidError("name at least one user")
            return self._store.read(users)
        given = request.get("ratings", dict)
        if len(given) > MAX_ITEMS:
            raise InvalidError(f"a visitor may bring {MAX_ITEMS:,} ratings, not {len(given):,}")
        rows = (
            ("", checked_id(item, "an item's id"), checked_rating(value, self._store.scale))
            for item, value in given.items()
        )
        return Ratings.of(rows, [""])

    def _question(self, request: Fields, profiles: Ratings, model: Model | None) -> Question:
        if request.has("top"):
            candidates = model.items if model else self._store.items_above_floor()
            items = sorted(set(candidates) - set(profiles.items))
            return Question(profiles, np.zeros(len(items), np.intp), items)
        items = request.ids("items", MAX_PREDICTIONS, distinct=False)
        return Question(profiles, request.indices("rows", len(items), below=len(profiles.users)), items)
