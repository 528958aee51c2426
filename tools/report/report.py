"""A report: all that is worked out from its backups, for the page and the tables to show."""

from collections import Counter

from reader.storage.backup import carry_forward
from tools.report.changes import Changes
from tools.report.counts import credible_record, lifetime_counts, period_counts
from tools.report.first_lists import first_lists
from tools.report.months import span
from tools.report.sources import Sources
from tools.report.trend import find_trend
from tools.report.upkeep import Upkeep
from tools.report.usage import Usage
from tools.tables.item_cells import check_url


class Report:
    def __init__(self, sources: Sources, title: str | None = None) -> None:
        latest, earlier, month = sources.latest, sources.earlier, sources.month
        if earlier:
            # Two loose files need not know of each other, and a replaced tag's item must keep its visits.
            latest = carry_forward(latest, earlier.known)
        self.title, self.month = title or sources.name, month
        self.backup, self.earlier, self.catalogue = latest, earlier, latest.venue.catalogue
        self.lifetime = Usage(lifetime_counts(latest), latest)
        self.period = Usage(period_counts(earlier, latest), latest, earlier) if earlier or month else None
        self.usage = self.period or self.lifetime
        """What the headline and the rankings are about."""
        self.upkeep = Upkeep(latest, sources.last_round)
        self.lists = first_lists(latest)
        self.recommended_by = Counter(found.item for each in self.lists.values() for found in each)
        """How many tags recommend each item id."""
        self.changes = Changes(self.usage, earlier, self.lists) if earlier else None
        months = [each for each in sources.months if not month or each.id <= month.id]
        self.trend = find_trend(months, self.period if month else None)

    @property
    def period_name(self) -> str:
        if self.month:
            return self.month.name
        return span(self.earlier.made if self.earlier else None, self.backup.made)

    @property
    def retired_taps(self) -> int:
        """What lifetime totals leave out."""
        records = (credible_record(self.backup, number) for number in self.catalogue.retired)
        return sum(record.lifetime_visits for record in records if record)

    def link(self, number: int) -> str | None:
        """A backup may come from anywhere, so its catalogue's links are checked again."""
        link = self.backup.venue.link(number)
        try:
            check_url(link or "")
        except ValueError:
            return None
        return link
