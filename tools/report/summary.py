"""The report in a few plain sentences."""

from datetime import UTC, datetime

from tools.options import counted
from tools.report.changes import Changes, Event
from tools.report.findings import Condition, Findings
from tools.report.flows import Flow


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def day(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%B %Y}"


def walks(flow: Flow) -> str:
    """An estimate keeps two significant digits."""
    return f"{flow.walks:,}" if flow.exact else f"about {round(flow.walks, 2 - len(str(flow.walks))):,}"


def summarise(findings: Findings, changes: Changes | None) -> list[str]:
    if not findings.visits:
        sentences = ["No tag could be read, so there are no visits to report."]
    elif not findings.total:
        sentences = ["No visit has been counted yet. The figures will fill in as visitors tap the tags."]
    else:
        sentences = [_total(findings), _extremes(findings), _busiest_path(findings)]
    sentences += [_since(changes) if changes else "", _upkeep(findings)]
    return [sentence for sentence in sentences if sentence]


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _total(findings: Findings) -> str:
    read, clusters = len(findings.visits), findings.clusters
    tags = counted(read, "tag") + (" that could be read" if read < len(findings.rows) else "")
    sentence = f"The {tags} {'has' if read == 1 else 'have'} counted {counted(findings.total, 'visit')}."
    if len(clusters) > 1 and clusters[0].name and clusters[0].visits > clusters[1].visits:
        sentence += (
            f" The busiest group is {clusters[0].name}, with {percent(clusters[0].visits / findings.total)}."
        )
    return sentence


def _extremes(findings: Findings) -> str:
    most, least = max(findings.visits.values()), min(findings.visits.values())
    if most == least:
        return f"Each has had {counted(most, 'visit')}."
    top, top_count = _with_visits(findings, most)
    bottom, bottom_count = _with_visits(findings, least)
    first = f"{top} {'is' if top_count == 1 else 'are'} the most visited, with {counted(most, 'visit')}"
    first += "." if top_count == 1 else " each."
    if not least:
        return f"{first} {bottom} {'has' if bottom_count == 1 else 'have'} had none."
    if bottom_count == 1:
        return f"{first} {bottom} is the least visited, with {least:,}."
    return f"{first} {bottom} are the least visited, with {least:,} each."


def _with_visits(findings: Findings, visits: int) -> tuple[str, int]:
    names = [row.item.name for row in findings.ranked if row.visits == visits]
    return _joined(names) if len(names) <= 3 else counted(len(names), "item"), len(names)


def _busiest_path(findings: Findings) -> str:
    if not findings.flows:
        return ""
    flow, rows = findings.flows[0], findings.rows
    times = "once" if flow.walks == 1 else f"{walks(flow)} times"
    return (
        f"The busiest path leads from {rows[flow.start].item.name} to {rows[flow.end].item.name}. "
        f"It was taken {times}{'' if flow.exact else ' (an estimate)'}."
    )


def _since(changes: Changes) -> str:
    gained = f"{'' if changes.is_complete else 'at least '}{counted(changes.gained, 'more visit')}"
    sentence = (
        f"Since {day(changes.since)} the tags have counted {gained if changes.gained else 'no new visits'}."
    )
    if not changes.gained and not changes.is_complete:
        sentence = f"Since {day(changes.since)} there are no new visits on the tags that can be compared."
    shifts = changes.shifts
    if shifts and shifts[0].since > shifts[0].before:
        item, before, since = shifts[0]
        sentence += f" {item.name} rose most, from {percent(before)} of visits to {percent(since)}."
    kinds = (
        (Event.ADDED, "item", "added"),
        (Event.RETIRED, "item", "retired"),
        (Event.REPLACED, "tag", "replaced"),
    )
    parts = [
        f"{counted(count, noun)} {'was' if count == 1 else 'were'} {verb}"
        for event, noun, verb in kinds
        if (count := len(changes.with_event(event)))
    ]
    return f"{sentence} {_joined(parts)}." if parts else sentence


def _upkeep(findings: Findings) -> str:
    counts = {
        kind: count for kind, count in findings.conditions.items() if count and kind is not Condition.SOUND
    }
    if not counts:
        return "No tag is missing, damaged or worn."
    total = sum(counts.values())
    parts = [f"{count:,} {kind}" for kind, count in counts.items()]
    return f"{counted(total, 'tag')} {'needs' if total == 1 else 'need'} attention: {_joined(parts)}."
