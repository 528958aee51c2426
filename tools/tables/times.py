"""Times: numbers, dates, times of day, or a date column with a time column.

Logs have few distinct days, so a stamp is split into its day and its clock, and each day is read once.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import cache

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from tagformat.messages import Message, Remedy, Step
from tools.tables.columns import Times
from tools.tables.numbers import is_number, read_numbers
from tools.tables.options import DateOrder
from tools.tables.table import Table

DAY_S = 86_400
_EPOCH = date(1970, 1, 1)
_SERIAL_OF_EPOCH = 25_569
_UNIX_TIMES_FROM = 1e8
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\b\.?)?"
    r"\s*(?P<zone>(?:utc|gmt)?\s*[-+]\d\d?(?::?\d\d)?(?![\w/.-])|(?:z|utc|[a-z]{1,3}t)\b(?<!oct)(?<!sat)(?<!sept))?",
    re.IGNORECASE,
)
_ZONE_OFFSETS_S = {zone: 3_600 * hours for zone, hours in {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}.items()}  # fmt: skip
_NUMERIC_DAY = re.compile(r"(\d{1,4})\s?[-/.年]\s?(\d\d?)\s?[-/.月]\s?(\d{1,4})[.日]?")
_ROUNDED_TIME = re.compile(r"\d[.,]\d{1,5}E\+(09|1\d)")
_COMPACT_ISO = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)")
_ORDERS: dict[DateOrder, str] = {"day-first": "%d %m %Y", "month-first": "%m %d %Y", "year-first": "%Y %m %d"}
_UNREADABLE = "is not a date, a time of day or a number. Write it like 2025-03-31 14:05:00."


def looks_like_time(text: str, *, or_day: bool) -> bool:
    is_day = or_day and _NUMERIC_DAY.fullmatch(text)
    return bool(is_day or _CLOCK.search(text) or re.fullmatch(r"1\d{9}(\d{3})?", text))


def read_times(table: Table, outcome: Callable[[Times], NDArray[np.generic]] = np.asarray) -> Times | None:
    """The time of each row: numbers as they stand, and dates as Unix seconds. None without a time column.

    Dates such as 01/02/2025 are an error only if their readings differ in `outcome`.
    """
    roles = [role for role in ("time", "date") if role in table.positions]
    if not roles:
        return None
    numbers = _as_numbers(table, roles[0])
    if numbers is not None:
        if roles == ["date"]:
            return _numbered_days(numbers)
        if roles == ["time"] or numbers.max() >= _UNIX_TIMES_FROM:
            return numbers
        raise table.header.error(
            Message(
                "the time column holds no times of day, so it cannot be added to the date column.",
                Remedy(Step.CHOOSE_NO_COLUMN, "use the time alone", "date"),
                Remedy(Step.CHOOSE_NO_COLUMN, "use the date alone", "time"),
            ),
            int(table.row_numbers[0]),
        )
    day_role = roles[0]
    days, seconds = _split(table, day_role)
    if not any(days):
        if len(roles) == 1:
            return seconds
        day_role = "date"
        if (numbers := _as_numbers(table, day_role)) is not None:
            # Whatever the numbers count, a day must outweigh any time of day.
            starts = _numbered_days(numbers)
            whole_days = starts // DAY_S if np.abs(starts).max() >= _UNIX_TIMES_FROM else starts
            return whole_days * DAY_S + seconds
        days, _ = _split(table, day_role)
    first, *others = (starts + seconds for starts in _day_starts(table, day_role, days))
    for other in others:
        if (first != other).any() and not np.array_equal(outcome(first), outcome(other)):
            column = table.columns[day_role]
            raise table.error(
                day_role,
                column.texts[column.codes[np.argmax(first != other)]],
                Message(
                    "can be read in more than one way, and no other date settles it.",
                    Remedy(Step.CHOOSE_DATES, "say which"),
                ),
            )
    return first


def in_seconds(table: Table, times: Times | None) -> Times:
    """What `read_times` gave, for measuring pauses. Plain numbers are seconds, unless their size says not."""
    if times is None:
        choose = Remedy(Step.CHOOSE_COLUMN, "choose their column", "time")
        raise table.header.error(Message("splitting visits at pauses needs times.", choose))
    if times.min() >= 1e15:  # Microseconds or nanoseconds since 1970.
        return times / (1e9 if times.min() >= 1e17 else 1e6)
    if times.min() >= 1900e10:  # 20250331140500
        days, clock = np.divmod(times, 1e6)
        return np.asarray(_numbered_days(days) + clock // 1e4 * 3_600 + clock // 100 % 100 * 60 + clock % 100)
    if times.min() >= 1e11:
        return times / 1e3
    return _numbered_days(times) if times.min() >= 1900_01_01 or (times % 1).any() else times


def _as_numbers(table: Table, role: str) -> Times | None:
    if role in table.times:
        return table.times[role]
    column = table.filled(role)
    if not is_number(column.texts[0]):
        return None
    if _ROUNDED_TIME.fullmatch(column.texts[0]):
        cause = "has been rounded by a spreadsheet. Format the column as whole numbers and save it again."
        raise table.error(role, column.texts[0], cause)
    return read_numbers(table, role)


def _numbered_days(numbers: Times) -> Times:
    """Unix seconds for a spreadsheet's serial days and for 20250331. Other numbers stay as they are."""
    if numbers.min() >= 20_000 and numbers.max() < 80_000:  # 1954 to 2119
        return np.round((numbers - _SERIAL_OF_EPOCH) * DAY_S, 3)
    if numbers.min() >= 1900_01_01 and numbers.max() < 2200_00_00:
        distinct, codes = np.unique(numbers, return_inverse=True)
        with suppress(ValueError):
            return np.array([_unix_s(date.fromisoformat(f"{day:.0f}")) for day in distinct], np.float64)[
                codes
            ]
    return numbers


