"""The report as plain tables, which are both its CSV files and its JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tools.report.changes import Changes
from tools.report.findings import Findings


class Table(NamedTuple):
    header: list[str]
    rows: Sequence[Sequence[object]]

    def as_json(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def make_tables(findings: Findings, changes: Changes | None) -> dict[str, Table]:
    tables = {
        "items": _items(findings),
        "flows": _flows(findings),
        "recommendations": _recommendations(findings),
        "tags": _tags(findings),
    }
    return tables | {"changes": _changes(changes)} if changes else tables


def _items(findings: Findings) -> Table:
    unread = [row for row in findings.rows.values() if row.visits is None]
    rows = [
        (
            row.item.id,
            row.item.name,
            row.item.cluster,
            row.visits,
            findings.recommended_by[row.item.id],
            row.link,
        )
        for row in findings.ranked + unread
    ]
    return Table(["item", "name", "cluster", "visits", "recommended_by", "link"], rows)


def _flows(findings: Findings) -> Table:
    items, rows = findings.catalogue.items, []
    for flow in findings.flows:
        start, end = items[flow.start], items[flow.end]
        rows.append((start.id, start.name, end.id, end.name, flow.walks, round(flow.share, 4), flow.exact))
    return Table(["from", "from_name", "to", "to_name", "walks", "share", "exact"], rows)


def _recommendations(findings: Findings) -> Table:
    rows = [
        (row.item.id, row.item.name, rank, found.item, found.name, found.score, found.reason)
        for row in findings.rows.values()
        for rank, found in enumerate(row.recommendations, 1)
    ]
    return Table(["item", "name", "rank", "recommends", "recommends_name", "score", "reason"], rows)


def _tags(findings: Findings) -> Table:
    rows = []
    for row in findings.rows.values():
        record = row.record
        tag = (record.uid, record.chip.name, record.state.value) if record else (None, None, None)
        wear = round(record.wear, 5) if record and record.counts else None
        rows.append((row.item.id, row.item.name, row.condition.value, *tag, wear, row.advice))
    return Table(["item", "name", "condition", "uid", "chip", "state", "estimated_wear", "advice"], rows)


def _changes(changes: Changes) -> Table:
    rows = [
        (
            item.id,
            item.name,
            before,
            now,
            gained,
            ", ".join(events),
            *(first and first.id for first in firsts),
        )
        for item, before, now, gained, events, *firsts in changes.rows
    ]
    header = ["item", "name", "visits_before", "visits_now", "gained", "events", "first_before", "first_now"]
    return Table(header, rows)
