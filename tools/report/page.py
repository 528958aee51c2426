"""The report as one HTML page that needs nothing else."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from tagformat.text import counted
from tools.history.conditions import WORN
from tools.history.dates import as_datetime
from tools.report import months, summary, wording
from tools.report.changes import Event
from tools.report.picture import draw_picture
from tools.report.report import Report
from tools.report.tables import in_seconds


def render_page(report: Report, table_files: Sequence[str] = ()) -> bytes:
    """`table_files` are the names under which the page mentions its CSV tables."""
    environment = Environment(
        loader=PackageLoader("tools.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        day=months.day,
        moment=lambda at: f"{months.day(at)}, {as_datetime(at).astimezone():%H:%M %Z}",
        in_seconds=in_seconds,
        phone_figure=wording.phone_figure,
        percent=wording.percent,
        qualifier=wording.qualifier,
        rounded=wording.rounded,
        use=wording.use,
        visitor_figure=wording.visitor_figure,
        walks=wording.walks,
        number="{:,}".format,
        px="{:.1f}".format,
        point="{0.real:.1f},{0.imag:.1f}".format,
    )
    html = environment.get_template("page.html").render(
        report=report,
        usage=report.usage,
        end=report.end,
        items=report.catalogue.items,
        clustered=len({item.cluster for item in report.catalogue.items}) > 1,
        sentences=summary.summarise(report),
        state_of_tags=summary.state_of_tags(report),
        picture=draw_picture(report.usage),
        table_files=table_files,
        Event=Event,
        worn_from=WORN,
    )
    # A title taken from a file's name may hold bytes that are not text.
    return html.encode(errors="replace")