def _unix_s(day: date) -> int:
    return (day - _EPOCH).days * DAY_S


def _split(table: Table, role: str) -> tuple[list[str], Times]:
    """The day of each distinct text, as it is written, and each row's seconds since that day began in UTC."""
    column = table.filled(role)
    zoned: list[bool] = []

    def split(text: str) -> tuple[str, float]:
        if text[8:9] == "T":
            text = _COMPACT_ISO.sub(r"\1-\2-\3 \4:\5:\6", text)
        clock = _CLOCK.search(text)
        has_zone = bool(clock and clock["zone"])
        if not zoned:
            zoned.append(has_zone)
        if has_zone != zoned[0]:
            raise ValueError("cannot be compared with the first: one has a time zone and the other has none.")
        if clock is None:
            return text, 0
        day = text[: clock.start()].removesuffix("T") + " " + text[clock.end() :]
        minutes = _minute_of_day(*clock.group("hour", "minute", "half", "zone"))
        return day.strip(" ,_"), 60 * minutes + float((clock["second"] or "0").replace(",", "."))

    days, seconds = zip(*table.convert(role, split), strict=True)
    return list(days), np.array(seconds, np.float64)[column.codes]


@cache
def _minute_of_day(hour: str, minute: str, half: str | None, zone: str | None) -> float:
    """Minutes since the day began in UTC."""
    if hour == "24" and not half:
        return 24 * 60 + _minute_of_day("0", minute, half, zone)
    # dateutil would read GMT+1 in the way of POSIX, as an hour behind.
    zone = re.sub(r"^(UTC|GMT)\s*(?=[-+])", "", (zone or "UTC").upper())
    if zone.isalpha() and zone not in _ZONE_OFFSETS_S:
        raise ValueError("has an unknown time zone. Write it as an offset, such as +05:30.")
    try:
        text = f"1970-01-01 {hour}:{minute}{half + 'm' if half else ''} {zone}"
        return parser.parse(text, tzinfos=_ZONE_OFFSETS_S if zone.isalpha() else None).timestamp() / 60
    except ValueError:
        raise ValueError("is not a time of day.") from None


def _day_starts(table: Table, role: str, days: list[str]) -> list[Times]:
    """When each row's day began, for each order of day, month and year that reads the whole column."""
    column = table.columns[role]
    readings, failures = [], []
    for order in [table.options.dates] if table.options.dates else _ORDERS:
        start_of: dict[str, int] = {}
        try:
            for day in dict.fromkeys(days):
                start_of[day] = _unix_s(_day(day, order, table.options.dates))
        except ValueError as cause:
            failures.append((days.index(day), str(cause)))
        else:
            readings.append(np.array([start_of[day] for day in days], np.float64)[column.codes])
    if not readings:
        at, message = max(failures, key=lambda failure: failure[0])
        raise table.error(role, column.texts[at], message)
    return readings


def _day(text: str, order: DateOrder, given: DateOrder | None) -> date:
    """Figures go to strptime, because dateutil tries another order when the one asked for fails."""
    if not (numeric := _NUMERIC_DAY.fullmatch(text)):
        return _day_in_words(text, given)
    first, _, last = numeric.groups()
    pattern = _ORDERS["year-first" if len(first) == 4 else order]
    if len(first) < 4 and len(last) < 4:
        pattern = pattern.replace("%Y", "%y")
    try:
        if not pattern.startswith("%y") or len("".join(numeric.groups())) == 6:
            return datetime.strptime(" ".join(numeric.groups()), pattern).date()
    except ValueError:
        pass
    raise ValueError(f"is not a date when read {order}. Use one order in the column.")


def _day_in_words(text: str, order: DateOrder | None) -> date:
    """A day such as `Mon 3 March 2025`."""
    if not text:
        raise ValueError("has no date, and other rows have one.")
    words = text.partition("(")[0]  # JavaScript ends with the time zone's name in brackets.
    try:
        # dateutil fills in what is missing from the default, so two defaults show whether anything is.
        one, other = (
            parser.parse(
                words, default=datetime(year, month, month), yearfirst=order == "year-first", ignoretz=True
            )
            for year, month in ((2000, 1), (2004, 3))
        )
    except (ValueError, ArithmeticError):
        raise ValueError(_UNREADABLE) from None
    if one != other or one.hour or one.minute or one.second or not re.search(r"[A-Za-z]{3}", words):
        raise ValueError(_UNREADABLE)
    return one.date()
