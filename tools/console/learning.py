"""The page “Learn”: past sales, loans or visits are dropped, listed, and taken out again."""

import msgspec
from flask import Flask

from reader.app.server import Json, request_body
from tools.console.dates import asking_about_date
from tools.console.table_choices import TableChoices, showing_table_errors, table_json
from tools.console.tasks import Area, Task
from tools.console.workspace import Workspace
from tools.evidence.pairs import Kind
from tools.staff.learning import LogSummary, forget_log, learn, learnt_logs
from tools.tables.visits import LIMITS


class _Learning(msgspec.Struct, forbid_unknown_fields=True):
    reading: TableChoices
    kind: Kind | None = None


class _Forgetting(msgspec.Struct):
    id: str


def add_routes(app: Flask, workspace: Workspace) -> None:
    tasks, upload = workspace.tasks, workspace.new_upload()

    @app.get("/api/logs")
    def list_logs() -> Json:
        return {"logs": [*map(_entry_json, reversed(learnt_logs(workspace.folder)))]}

    @app.put("/api/logs/file")
    def receive_log() -> Json:
        upload.receive()
        return {}

    @app.post("/api/logs/discard")
    def discard_log() -> Json:
        """A log may name people, so our copy goes as soon as staff are done with it."""
        tasks.dismiss(Area.LEARN, then=upload.discard)
        return {}

    @app.post("/api/logs/learn")
    def learn_log() -> Json:
        asked, folder, notes = request_body(_Learning), workspace.folder, list[str]()
        path, options = upload.path(asked.reading.file), asked.reading.options(notes.append)

        def work(task: Task) -> None:
            task.show(asked=msgspec.to_builtins(asked))
            with showing_table_errors(task, path, LIMITS):
                lesson = asking_about_date(
                    task, lambda is_right: learn(folder, path, options, asked.kind, confirm_date=is_right)
                )
            tasks.forget_made_files()
            header = lesson.table.header
            task.show(
                log=_entry_json(lesson.entry),
                new_visits=lesson.new_visits,
                items=lesson.items,
                people_column=lesson.people_column,
                table=table_json(header.headings, header.sample, lesson.table.positions),
                sheet=header.grid.sheet,
                notes=[*dict.fromkeys(notes)],
            )

        return tasks.start(Area.LEARN, "learn", work)

    @app.post("/api/logs/forget")
    def forget() -> Json:
        log, folder = request_body(_Forgetting).id, workspace.folder

        def work(task: Task) -> None:
            upload.discard()
            entry = asking_about_date(task, lambda is_right: forget_log(folder, log, confirm_date=is_right))
            tasks.forget_made_files()
            task.show(name=entry.name)

        return tasks.start(Area.LEARN, "forget", work)


def _entry_json(entry: LogSummary) -> Json:
    return dict(msgspec.to_builtins(entry._asdict()))
