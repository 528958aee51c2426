"""The report in a few plain sentences."""

from tagformat.messages import Message, Remedy, Step, Wording
from tagformat.text import counted
from tools.history.conditions import Condition
from tools.report import wording
from tools.report.changes import Changes, Event
from tools.report.months import day
from tools.report.report import Report
from tools.report.usage import Usage, add_up
from tools.report.wording import joined, percent
from tools.staff.buttons import BUTTONS

_MOST_NAMED = 3
_EVENTS = (
    (Event.ADDED, "item", "added"),
    (Event.RETURNED, "item", "brought back"),
    (Event.RETIRED, "item", "retired"),
    (Event.RENAMED, "item", "renamed"),
    (Event.MOVED, "item", "moved"),
    (Event.REPLACED, "tag", "replaced"),
)


def summarise(report: Report, remedies: Wording = BUTTONS) -> list[str]:
    usage = report.usage
    if usage.total.popularity:
        sentences = [_total(report), _against_month_before(report), _extremes(usage), _busiest_path(usage)]
    elif not usage.counts:
        sentences = ["No tag's count is known, so there are no taps to report."]
    elif report.start:
        known = " on the tags that can be compared" if usage.total.is_partial else ""
        sentences = [f"{_when(report)} there are no new taps{known}."]
    else:
        sentences = ["No tap has been counted yet. The figures will fill in as visitors tap the tags."]
    sentences += [
        _lost_taps(usage),
        _unclear_touches(usage),
        _changes(report.changes) if report.changes else "",
        state_of_tags(report, remedies),
    ]
    return [sentence for sentence in sentences if sentence]


def _when(report: Report) -> str:
    if report.month and report.month.is_whole:
        return f"In {report.month.name}"
    return f"Since {day(report.start.at)}" if report.start else f"By {day(report.end.at)}"


def _lost_taps(usage: Usage) -> str:
    if not (lost := usage.with_lost_taps):
        return ""
    whose = "whose tag was" if len(lost) == 1 else "whose tags were"
    return f"Taps may be missing at {_named(usage, lost)}, {whose} replaced, damaged or rolled back."


def _named(usage: Usage, numbers: list[int]) -> str:
    if len(numbers) > _MOST_NAMED:
        return counted(len(numbers), "item")
    return joined([usage.catalogue.items[number].name for number in numbers])


def _unclear_touches(usage: Usage) -> str:
    if usage.total.phones or not usage.total.phones_most:
        return ""
    times = counted(usage.total.phones_most, "more time")
    return f"The tags were touched {times}, which may all have been lent devices' failed taps."


def _total(report: Report) -> str:
    usage = report.usage
    total, visitors, parts = usage.total, usage.visitors, []
    if total.taps:
        parts.append(f"{wording.people(visitors)} made {wording.taps(total)}")
    if total.phones:
        times = f"{wording.phone_figure(total)} {'time' if total.phones_most == 1 else 'times'}"
        parts.append(f"visitors' own phones touched the tags about {times}")
    sentence = f"{_when(report)}, {', and '.join(parts)}."
    if usage.unknown:
        sentence += f" That leaves out {counted(usage.unknown, 'item')} with no count to go by."
    if not report.period and report.retired_taps:
        sentence += f" Retired items had another {counted(report.retired_taps, 'tap')}."
    clusters = usage.clusters
    if len(clusters) > 1 and clusters[0].name and clusters[0].use.popularity > clusters[1].use.popularity:
        share = percent(clusters[0].use.popularity / total.popularity)
        sentence += f" The busiest room is {clusters[0].name}, with {share}."
    return sentence


