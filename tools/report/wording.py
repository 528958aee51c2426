"""Figures in words that claim no more than is known."""

from tagformat.text import counted
from tools.history.periods import Count
from tools.report.flows import Flow
from tools.report.visitors import Visitors

_NARROW_RANGE = 1.05


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def rounded(estimate: float, digits: int = 2) -> int:
    whole = round(estimate)
    return round(whole, digits - len(str(whole)))


def qualifier(count: Count) -> str:
    """What goes before its taps, with the space."""
    return "about " if count.is_estimate else "at least " if count.is_partial else ""


def taps(count: Count) -> str:
    return f"{qualifier(count)}{counted(count.taps, 'tap')}"


def phone_figure(count: Count) -> str:
    """A range where lent devices' failed taps may be among them."""
    least, most = rounded(count.phones, 3), rounded(count.phones_most, 3)
    return f"{least:,}" if most <= _NARROW_RANGE * least else f"{least:,} to {most:,}"


def touches(count: Count) -> str:
    return f"about {phone_figure(count)} phone {'touch' if count.phones_most == 1 else 'touches'}"


def use(count: Count) -> str:
    """Taps, phone touches, or both."""
    if not count.phones:
        return taps(count)
    return f"{taps(count)} and {touches(count)}" if count.taps else touches(count)


def walks(flow: Flow) -> str:
    return f"about {rounded(flow.walks):,}" if flow.is_estimate else f"{flow.walks:,}"


def visitor_figure(visitors: Visitors) -> str:
    if visitors.estimate is None:
        return f"{rounded(visitors.least):,} to {rounded(visitors.most):,}"
    # Rounding must not take it below the busiest item's taps by much, so it keeps three digits.
    return f"{rounded(visitors.estimate, 3):,}"


def people(visitors: Visitors) -> str:
    if visitors.estimate is None:
        return f"between {rounded(visitors.least):,} and {rounded(visitors.most):,} visitors"
    return f"about {counted(rounded(visitors.estimate, 3), 'visitor')}"


def joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
