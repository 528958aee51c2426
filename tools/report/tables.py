"""The report as plain tables, which are both its CSV files and its JSON.

Scripts rely on the columns, so a new one goes last. Those that begin with `period_` are about the report's
period, and are empty if it has none.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tools.history.dates import as_datetime
from tools.history.periods import Count
from tools.report.changes import Changes
from tools.report.flows import is_first_stop_only
from tools.report.report import Report
from tools.report.trend import MonthsUse
from tools.report.usage import Usage
from tools.report.visitors import Visitors


class ReportTable(NamedTuple):
    header: list[str]
    rows: Sequence[Sequence[object]]

    def as_json(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def make_tables(report: Report) -> dict[str, ReportTable]:
    tables = {
        "items": _items(report),
        "flows": _flows(report),
        "recommendations": _recommendations(report),
        "tags": _tags(report),
    }
    if report.changes:
        tables["changes"] = _changes(report.changes)
    if report.trend:
        tables["trend"] = _trend(report.trend)
    return tables


def totals(use: Count, visitors: Visitors) -> dict[str, int | None]:
    return {
        "visits": use.taps,
        "phones": use.phones,
        "visitors": visitors.estimate,
        "visitors_least": visitors.least,
        "visitors_most": visitors.most,
        "phones_most": use.phones_most,
    }


def in_seconds(at: int) -> str:
    return as_datetime(at).isoformat(timespec="seconds")


def _figures(usage: Usage | None, number: int) -> tuple[int | None, int | None, int | None]:
    count = usage.counts.get(number) if usage else None
    return count[:3] if count else (None, None, None)


def _items(report: Report) -> ReportTable:
    rows = []
    for number in dict.fromkeys([*report.usage.ranked, *report.end.active]):
        item, count = report.catalogue.items[number], report.usage.counts.get(number)
        visits, *phones = _figures(report.lifetime, number)
        least, most = phones if report.end.history.life(number).counts_touches else (None, None)
        period_visits, period_least, period_most = _figures(report.period, number)
        rows.append((
            item.id, item.name, item.cluster, visits, report.recommended_by[item.id], report.link(number),
            least, bool(count and count.is_estimate), period_visits, period_least,
            number in report.catalogue.retired, most, period_most,
        ))  # fmt: skip
    header = (
        "item name cluster visits recommended_by link phones estimate period_visits period_phones retired"
    )
    return ReportTable([*header.split(), "phones_most", "period_phones_most"], rows)


def _flows(report: Report) -> ReportTable:
    items, rows = report.catalogue.items, []
    lifetime = {flow[:2]: flow for flow in report.lifetime.flows}
    period = {flow[:2]: flow.walks for flow in report.period.flows} if report.period else {}
    starts = {flow.start for flow in lifetime.values() if not flow.is_estimate}
    starts -= {flow.end for flow in lifetime.values()}
    without_returns = {number for number in starts if is_first_stop_only(report.end.counts(number))}
    for start, end in lifetime | period:
        figures: tuple[object, ...] = (None,) * 4
        if flow := lifetime.get((start, end)):
            is_exact = not flow.is_estimate and start in without_returns
            figures = flow.walks, round(flow.share, 4), is_exact, flow.is_estimate
        ends = items[start].id, items[start].name, items[end].id, items[end].name
        rows.append((*ends, *figures, period.get((start, end))))
    return ReportTable(
        ["from", "from_name", "to", "to_name", "walks", "share", "exact", "estimate", "period_walks"], rows
    )


def _recommendations(report: Report) -> ReportTable:
    items = report.catalogue.items
    rows = [
        (items[number].id, items[number].name, rank, found.item, found.name, found.score, found.reason)
        for number, each in report.lists.items()
        for rank, found in enumerate(each, 1)
    ]
    return ReportTable(["item", "name", "rank", "recommends", "recommends_name", "score", "reason"], rows)


def _tags(report: Report) -> ReportTable:
    rows = []
    for number, tag in report.upkeep.tags.items():
        item, wear = report.catalogue.items[number], tag.life.wear
        facts = (*tag.tag, tag.state.value) if tag.tag else (None, None, None)
        wear = None if wear is None or tag.life.findings.unread else round(wear, 5)
        rows.append((item.id, item.name, tag.condition.value, *facts, wear, report.advice(tag)))
    return ReportTable(
        ["item", "name", "condition", "uid", "chip", "state", "estimated_wear", "advice"], rows
    )


def _changes(changes: Changes) -> ReportTable:
    rows = [
        (
            row.item.id, row.item.name, row.before, row.now, row.gained.taps if row.gained else None,
            ", ".join(row.events), *(first and first.item for first in (row.first_before, row.first_now)),
            *((row.was.id, row.was.name, row.was.cluster, row.was.floor) if row.was else (None,) * 4),
        )
        for row in changes.rows
    ]  # fmt: skip
    header = "item name visits_before visits_now gained events first_before first_now"
    return ReportTable(f"{header} item_before name_before cluster_before floor_before".split(), rows)


def _trend(trend: list[MonthsUse]) -> ReportTable:
    rows = [
        {
            "month": month.id,
            "from": month.start and in_seconds(month.start),
            "to": in_seconds(month.known_until),
            "days": days and round(days, 2),
            **totals(use, visitors),
        }
        for month, use, visitors, days, _ in trend
    ]
    return ReportTable(list(rows[0]), [list(row.values()) for row in rows])
