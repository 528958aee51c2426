"""The page “Report”: any month's, or all that has been counted so far."""

import shutil
from pathlib import Path

import msgspec
from flask import Flask

from reader.app.server import Json, request_body
from tools.console.tasks import Area, Task
from tools.console.workspace import Workspace
from tools.report.files import save_report
from tools.report.sources import months_on_offer, open_sources


class _Period(msgspec.Struct):
    month: str = ""
    """Empty for lifetime totals."""


def add_routes(app: Flask, workspace: Workspace) -> None:
    @app.get("/api/months")
    def months() -> Json:
        found, latest = months_on_offer(workspace.place)
        listed = [{"id": month.id, "name": month.name} for month in reversed(found)]
        return {"months": listed, "latest": latest.id if latest else ""}

    @app.post("/api/report")
    def open_report() -> Json:
        month, folder, rehearsal = request_body(_Period).month, workspace.folder, workspace.rehearsal
        page = workspace.scratch_folder() / "report.html"

        def work(task: Task) -> None:
            task.show(month=month)
            with open_sources(folder, month=month or None, rehearsal=rehearsal) as sources:
                save_report(sources, page)
            archive = workspace.scratch_file(f"report-{month or 'so-far'}")
            task.file = Path(shutil.make_archive(str(archive), "zip", page.parent))
            task.show(url=workspace.previews.show("report", {"index.html": page.read_bytes()}))

        return workspace.tasks.start(Area.REPORT, "report", work, only_reads=True)
