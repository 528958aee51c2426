"""What staff have found wrong with an item's tag, for as long as it still holds."""

from tagformat.errors import State
from tools.history.facts import Finding, Problem, Reading

_ENDED_BY_A_VISIT = frozenset({Problem.LOCKED, Problem.FAILING, Problem.SILENT})
_ENDED_BY_A_READING = frozenset({Problem.UNPROVEN, Problem.MISSING})
_INFLATED = frozenset({Problem.INFLATED})


class Findings:
    def __init__(self) -> None:
        self.problems = frozenset[Problem]()
        self.unread: Finding | None = None
        """Set while the tag is damaged, missing, or can't be trusted."""
        self.checked_at = 0
        """When staff last checked or wrote the tag, or gave it up as missing."""

    @property
    def is_damaged(self) -> bool:
        return self.unread is not None and self.unread.state is not State.OURS

    @property
    def is_inflated(self) -> bool:
        return Problem.INFLATED in self.problems

    def read(self, at: int, reading: Reading, previous: Reading | None) -> None:
        self.unread = None
        if reading.occasion:
            self.checked_at = at
        if not (self.problems or reading.problems):
            return
        is_same_tag = previous is not None and previous.uid == reading.uid
        # A check or a write says anew what is wrong. Impossible visits last until they are rolled back.
        kept = (
            self.problems - _ENDED_BY_A_READING
            if is_same_tag and not reading.occasion
            else self.problems & _INFLATED
        )
        if not previous or not is_same_tag or reading.visits < previous.visits:
            kept -= _INFLATED
        elif reading.visits > previous.visits:
            kept -= _ENDED_BY_A_VISIT
        self.problems = kept.union(reading.problems)

    def note_visit(self) -> None:
        """A device has seen the tag count again."""
        self.problems -= _ENDED_BY_A_VISIT

    def add(self, at: int, finding: Finding) -> None:
        self.checked_at = at
        if finding.state is not State.OURS or _ENDED_BY_A_READING.intersection(finding.problems):
            self.unread, self.problems = finding, self.problems & _INFLATED
        self.problems = self.problems.union(finding.problems)
