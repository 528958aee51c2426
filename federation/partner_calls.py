"""The requests to partners for one prediction. They share a deadline, and record who dropped out."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from federation.channel import Channel
from federation.messages import Body, Fields
from federation.ratings import Array, Estimates, Question
from federation.roster import Member, Roster, absent

_T = TypeVar("_T")
USERS_PER_REQUEST, TARGETS_PER_REQUEST = 128, 100_000


class PartnerCalls:
    def __init__(self, channel: Channel, roster: Roster, deadline_s: float) -> None:
        self._channel, self._deadline = channel, time.monotonic() + deadline_s
        self.present: dict[str, Member]
        self.present, self.missing = roster.call(deadline_s / 3)

    @property
    def remaining_s(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def ask(self, role: str, body: Body, read: Callable[[Fields], _T]) -> dict[str, _T]:
        """Waits half of the time left at most. Whoever fails to answer is not waited for again."""
        if not self.present:
            return {}
        replies = self._channel.ask(role, body, read, self.remaining_s / 2, among=self.present)
        self.missing |= absent(self.present, replies)
        self.present = {name: self.present[name] for name in replies.answers}
        return replies.answers


def in_batches(question: Question, predict: Callable[[Question], Estimates]) -> Estimates:
    """Put a large question as several that each fit in a message."""
    ratings, basis = np.zeros(len(question.items)), np.empty(len(question.items), object)
    for targets, batch in _batches(question):
        estimates = predict(batch)
        ratings[targets], basis[targets] = estimates.ratings, estimates.basis
    return Estimates(ratings, basis)


def _batches(question: Question) -> Iterator[tuple[Array, Question]]:
    for first in range(0, len(question.profiles.users), USERS_PER_REQUEST):
        profiles = question.profiles.between(first, first + USERS_PER_REQUEST)
        theirs = np.flatnonzero((first <= question.rows) & (question.rows < first + USERS_PER_REQUEST))
        for start in range(0, len(theirs), TARGETS_PER_REQUEST):
            targets = theirs[start : start + TARGETS_PER_REQUEST]
            items = [question.items[target] for target in targets]
            yield targets, Question(profiles, question.rows[targets] - first, items)
