"""The report as one HTML page that needs nothing else."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from reader.storage.record import WORN
from tools.options import counted
from tools.report import summary
from tools.report.changes import Changes, Event
from tools.report.findings import Findings
from tools.report.picture import draw_picture


def render_page(title: str, findings: Findings, changes: Changes | None, table_files: Sequence[str]) -> str:
    environment = Environment(
        loader=PackageLoader("tools.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        day=summary.day,
        percent=summary.percent,
        walks=summary.walks,
        number="{:,}".format,
        px="{:.1f}".format,
        point="{0.real:.1f},{0.imag:.1f}".format,
    )
    return environment.get_template("page.html").render(
        title=title,
        findings=findings,
        backup=findings.backup,
        changes=changes,
        sentences=summary.summarise(findings, changes),
        picture=draw_picture(findings),
        table_files=table_files,
        Event=Event,
        worn_from=WORN,
    )
