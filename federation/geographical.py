"""The paper's geographical scheme, with or without social pre-filtering. Each user lives in one repository.

1. The initiator sends the active users' ratings and the targets. Each repository returns the similarities
   of its local neighbourhood for each target.
2. The initiator merges them and sends back the K-th similarity. Each repository returns two sums over its
   neighbours who reach it. Without a floor, that is exactly the centralised prediction.
"""

import hashlib
from typing import Any

import numpy as np

from federation import messages, neighbours
from federation.channel import Channel
from federation.errors import InvalidError
from federation.limits import MAX_ITEMS, TRAITS
from federation.messages import Body, Fields
from federation.neighbours import SHRINKAGE, UNIT, K, Neighbours
from federation.partner_calls import TARGETS_PER_REQUEST, USERS_PER_REQUEST, PartnerCalls, in_batches
from federation.ratings import Array, Estimates, Question, Ratings, positions
from federation.ratings_cache import RatingsCache
from federation.store import Store

_REMEMBERED = 4


class Geographical:
    def __init__(
        self, channel: Channel, store: Store, cache: RatingsCache[Ratings], schemes: set[str]
    ) -> None:
        self._store, self._cache, self._schemes = store, cache, schemes
        self._found: dict[bytes, Neighbours] = {}  # Saves the second round from repeating the first.
        channel.play("geographical", self._answer)

    def predict(self, question: Question, scheme: str, partners: PartnerCalls) -> Estimates:
        traits = self._store.trait(scheme) if scheme in TRAITS else {}
        return in_batches(question, lambda batch: self._initiate(batch, scheme, traits, partners))

    def _initiate(
        self, question: Question, scheme: str, traits: dict[str, str], partners: PartnerCalls
    ) -> Estimates:
        profiles, size = question.profiles, len(question.items)
        # Only the items in play are listed, and no user's id is sent.
        items = sorted({*(profiles.items[column] for column in np.unique(profiles.columns)), *question.items})
        profiles = profiles.on(items)
        asked = {
            "scheme": scheme,
            "traits": [traits.get(user) for user in profiles.users],
            "items": items,
            "rows": profiles.rows,
            "columns": profiles.columns,
            "values": profiles.values,
            "target_rows": question.rows,
            "target_columns": positions(question.items, items),
        }

        def read_best(body: Fields) -> tuple[Array, Array]:
            counts = body.indices("counts", size, below=K + 1)
            return counts, body.indices("weights", int(counts.sum()), below=UNIT + 1)

        def read_sums(body: Fields) -> Array:
            return np.stack([body.array("deviations", size), body.array("weights", size, low=0)])

        bests = partners.ask("geographical", {"asked": asked}, read_best)
        thresholds = neighbours.thresholds(list(bests.values()), size)
        sums = partners.ask("geographical", {"asked": asked, "thresholds": thresholds}, read_sums)
        deviations, weights = sum(sums.values(), np.zeros((2, size)))
        own = profiles.user_sums[question.rows], profiles.user_counts[question.rows]
        return neighbours.estimates(*own, deviations, weights, self._store.scale)

    def _answer(self, request: Fields) -> Body:
        asked = request.fields("asked")
        if asked.id("scheme") not in self._schemes:
            raise InvalidError(f"it does not allow the scheme '{asked.id('scheme')}'")
        revision, stored = self._cache.current()
        digest = hashlib.sha256(messages.encode({"asked": asked.content, "revision": revision})).digest()
        found = self._found.pop(digest, None) or self._search(asked, stored)
        if request.has("thresholds"):
            deviations, weights = found.sums(request.array("thresholds", found.size))
            return {"deviations": deviations, "weights": weights}
        self._found = dict([*self._found.items(), (digest, found)][-_REMEMBERED:])
        counts, weights = found.best()
        return {"counts": counts, "weights": weights}

    def _search(self, asked: Fields, stored: Ratings) -> Neighbours:
        scheme, items = asked.id("scheme"), asked.ids("items", 2 * MAX_ITEMS)
        traits: list[Any] = asked.get("traits", list)
        rows = asked.indices("rows", None, below=len(traits))
        target_rows = asked.indices("target_rows", None, below=len(traits))
        if len(traits) > USERS_PER_REQUEST or len(target_rows) > TARGETS_PER_REQUEST:
            raise InvalidError(
                f"a request may have {USERS_PER_REQUEST} users and {TARGETS_PER_REQUEST} targets"
            )
        columns = asked.indices("columns", len(rows), below=len(items))
        values = asked.array("values", len(rows), low=self._store.scale[0], high=self._store.scale[1])
        targets = asked.indices("target_columns", len(target_rows), below=len(items))

        similarities, overlaps = neighbours.pearson(
            stored, Ratings([""] * len(traits), items, rows, columns, values)
        )
        if scheme == "shrunk":
            similarities *= overlaps / (overlaps + SHRINKAGE)
        elif scheme in TRAITS:
            known = self._store.trait(scheme)
            theirs = np.array([known.get(user) for user in stored.users], object)
            for row, trait in enumerate(traits):
                if isinstance(trait, str):  # An active user whose trait is unknown is compared with all.
                    similarities[row, theirs != trait] = 0
        return Neighbours.find(
            stored,
            stored.user_sums / stored.user_counts,
            neighbours.as_weights(similarities),
            target_rows,
            positions(items, stored.items)[targets],
            self._store.setting("floor"),
        )
