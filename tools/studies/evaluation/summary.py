"""The report of `tagtrail evaluate`, for a terminal."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tools.studies.evaluation.guides import REBUILDS
from tools.studies.evaluation.rivals import CENTRAL
from tools.studies.evaluation.scores import MEASURES

LABELS = {name: name.replace("_", " ") for name in (*MEASURES, "coverage")}
_GOOD_ENOUGH = 0.98
_FEW_VISITS = 30
Report = dict[str, Any]


def in_words(report: Report) -> str:
    ours = report["algorithm"]
    within = ", inside the cluster" if report["same_cluster"] else ""
    lines = [
        f"The top {report['top']}{within} at {report['scored']:,} taps, after {report['warm_up']:,} visitors "
        "to warm up, with 95% intervals:",
        *_table(list(report["algorithms"].items())),
        f"{ours} runs on {report['chip']}, {lent(report)}. With tags-alone, readers remember nothing.",
        f"guide is on visitors' own phones, rebuilt {REBUILDS} times along the log, if every visitor also "
        "carries a lent device.",
        "In guide-lent-N only N% do, and staff count the others' touches. guide-day-one is never rebuilt.",
        f"These need a server: {', '.join(_central(report))}.",
    ]
    if left_out := report["left_out"]:
        options = " ".join(f"--slow-rival {name}" for name in left_out)
        lines.append(
            f"Left out as too slow for a log of this size: {', '.join(left_out)}. To wait, add {options}."
        )
    if report.get("baskets"):
        lines.append("The lines of each basket were shuffled, so next stop means little.")
    if report["scored_visits"] < _FEW_VISITS:
        lines.append(f"Visits scored: only {report['scored_visits']}. Trust neither figures nor intervals.")
    lines += ["", f"{ours} against the best of those that need a server, on the same taps:", *_leads(report)]
    if len(report["chips"]) > 1:
        lines += ["", f"{ours} by chip:", *_chips(report)]
    return "\n".join([*lines, "", "Precision by the number of visitors so far:", *_learning(report)])


def lent(report: Report) -> str:
    readers = report["readers"]
    return f"with {readers} lent reader{'s' * (readers != 1)}" if readers else "with no snapshot"


def _central(report: Report) -> list[str]:
    return [name for name in CENTRAL if name in report["algorithms"]]


def _table(rows: Sequence[tuple[str, Report]]) -> list[str]:
    width = max(len(name) for name, _ in rows)
    return [
        " " * (width + 2) + "".join(f"{label:>14}" for label in LABELS.values()),
        *(f"  {name:<{width}}" + "".join(f"{_cell(row[key]):>14}" for key in LABELS) for name, row in rows),
    ]


def _cell(estimate: dict[str, float]) -> str:
    half = max(estimate["high"] - estimate["value"], estimate["value"] - estimate["low"])
    return f"{estimate['value']:.3f} ±{half:.3f}"


def _leads(report: Report) -> list[str]:
    lines = []
    for measure in MEASURES:
        _, rival = min((report["lead"][name][measure]["value"], name) for name in _central(report))
        value, low, high = report["lead"][rival][measure].values()
        verdict = "ahead of" if low > 0 else "behind" if high < 0 else "too close to call with"
        lines.append(f"  {LABELS[measure]:<11}{value:+.3f} ({low:+.3f} to {high:+.3f})  {verdict} {rival}")
    return lines


def chip_groups(report: Report) -> list[tuple[list[str], Report]]:
    """The chips that fit, those with the same figures together, fewest slots first."""
    groups = defaultdict(list)
    for name, row in report["chips"].items():
        if row["fits"]:
            groups[repr(row)].append(name)
    rows = [(names, report["chips"][names[0]]) for names in groups.values()]
    return sorted(rows, key=lambda group: group[1]["slots"])


def _chips(report: Report) -> list[str]:
    groups = chip_groups(report)
    lines = _table([(f"{names[0]}, {row['slots']} slots", row) for names, row in groups])
    lines += [f"The same as {names[0]}: {', '.join(names[1:])}." for names, _ in groups if names[1:]]
    lines += [
        f"{name} does not fit. {row['reason']}" for name, row in report["chips"].items() if not row["fits"]
    ]
    best = max(row["precision"]["value"] for _, row in groups)
    enough = next(names for names, row in groups if row["precision"]["value"] >= _GOOD_ENOUGH * best)
    return [*lines, f"Fewest slots that keep {_GOOD_ENOUGH:.0%} of the best precision: {enough[0]}."]


def _learning(report: Report) -> list[str]:
    widths = {name: max(7, len(name) + 2) for name in report["algorithms"]}
    lines = [f"{'visitors':>20}" + "".join(f"{name:>{width}}" for name, width in widths.items())]
    for span in report["learning"]:
        cells = (
            f"{span['algorithms'][name]['precision']['value']:>{width}.3f}" for name, width in widths.items()
        )
        lines.append(f"{span['first_visitor']:,} to {span['last_visitor']:,}".rjust(20) + "".join(cells))
    return lines
