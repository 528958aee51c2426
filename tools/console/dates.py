"""Asking about a date that can't be right before anything is recorded, and correcting one afterwards."""

from collections.abc import Callable
from datetime import date
from typing import TypeVar

import msgspec
from flask import Flask

from reader.app.server import Json, request_body
from tagformat.messages import Step
from tools.console.tasks import Area, Task
from tools.console.workspace import Workspace
from tools.history.dates import DateError
from tools.staff.redating import correct_date, days_on_record

_Result = TypeVar("_Result")


class _Correction(msgspec.Struct):
    wrong: date
    right: date


def asking_about_date(task: Task, record: Callable[[bool], _Result]) -> _Result:
    """`record` is told whether staff have confirmed today's date."""
    try:
        return record(False)
    except DateError as error:
        task.wait_for_agreement(error.message.worded({Step.CONFIRM_DATE: "press “The date is right”"}))
    return record(True)


def add_routes(app: Flask, workspace: Workspace) -> None:
    @app.get("/api/dates")
    def days() -> Json:
        return {"days": [day.isoformat() for day in reversed(days_on_record(workspace.place))]}

    @app.post("/api/dates/correct")
    def correct() -> Json:
        asked = request_body(_Correction)
        # This refuses while a job is recording.
        workspace.tasks.dismiss(Area.TAGS, Area.MERGE, Area.STICK, Area.LEARN, Area.REPORT)
        correct_date(workspace.place, asked.wrong, asked.right)
        return {}
