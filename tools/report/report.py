"""A report: all that is worked out from a history, for the page and the tables to show."""

from collections import Counter

from tools.history.conditions import TagState, advice_for
from tools.report.changes import Changes
from tools.report.first_lists import first_lists
from tools.report.moments import lifetime_counts, period_counts
from tools.report.months import list_months, span
from tools.report.sources import Sources
from tools.report.trend import find_trend
from tools.report.upkeep import Upkeep
from tools.report.usage import Usage
from tools.staff.buttons import BUTTONS
from tools.tables.item_cells import check_url


class Report:
    def __init__(self, sources: Sources, title: str | None = None) -> None:
        start, end, month = sources.start, sources.end, sources.month
        self.title, self.month, self.is_rehearsal = title or sources.name, month, sources.is_rehearsal
        self.start, self.end, self.catalogue = start, end, end.venue.catalogue
        self.lifetime = Usage(lifetime_counts(end), end)
        self.period = Usage(period_counts(start, end), end, start) if start or month else None
        self.usage = self.period or self.lifetime
        """What the headline and the rankings are about."""
        self.upkeep = Upkeep(end)
        self.lists = first_lists(end, sources.evidence)
        self.recommended_by = Counter(found.item for each in self.lists.values() for found in each)
        """How many tags recommend each item id."""
        self.changes = Changes(self.usage, start, self.lists, sources.evidence) if start else None
        months = [each for each in list_months(end.history) if not month or each.id <= month.id]
        self.trend = find_trend(end.history, months, self.period if month else None)

    @property
    def period_name(self) -> str:
        return self.month.name if self.month else span(self.start.at if self.start else None, self.end.at)

    @property
    def retired_taps(self) -> int:
        """What lifetime totals leave out."""
        return sum(
            level.visits for number in self.catalogue.retired if (level := self.end.levels.get(number))
        )

    def advice(self, tag: TagState) -> str:
        return advice_for(tag.life).worded(BUTTONS) if tag.condition.is_fault else ""

    def link(self, number: int) -> str | None:
        """A backup may come from anywhere, so its catalogue's links are checked again."""
        link = self.end.venue.link(number)
        try:
            check_url(link or "")
        except ValueError:
            return None
        return link
