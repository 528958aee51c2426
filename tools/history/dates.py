"""Dates come from the staff's computer, whose clock may be wrong. Facts keep their order regardless."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta

from tagformat.errors import TagtrailError
from tagformat.messages import Remedy, Step
from tools.history.facts import DAY
from tools.history.store import FactStore, Span, now

_LONGEST_SILENCE_DAYS = 200
"""A venue that closes for the winter stays under this, and a clock in the wrong year does not."""
_EPOCH = datetime.fromtimestamp(0, UTC)


class DateError(TagtrailError):
    """Today's date, by this computer, does not fit the history. Nothing was recorded."""


def as_datetime(at: int) -> datetime:
    return _EPOCH + timedelta(microseconds=at)


def as_date(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def local_day(at: int) -> date:
    return as_datetime(at).astimezone().date()


def midnight(day: date) -> int:
    """The one that begins this day, in the computer's time zone."""
    return as_date(datetime.combine(day, time()).astimezone())


def in_words(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def check_today(store: FactStore, *, confirmed: bool) -> None:
    """Before anything is recorded. If staff confirm today's date, facts from after it are dated today."""
    today, last = now(), store.last_date
    if not last or -DAY <= today - last <= _LONGEST_SILENCE_DAYS * DAY:
        return
    if not confirmed:
        found = (
            f"This computer says that today is {in_words(local_day(today))}, and the venue's history ends on "
            f"{in_words(local_day(last))}. If the computer's date is wrong, put it right first."
        )
        purpose = "go on" if today > last else "go on, and date the later entries today"
        raise DateError(found, Remedy(Step.CONFIRM_DATE, purpose))
    if today < last:
        runs = store.runs()
        later = {run: span for run, span in runs.items() if span.last > today}
        earliest = max(
            [today - DAY // 24, *(span.last + 1 for run, span in runs.items() if run not in later)]
        )
        store.redate(_moved(later, Span(min(earliest, today - 1), today - 1)))


def recorded_days(store: FactStore) -> list[date]:
    return sorted({local_day(span.first) for span in store.runs().values()})


def redate(store: FactStore, wrong: date, right: date) -> None:
    """Move what was recorded on one day to another. It can't pass what was recorded before or after it."""
    runs = store.runs()
    chosen = {run: span for run, span in runs.items() if local_day(span.first) == wrong}
    if not chosen:
        days = ", ".join(map(str, recorded_days(store)[-12:])) or "none"
        raise TagtrailError(
            f"Nothing was recorded on {in_words(wrong)}. The latest days with entries: {days}."
        )
    if right.year < _EPOCH.year + 1:
        raise TagtrailError(f"No venue had tags in {right.year}.")
    if right > local_day(now()):
        raise TagtrailError(f"{in_words(right)} has not come yet, by this computer's clock.")
    first, last = min(span.first for span in chosen.values()), max(span.last for span in chosen.values())
    others = [span for run, span in runs.items() if run not in chosen]
    after = max((span.last for span in others if span.first < first), default=0)
    before = min((span.first for span in others if span.first > first), default=now())
    start, end = max(midnight(right), after + 1), min(midnight(right + timedelta(1)), before) - 1
    if start > end:
        passed = local_day(after if after >= midnight(right) else before)
        raise TagtrailError(
            f"The entries of {in_words(wrong)} can't be from {in_words(right)}, since they would then pass "
            f"those of {in_words(passed)}. Correct that day first."
        )
    shift = midnight(right) - midnight(wrong)
    keeps_hours = start <= first + shift and last + shift <= end
    store.redate(_moved(chosen, Span(first + shift, last + shift) if keeps_hours else Span(start, end)))


def _moved(runs: Mapping[int, Span], to: Span) -> dict[int, Span]:
    """These runs, in their order, stretched or squeezed to fill a span."""
    first, last = min(span.first for span in runs.values()), max(span.last for span in runs.values())

    def moved(at: int) -> int:
        return to.first + (at - first) * (to.last - to.first) // max(1, last - first)

    return {run: Span(moved(span.first), moved(span.last)) for run, span in runs.items()}