def _against_month_before(report: Report) -> str:
    if not report.month or len(report.trend) < 2:
        return ""
    before, now = report.trend[-2:]
    # A lower bound compares with nothing, so this goes by the items that are known in both months.
    both = before.whole_counts.keys() & now.whole_counts.keys()
    was, is_now = (add_up([each.whole_counts[number] for number in both]) for each in (before, now))
    is_comparable = 2 * len(both) > len(report.usage.counts) and bool(was.phones) == bool(is_now.phones)
    if not (is_comparable and was.popularity and before.days and now.days):
        return ""
    change = round(is_now.popularity / now.days / (was.popularity / before.days) - 1, 2)
    compared = f"{abs(change):.0%} {'more' if change > 0 else 'less'} than" if change else "as much as"
    return f"Day for day, the tags were used {compared} in the period before ({before.month.name})."


def _extremes(usage: Usage) -> str:
    counts, quiet = usage.counts, usage.quietest_first
    most = counts[usage.ranked[0]]
    if counts[usage.ranked[-1]].popularity == most.popularity:
        return ""
    sentences = [_tied(usage, usage.ranked, "most")]
    if quiet and counts[quiet[0]].popularity < most.popularity:
        sentences.append(_tied(usage, quiet, "least"))
    return " ".join(filter(None, sentences))


def _tied(usage: Usage, order: list[int], extreme: str) -> str:
    """A sentence on the first of some items, and on those that are level with it, unless they are many."""
    count = usage.counts[order[0]]
    tied = [number for number in order if usage.counts[number].popularity == count.popularity]
    who = _named(usage, tied)
    if not count.popularity:
        return f"No tap was counted at {who}."
    if len(tied) > _MOST_NAMED:
        return ""
    if len(tied) == 1:
        return f"{who} is the {extreme} visited, with {wording.use(count)}."
    alike = all(usage.counts[number].taps == count.taps for number in tied)
    return f"{who} are the {extreme} visited" + (f", with {wording.use(count)} each." if alike else ".")


def _busiest_path(usage: Usage) -> str:
    if not usage.flows:
        return ""
    flow, items = usage.flows[0], usage.catalogue.items
    return (
        f"The busiest path: after {items[flow.start].name}, the next new stop of {wording.walks(flow)} "
        f"visitor{'s' * (flow.walks != 1)} was {items[flow.end].name}."
    )


def _changes(changes: Changes) -> str:
    sentences = []
    if changes.shifts and changes.shifts[0].since > changes.shifts[0].before:
        item, before, since = changes.shifts[0]
        sentences.append(f"{item.name} rose most, from {percent(before)} of taps to {percent(since)}.")
    parts = [
        f"{counted(count, noun)} {'was' if count == 1 else 'were'} {verb}"
        for event, noun, verb in _EVENTS
        if (count := len(changes.with_event(event)))
    ]
    return " ".join([*sentences, f"{joined(parts)}."] if parts else sentences)


def state_of_tags(report: Report, remedies: Wording = BUTTONS) -> str:
    """It calls the tags sound only after a round that tested them all."""
    upkeep, sentences = report.upkeep, list[str]()
    total, last_round = len(upkeep.faulty), upkeep.round
    if total:
        parts = joined([f"{count:,} {kind}" for kind, count in upkeep.conditions.items() if kind.is_fault])
        sentences.append(f"{counted(total, 'tag')} {'needs' if total == 1 else 'need'} attention: {parts}.")
    if last_round and last_round.left:
        left = counted(len(last_round.left), "tag")
        unfinished = f"The round of {day(last_round.begun)} is unfinished, with {left} left."
        sentences.append(Message(unfinished, Remedy(Step.GO_ON, "go on")).worded(remedies))
    elif upkeep.are_all_tested:
        return sentences[0] if total else "Staff have read and tested every tag, and found nothing wrong."
    elif Condition.UNCHECKED in upkeep.conditions:
        sentences.append(
            "Readers can't tell whether a tag is missing, damaged or locked: that takes a round."
        )
    elif upkeep.tags:
        read = "The tags were read" if total else "Every tag could be read"
        sentences.append(f"{read}, but only a round tests whether they can be written.")
    if last_round and last_round.ended:
        sentences.append(f"The last round was on {day(last_round.ended)}.")
    return " ".join(sentences)
