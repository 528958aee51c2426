"""The state of the tags, for the report."""

from collections import Counter

from tools.history.conditions import Condition, state_of
from tools.history.life import Life
from tools.history.periods import level_at
from tools.report.moments import Moment


class Upkeep:
    """As the tags are by the latest news, also in the report of an earlier month."""

    def __init__(self, moment: Moment) -> None:
        history = moment.history
        self.round = history.round
        self.tags = {n: state_of(n, history.life(n)) for n in history.tagged if moment.is_active(n)}
        for number in self.round.left if self.round else ():
            if (tag := self.tags.get(number)) and not tag.condition.is_fault:
                self.tags[number] = tag._replace(conditions=[Condition.UNCHECKED])
        found, order = Counter(tag.condition for tag in self.tags.values()), list(Condition)
        self.conditions = {condition: found[condition] for condition in order if found[condition]}
        """How many tags have each as their most urgent one."""
        faulty = (tag for tag in self.tags.values() if tag.condition.is_fault)
        self.faulty = sorted(faulty, key=lambda tag: order.index(tag.condition))

    @property
    def are_all_tested(self) -> bool:
        """Whether staff have tested each tag, and nothing has been heard of any since."""
        lives = (tag.life for tag in self.tags.values())
        return bool(self.tags) and all(_is_as_checked(life) for life in lives)

    @property
    def most_worn(self) -> tuple[float, int] | None:
        """The share of its life that the most used tag has spent, and its item."""
        return max(((tag.life.wear or 0, number) for number, tag in self.tags.items()), default=None)


def _is_as_checked(life: Life) -> bool:
    checked = level_at(life, life.findings.checked_at)
    return bool(life.findings.checked_at) and (checked.visits if checked else 0) == life.visits
